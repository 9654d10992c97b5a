#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class MemsetFindings : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    run(R"(alloc floats --type float --shape 4,4 --pitch 64
           alloc ints --type int --shape 4,4
           alloc vectors --type float4 --shape 3,5
           alloc doubles --type double --shape 8
           alloc chars --type uchar --shape 40
           alloc records --type "struct { char tag; float x; }" --shape 6
           alloc pool --type float --shape 128
           view inner --of pool --type float --shape 16 --offset 64
           graph new g
           save start.gscap)");
  }

  // Expects one finding, of this kind and with these words, and starts again.
  void expect_only(const std::string& kind, const std::string& lines, const Words& parts) {
    SCOPED_TRACE(lines);
    run(lines);
    const Json findings = run("findings")["findings"];
    run("load start.gscap");
    ASSERT_EQ(findings.size(), 1U) << findings;
    EXPECT_EQ(findings[0]["kind"].get<std::string>(), kind);
    const bool is_error = kind == "overrun" || kind == "race" || kind == "uninitialised-read";
    EXPECT_EQ(findings[0]["severity"], is_error ? "error" : "warning");
    const std::string message = findings[0]["message"];
    for (const std::string& part : parts)
      EXPECT_NE(message.find(part), std::string::npos) << message;
  }

  void expect_none(const std::string& lines) {
    run(lines);
    EXPECT_EQ(run("findings")["findings"], Json::array()) << lines;
    run("load start.gscap");
  }
};
RUN_ON_EACH_DEVICE(MemsetFindings);

TEST_P(MemsetFindings, BytePattern) {
  expect_only("byte-pattern", "memset floats --value 0xF0 --element-size 1 --width 16 --height 4",
              {"0xF0F0F0F0", "-5.96", "element size 4"});
  expect_only("byte-pattern", "memset ints --value 1 --call cudaMemset", {"16843009"});
  expect_only("byte-pattern", "memset records --value 1 --element-size 1", {"float"});
  expect_only("byte-pattern", "memset doubles --value 1.0f", {"double", "two memsets"});
  expect_none(
      "memset ints --value 0xFF --element-size 1\nmemset floats --value 0 --element-size 1");
  expect_none("memset chars --value 7\nmemset floats --value=-10000.0f");
  expect_none("memset records --value 7 --element-size 1 --width 1 --height 6 --pitch 8");
}

TEST_P(MemsetFindings, ValueTooWide) {
  expect_only("value-too-wide", "memset chars --value 0x1234 --element-size 1 --width 2",
              {"0x1234", "0x34", "hardware may differ"});
  expect_only("value-too-wide", "memset chars --value 256 --call cudaMemset", {"keeps only 0x0"});
  expect_none("memset chars --value 255\nmemset chars --value=-1");
}

TEST_P(MemsetFindings, Overrun) {
  expect_only("overrun", "memset inner --value 0 --element-size 4 --width 64",
              {"192 bytes", "past inner", "width 16"});
  expect_only("overrun", "memset inner --value 0 --width 2 --offset=-4", {"4 bytes", "outside"});
  expect_only("overrun",
              "memset pool --value 0\ngraph copy g c --from pool --to inner --width 64 "
              "--from-offset 256 --to-offset 8\ngraph launch g",
              {"8 bytes"});
  expect_none("memset inner --value 0 --element-size 4 --width 16");
}

TEST_P(MemsetFindings, PartialFill) {
  expect_only("partial-fill", "memset ints --value 0 --element-size 1 --width 4 --height 4",
              {"4 of their 16 bytes", "width 16"});
  expect_only("partial-fill", "memset vectors --value 0 --width 15 --call cudaMemset",
              {"15 of their 240 bytes"});
  expect_only("partial-fill", "memset vectors --value 0 --element-size 1 --width 20 --height 3",
              {"width 80"});
  expect_only("partial-fill", "memset doubles --value 0 --element-size 4 --width 8", {"width 16"});
  expect_none("memset ints --value 0 --element-size 4 --width 1 --height 4");
  expect_none("memset ints --value 0 --element-size 1 --width 4 --height 4 --offset 8");
  expect_none("memset ints --value 0 --element-size 1 --width 16 --height 4");
  expect_none("memset ints --value 0 --element-size 1 --width 16");
}

TEST_P(MemsetFindings, WritesPadding) {
  expect_only("writes-padding", "memset floats --value 0 --element-size 4 --width 16",
              {"48 of the 64 bytes", "height 4 and pitch 64"});
  expect_none("memset floats --value 0 --element-size 4 --width 64");
  expect_none("memset floats --value 0 --element-size 4 --width 16 --height 4");
  expect_none("memset floats --value 0 --element-size 4 --width 4 --height 4");
}

TEST_P(MemsetFindings, StridedPatternsAreCorrectUse) {
  std::string of_bytes;
  std::string of_floats;
  for (int i = 0; i < 5; ++i) {
    const auto strided = [&](const char* array) {
      return fmt::format(
          "{} --value {} --element-size 1 --width 1 --height 8 --pitch 5 --offset {}\n", array,
          i + 1, i);
    };
    of_bytes += "memset " + strided("chars");
    of_floats += fmt::format("graph memset g n{} --of ", i) + strided("pool");
  }
  run(of_bytes);
  EXPECT_EQ(run("bytes chars --count 7")["hex"], "01020304050102");
  expect_none(of_floats + "graph launch g --times 2");
}

TEST_P(MemsetFindings, ARaceComesFromTheEdgesAndNotFromTheOrderOfRunning) {
  const std::string two_writers =
      "graph memset g clear --of ints --value 0 --width 4 --height 2\n"
      "graph kernel g fill --op fill --out ints --value 3\n";
  expect_only("race", two_writers + "graph launch g",
              {"32 bytes of ints", "graph edge g clear fill"});
  expect_none(two_writers + "graph edge g fill clear\ngraph launch g");
  expect_none(two_writers + "graph disable g clear\ngraph launch g");
  expect_none(two_writers +
              "graph memset g between --of chars --value 0 --after clear\n"
              "graph edge g between fill\ngraph disable g between\ngraph launch g");
  const std::string two_readers =
      "memset doubles --value 0\nalloc more --type double --shape 8\n"
      "graph copy g one --from doubles --to ints\n";
  expect_none(two_readers + "graph copy g two --from doubles --to more\ngraph launch g");
  expect_only("race", two_readers + "graph memset g two --of doubles --value 0",
              {"one reads", "two writes"});
}

TEST_P(MemsetFindings, StreamsRaceUnlessSomethingOrdersThem) {
  const std::string first = "memset ints --value 0 --stream 1\n";
  const EventId id = workspace().present() + 1;
  expect_only("race", first + "memset ints --value 0 --width 1 --stream 2",
              {"4 bytes", "streams 1 and 2"});
  expect_none(first + "memset ints --value 0 --stream 1");
  expect_none(first + "memset chars --value 0\nmemset ints --value 0 --stream 2");
  expect_none(first + fmt::format("memset chars --value 0 --stream 3 --after {}\n"
                                  "memset ints --value 0 --stream 2 --after {}",
                                  id, id + 1));
}

TEST_P(MemsetFindings, UninitialisedRead) {
  const std::string reader = "graph kernel g add --op add --in floats --out sums\n";
  const std::string setup = "alloc sums --type float --shape 16\n" + reader;
  expect_only("uninitialised-read",
              setup + "memset floats --value 0 --width 4 --height 3\ngraph launch g --times 3",
              {"16 of them", "byte 192"});
  expect_only("uninitialised-read", "graph copy g c --from doubles --to ints\ngraph step g",
              {"64 of them"});
  expect_none(setup + "memset floats --value 0\ngraph launch g");
  expect_none(setup + "graph launch g\nundo");
  expect_none(setup + "graph launch g\nfree g\nfree floats");
}

TEST_P(MemsetFindings, OnlyExactFootprintsRaiseErrors) {
  const Array& ints = workspace().arrays.at("ints");
  const auto touch = [&](AccessMode mode, Certainty certainty, int64_t bytes, int64_t stream) {
    engine().record(
        {.stream = stream, .accesses = {{ints.allocation, {0, bytes}, mode, certainty}}});
  };
  touch(AccessMode::read, Certainty::unknown, 64, 1);
  touch(AccessMode::write, Certainty::unknown, 32, 2);
  EXPECT_EQ(run("coverage ints")["unknown"], 32);
  EXPECT_EQ(run("trace ints --offset 3")["state"], "unknown");
  touch(AccessMode::read, Certainty::exact, 32, 1);
  touch(AccessMode::write, Certainty::inferred, 40, 3);
  touch(AccessMode::read, Certainty::exact, 64, 1);
  expect_none("memset chars --value 0");
}

}  // namespace
}  // namespace gridscope
