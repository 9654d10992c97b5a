// The contents, names and calls that a stream of messages gives.
#include <numeric>
#include <random>

#include "app/workspace/recording/live.hpp"
#include "tests/app/record/received.hpp"

namespace gridscope::record {
namespace {

class Receive : public Received {};

TEST_P(Receive, EveryEventShowsTheBytesThatTheProgramHadThen) {
  constexpr int64_t size_bytes = 2 * chunk_bytes + 1000;
  const uint64_t address = program.allocate(size_bytes);
  std::mt19937 random(5);
  std::vector<std::byte> expected(size_bytes, std::byte{unwritten_byte});
  std::vector<std::vector<std::byte>> states;
  for (int step = 0; step < 30; ++step) {
    const bool is_memset = random() % 3 == 0;
    const uint64_t width = step % 10 == 9 ? chunk_bytes + 50 : 1 + random() % 300;
    const uint64_t rows = width > 300 ? 1 : 1 + random() % 40;
    const uint64_t pitch = width + random() % 9000;
    const uint64_t offset = random() % (size_bytes - (rows - 1) * pitch - width);
    if (is_memset) program.memset({address + offset, width, rows, pitch}, step);
    if (!is_memset) program.launch("scribble");
    for (uint64_t row = 0; row < rows; ++row) {
      const std::span part(&expected[offset + row * pitch], width);
      for (std::byte& byte : part) byte = static_cast<std::byte>(is_memset ? step : random());
      if (!is_memset) program.write(address + offset + row * pitch, part);
    }
    program.settle();
    states.push_back(expected);
  }
  open();
  for (const int step : {29, 0, 17, 3, 4, 28, 9, 10, 19, 8}) {
    run(fmt::format("seek {}", step + 2));
    EXPECT_TRUE(engine().read(workspace().arrays.at("alloc1"), {0, size_bytes}) == states[step])
        << "step " << step;
  }
  EXPECT_EQ(finding_kinds(), Words());
}

TEST_P(Receive, WhatWasNotCapturedIsNeverTakenForValues) {
  const uint64_t a = floats("a", 4);
  fill(a, {1, 2, 3, 4});
  fill(floats("b", 4), {1, 2, 3, 5});
  program.launch("unseen");
  program.write(a, {7, 7});
  program.settle(false);
  fill(a + 12, {4});
  open();
  EXPECT_EQ(run("stats a")["min"], 3);
  EXPECT_EQ(run("histogram a")["range"], Json({3, 4}));
  EXPECT_EQ(run("find a nonzero")["matches"], 2);
  EXPECT_EQ(run("first a --where changed --after 2")["event"], nullptr);
  const Json compared = run("compare a b");
  EXPECT_EQ(Json({compared["mismatches"], compared["unknown"], compared["first"][0]}),
            Json({1, 2, 3}));
  EXPECT_EQ(run("find a mismatch")["index"], Json{3});
  EXPECT_EQ(run("get errors --at 1")["unknown"], true);
  EXPECT_EQ(run("stats errors")["min"], 0);
}

TEST_P(Receive, PartsOfChunksThatWentStraightToDiskCanStillBeWritten) {
  Floats values(2 * chunk_bytes / sizeof(float));
  std::iota(values.begin(), values.end(), 0);
  const uint64_t address = floats("a", std::ssize(values));
  program.send(Operation{.kind = Operation::Kind::copy, .to = {address, 2 * chunk_bytes}});
  program.send(Bytes{1, 0, std::as_bytes(std::span(values))});
  program.send(Settled{});
  fill(address + 4, {-1});
  program.memset({address + chunk_bytes, 4}, 0);
  program.settle(false);
  open();
  EXPECT_EQ(value("a", 1), -1);
  EXPECT_EQ(value("a", 2), 2);
  EXPECT_EQ(value("a", 65536), 0);
  EXPECT_EQ(value("a", 65537), 65537);
}

TEST_P(Receive, AllocationsAreBytesUntilTheyAreNamed) {
  const uint64_t pool = program.allocate(4096);
  floats("whole", 8);
  program.send(Shown{"column", "float32", pool + 1028, {4}, {-64}});
  program.send(Shown{"column", "float32", pool + 1028, {4}, {-64}});
  program.send(Shown{"column", "float32", pool + 2048, {4}});
  fill(pool + 964, {7});
  open();
  EXPECT_EQ(run("list")["arrays"], Json({"alloc1", "whole", "column", "column@2"}));
  EXPECT_EQ(run("info alloc1")["shape"], Json({4096}));
  EXPECT_EQ(value("column", 1), 7);
  EXPECT_EQ(run("get column --at 0")["written"], false);
}

TEST_P(Receive, OpensOnANamedArrayOrElseOnTheMemoryThatWasUsedLast) {
  program.allocate(64);
  const uint64_t used = program.allocate(64);
  program.allocate(64);
  fill(used, {1});
  open();
  EXPECT_EQ(workspace().panes[0].subject, "alloc2");
  floats("allocated", 4);
  open();
  EXPECT_EQ(workspace().panes[0].subject, "allocated");
}

TEST_P(Receive, ACallNamesAnArrayOnlyForBytesThatAreAllInIt) {
  const uint64_t pool = program.allocate(4096);
  program.send(Shown{"left", "float32", pool, {4}});
  program.send(Shown{"right", "float32", pool + 16, {4}});
  fill(pool, Floats(8, 1));
  program.launch("scale");
  program.read(pool + 4, 8);
  program.write(pool + 16, Floats(4, 2));
  program.settle();
  open();
  const auto only = [](const char* array, int offset, const char* type = "float") {
    return Json::array({{{"array", array}, {"offset", offset}, {"type", type}}});
  };
  EXPECT_EQ(run("call 2")["writes"], only("alloc1", 0, "uchar"));
  EXPECT_EQ(run("call 2")["reads"], Json::array());
  EXPECT_EQ(run("call 3")["reads"], only("left", 4));
  EXPECT_EQ(run("call 3")["writes"], only("right", 16));
}

TEST_P(Receive, ANameThatDoesNotFitIsAFinding) {
  const uint64_t address = program.allocate(64);
  program.send(Shown{"long", "float", address, {17}, {}, 4, 1});
  program.send(Shown{"a,b", "float", address, {1}});
  program.send(Shown{"odd", "Particle", address, {1}});
  program.send(Shown{"host", "float", 0x1000, {1}});
  program.send(Shown{"tensor", "float", address, {17}});
  open();
  EXPECT_EQ(finding_kinds(), Words(5, "not-shown"));
  EXPECT_TRUE(json_text(run("findings")["findings"][4]).find("--no-pool") != std::string::npos);
  EXPECT_TRUE(first_message().find("4 past its allocation") != std::string::npos)
      << first_message();
}

TEST_P(Receive, ATimelineThatLeavesItsEventsToTheFileIsTheSame) {
  const uint64_t late = program.allocate(8);
  for (int step = 0; step < 20; ++step) {
    program.launch("step", step % 2 == 0 ? FakeProgram::first : FakeProgram::second, {late});
    program.write(late, {static_cast<float>(step), 1});
    program.settle();
  }
  program.send(Shown{"late", "float", late, {2}, {}, 4, 1});
  const auto answers = [&] {
    return Json{run("events"), run("findings"), run("call 9"), run("seek 7\nget late --at 0")};
  };
  open();
  const Json whole = answers();

  Spool spool(folder.path() / "spilled.gscap", INT64_MAX);
  Receiver receiver(spool);
  for (auto rest = std::as_bytes(std::span(program.stream())); !rest.empty();) {
    FrameHeader header;
    std::memcpy(&header, rest.data(), sizeof header);
    receiver.take(Decoder::decode(header.type, rest.subspan(sizeof header, header.size_bytes)));
    receiver.timeline().spill_past(3);
    rest = rest.subspan(sizeof header + header.size_bytes);
  }
  receiver.finish();
  EXPECT_LT(receiver.timeline().workspace().events.size_in_memory(), 4);
  spool.save(receiver.timeline().workspace(), folder.path() / "spilled.gscap");
  run("load spilled.gscap");
  EXPECT_EQ(answers(), whole);
}

TEST_P(Receive, WhatAGraphOverwritesIsUnknownUntilItDoes) {
  const uint64_t address = floats("a", 2);
  program.launch({.name = "both", .place = {1, 1, 0, 0}});
  program.write(address, {1, 2});
  program.launch({.name = "last", .place = {1, 1, 0, 1}, .after = {0}});
  program.write(address + 4, {NAN});
  program.settle();
  open();
  EXPECT_EQ(run("findings")["findings"].size(), 1);
  EXPECT_EQ(run("findings")["findings"][0]["severity"], "note");
  EXPECT_EQ(run("first a --where nan")["name"], "last");
  run("seek 2");
  EXPECT_EQ(value("a", 0), 1);
  EXPECT_EQ(run("get a --at 0")["unknown"], false);
  EXPECT_EQ(run("get a --at 1")["unknown"], true);
  EXPECT_EQ(run("stats a")["unknown_bytes"], 4);
  EXPECT_EQ(run("bytes a --offset 2 --count 4")["unknown_bytes"], 2);
  EXPECT_EQ(run("diff a a --b-at 3")["unknown_bytes"], 4);
}

TEST_P(Receive, AStreamThatIsCutAnywhereOpensUpToItsLastEvent) {
  const uint64_t address = floats("a", 4);
  fill(address, {1, 2, 3, 4});
  const std::size_t whole = program.stream().size();
  fill(address, {5, 6, 7, 8});
  for (std::size_t size = whole; size < program.stream().size(); size += 97) {
    open(std::string_view(program.stream()).substr(0, size));
    EXPECT_EQ(value("a", 3), 4);
    if (workspace().present() == 2) continue;
    EXPECT_EQ(finding_kinds(), Words{"incomplete"});
    EXPECT_EQ(run("seek end\nget a --at 3")["unknown"], true);
  }
  EXPECT_EQ(workspace().present(), 3);
}

TEST_P(Receive, NonsenseEndsTheRecordingAndKeepsWhatCameBefore) {
  fill(floats("a", 1), {1});
  const std::array<std::byte, 8> bytes{};
  program.send(Bytes{1, 2, bytes});
  open();
  EXPECT_EQ(value("a", 0), 1);
  EXPECT_EQ(
      first_message(),
      "The capture is incomplete: recording stopped early, at bytes outside their allocation.");
}

TEST_P(Receive, FirstAndDiffAnswerAcrossEventsAndCaptures) {
  const uint64_t address = floats("a", 3);
  fill(address, {1, 2, 3});
  fill(address, {1, 2, 3});
  fill(address + 4, {INFINITY});
  open();
  run("save earlier.gscap");
  fill(address + 8, {NAN});
  open();
  EXPECT_EQ(run("first a --where inf")["event"], 4);
  EXPECT_EQ(workspace().cursor, 4);
  EXPECT_EQ(run("first a --where nan")["index"], Json({2}));
  EXPECT_EQ(run("first a --where changed --after 2")["event"], 4);
  EXPECT_EQ(run("first a --where inf --after 4")["event"], nullptr);
  EXPECT_EQ(workspace().cursor, 4);
  EXPECT_EQ(run("diff a a --a-at 3 --b-at 2")["mismatches"], 0);
  EXPECT_EQ(run("diff a a --a-at 5 --b-at 2")["mismatches"], 2);
  EXPECT_EQ(run("diff a a --b-at 3")["first"], Json({1}));
  EXPECT_EQ(run("diff a a --b-in earlier.gscap")["mismatches"], 0);
  EXPECT_EQ(run("diff a a --a-at 5 --b-in earlier.gscap --b-at 3")["mismatches"], 2);
  EXPECT_EQ(run("get a --at 1")["hex"], "0000807f");
  EXPECT_TRUE(refused("diff a a --a-at 6", {"--a-at", "5"}));
  EXPECT_TRUE(refused("diff a a --b-in none.gscap", {"none.gscap"}));
}

TEST_P(Receive, ACallHasItsArgumentsAndAWatchedByteItsThread) {
  const uint64_t address = floats("a", 4);
  program.launch("_ZN2ns5scaleIfEEvPT_m", {}, {address + 8, 77});
  program.write(address, {1});
  program.send(Writers{1, {{static_cast<int64_t>(address), 4, 5 * most_block_threads + 33}}});
  program.settle();
  open();
  run("save again.gscap\nload again.gscap");
  const Json call = run("call");
  EXPECT_EQ(call["name"], "scale");
  EXPECT_EQ(call["function"], "void ns::scale<float>(float*, unsigned long)");
  EXPECT_EQ(call["arguments"][0]["pointers"][0]["array"], "a");
  EXPECT_EQ(call["arguments"][0]["pointers"][0]["offset"], 8);
  EXPECT_EQ(call["arguments"][1]["value"], 77);
  EXPECT_EQ(run("writer a --at 0")["block"], Json({1, 1, 0}));
  EXPECT_EQ(run("writer a --at 0")["thread"], Json({1, 1, 0}));
  EXPECT_EQ(run("writer a --at 1")["event"], nullptr);
}

TEST_P(Receive, RefreshFollowsAGrowingRecordingAndKeepsTheUsersViews) {
  EXPECT_EQ(run("refresh")["live"], false);
  Workspace newest;
  engine().part<LiveFeed>().take = [&] { return newest; };
  const uint64_t address = floats("a", 2);
  fill(address, {1, 2});
  newest = receive(program.stream());
  run("refresh\nview bits --of a --type uint --shape 2\nshow bits");
  fill(address, {3, 4});
  newest = receive(program.stream());
  EXPECT_EQ(run("refresh")["events"], 3);
  EXPECT_EQ(value("bits", 0), 0x40400000);
  EXPECT_EQ(workspace().panes[0].subject, "bits");
  run("alloc own --type float --shape 1");
  EXPECT_EQ(run("refresh")["live"], false);
}

RUN_ON_EACH_DEVICE(Receive);

}  // namespace
}  // namespace gridscope::record
