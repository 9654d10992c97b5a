// The verdict on each case of the examples that hold many: its finding, and none for its twin.
#include "tests/app/record/recorded.hpp"

namespace gridscope {
namespace {

struct Due {
  const char* name;
  const char* kind;  // empty for no finding
  const char* words = "";
  bool is_doubtful = false;  // a warning, though its kind is an error
};

class Verdict : public Recorded {
 protected:
  // The findings of the loaded capture, by the case that each comes from. Notes are left out.
  std::map<std::string, std::vector<Json>> by_case(std::span<const Due> cases) {
    std::map<EventId, std::string> starts;
    for (const Due& due : cases)
      starts[workspace().allocation_of(workspace().arrays.at(due.name)).made_by->id] = due.name;
    std::map<std::string, std::vector<Json>> found;
    const Json reply = run("findings");
    EXPECT_EQ(reply["checked"], reply["kernels"]);
    for (const Json& finding : reply["findings"]) {
      const auto after = starts.upper_bound(finding.value("event", 0));
      if (finding["severity"] != "note")
        found[after == starts.begin() ? "" : std::prev(after)->second].push_back(finding);
    }
    return found;
  }

  void expect_twins_clean(const std::string& program, std::span<const Due> cases) {
    open(program + "-fixed", "-- example_" + program + " fixed");
    EXPECT_EQ(Json(by_case(cases)), Json::object());
  }

  // It leaves the capture of the mistakes open.
  void expect_mistakes(const std::string& program, std::span<const Due> cases) {
    open(program, "-- example_" + program);
    auto found = by_case(cases);
    EXPECT_FALSE(found.contains("")) << Json(found[""]);
    for (const auto& [name, kind, words, is_doubtful] : cases) {
      SCOPED_TRACE(fmt::format("{}: {}", name, json_text(found[name])));
      EXPECT_EQ(found[name].empty(), *kind == '\0');
      const bool is_warning =
          is_doubtful || std::ranges::count(warnings, std::string_view(kind)) != 0;
      for (const Json& finding : found[name]) {
        EXPECT_EQ(finding["kind"], kind);
        EXPECT_EQ(finding["severity"], is_warning ? "warning" : "error");
      }
      EXPECT_NE(json_text(found[name]).find(words), std::string::npos);
    }
  }

  void expect(const std::string& program, const std::vector<Due>& cases) {
    expect_twins_clean(program, cases);
    expect_mistakes(program, cases);
  }

  static constexpr std::array warnings{"write-conflict", "escaped-capture", "unwritten-texture"};
};

TEST_P(Verdict, OnlyOrderThatCudaPromisesCounts) {
  expect("ordering", {{"pageable-copy", "race", "cuMemcpyHtoD"},
                      {"host-function", "race", "kernel twice"},
                      {"stream-query", "race"},
                      {"event-query", "race"},
                      {"slow-query", "race"},
                      {"pinned-write", "race"},
                      {"launch-event", "race"},
                      {"written-value", "race"},
                      {"free-async", "race", "cudaFreeAsync frees it"},
                      {"malloc-async", "race", "cudaMallocAsync allocates it"},
                      {"plain-free", "race", "when cudaFree frees it"},
                      {"scattered", "race", "count_scattered"},
                      {"clear-then-count", "race", "memset"},
                      {"beside-an-atomic", "race", "the same 4 bytes"},
                      {"pinned-reuse", "race", "\"count\":2"},
                      {"refill-in-order", "race", "may still be reading"},
                      {"pinned-target", "race", "may still be writing"},
                      {"pinned-relay", "race", "a pinned buffer of 1,024 bytes"},
                      {"mapped-reuse", "race", "while the kernel twice"}});
}

TEST_P(Verdict, GraphsKeepTheirEdgesAndTheirMeetingsWithStreams) {
  const std::vector<Due> cases{{"destroyed", "race"},
                               {"child", "race"},
                               {"updated", "race"},
                               {"two-streams", "race"},
                               {"round-trip", "race", "The host changes"},
                               {"wait-node", "race"},
                               {"record-node", "race"},
                               {"host-node", "race"},
                               {"escaped-capture", "escaped-capture", "kernel fill"},
                               {"escaped-in-place", "escaped-capture", "without its change"},
                               {"conflict-in-body", "write-conflict"},
                               {"conditional", "uninitialised-read"}};
  expect_twins_clean("graphs", cases);
  const Json first = calls_of("twice").front();
  EXPECT_EQ(first["arguments"].size(), 2);
  EXPECT_EQ(first["graph"]["after"], Json{0});
  EXPECT_EQ(calls_of("twice").back()["footprint"], "unknown");
  EXPECT_EQ(run("bytes doubled --offset 1020")["hex"], "00000000");
  expect_mistakes("graphs", cases);
  EXPECT_EQ(calls_of("twice").back()["footprint"], "exact");
  EXPECT_EQ(run("bytes doubled --offset 1020")["hex"], "ffffffff");
}

TEST_P(Verdict, StoresOfOneLaunchConflictUnlessSomethingOrdersThem) {
  constexpr const char* kind = "write-conflict";
  std::vector<Due> cases{{"lost-update", kind, "an update can be lost"},
                         {"hash-insert", kind},
                         {"one-warp", kind},
                         {"different-values", kind, "store different values"},
                         {"variable", kind, "__device__ variable"},
                         {"barrier", kind},
                         {"one-result", kind},
                         {"grid-sync", kind},
                         {"lock", kind},
                         {"turns", kind},
                         {"beside-atomics", kind, "do not protect these bytes"},
                         {"after-insert", kind},
                         {"clear-and-add", kind, "uses an atomic there"},
                         {"after-barrier", kind},
                         {"bytes", kind, "store different values"},
                         {"shorts", kind, "an update can be lost"},
                         {"two-values", kind, "store different values"},
                         {"check-and-set", kind},
                         {"whole-warp", kind, "store different values"},
                         {"add-and-clear", kind, "of block 15 stores to"},
                         {"volatile", kind, "does not make an update atomic"}};
  expect_twins_clean("conflicts", cases);
  EXPECT_TRUE(has_limit("ordered by a lock"));
  EXPECT_TRUE(has_limit("__syncwarp"));
  EXPECT_TRUE(has_limit("set a flag"));
  if (has_limit("Version 13.3 does")) cases.back() = {"volatile", ""};
  expect_mistakes("conflicts", cases);
  const Json first = run("findings")["findings"][0];
  EXPECT_EQ((first["thread"][0].get<int>() + first["block"][0].get<int>()) % 256 * 4,
            first["offset"]);
}

TEST_P(Verdict, AccessesAreHeldToTheirArraysAndToWhatWasWritten) {
  expect("bounds", {{"into-another", "overrun", "which it was not given"},
                    {"tagged-pointer", ""},
                    {"far-past-the-end", "overrun", "writes 4 bytes past the end"},
                    {"atomics", "uninitialised-read"},
                    {"heap", ""},
                    {"scattered-read", "uninitialised-read", "and 4 of them"},
                    {"padding", "uninitialised-read", "from byte 12"},
                    {"row-padding", "uninitialised-read", "from byte 96"},
                    {"forgotten-member", "uninitialised-read", "the member `age`", true},
                    {"repeats", "uninitialised-read", "\"count\":36"},
                    {"handle-in-memory", "unwritten-texture", "512 of its 1,024 bytes"},
                    {"layered-copy", "unwritten-texture", "768 of its 1,024 bytes"},
                    {"long-texture", "overrun", "res.linear.sizeInBytes"},
                    {"zeroed-description", ""}});
  EXPECT_TRUE(has_limit("may free memory"));
}

TEST_P(Verdict, LoadsIntoSharedMemoryReadOnlyWhatTheyTake) {
  if (is_fresh() && shell("example_staging fixed").status == 4) GTEST_SKIP() << "it needs Hopper";
  std::vector<Due> cases{{"zero-fill", "overrun", "past the end"},
                         {"tensor-map", "uninitialised-read", "reads 144 bytes"}};
  expect_twins_clean("staging", cases);
  if (has_limit("loads through tensor maps")) cases.back() = {"tensor-map", ""};
  EXPECT_EQ(calls_of("load_corner").at(0)["footprint"],
            *cases.back().kind != '\0' ? "exact" : "inferred");
  expect_mistakes("staging", cases);
}

TEST_P(Verdict, MemoryAndStreamsMayBeAnothers) {
  const std::vector<Due> cases{{"mapped-again", "uninitialised-read"},
                               {"batch", "uninitialised-read", "512 of them"},
                               {"chained-batch", "race", "copies of one batch"},
                               {"volume-batch", "uninitialised-read", "128 of them"},
                               {"green-context", "race"},
                               {"foreign-stream", "race"},
                               {"peer-copy", "race"},
                               {"other-process", ""}};
  expect_twins_clean("sharing", cases);
  const auto int_at = [&](const char* name, int index) {
    return run(fmt::format("get {} --at {}", name, index))["value"][0];
  };
  EXPECT_EQ(int_at("remapped", 255), 256);
  EXPECT_EQ(int_at("volume", 63), 128 + 32 + 15);
  EXPECT_EQ(int_at("imported", 255), 355);
  EXPECT_EQ(int_at("exported", 255), 455);
  expect_mistakes("sharing", cases);
}

TEST_P(Verdict, ADebugBuildIsJudgedKernelByKernel) {
  expect("debug", {{"in-a-graph", "write-conflict", "debug.cu"}, {"exchange", ""}, {"fence", ""}});
  EXPECT_TRUE(has_limit("built with -G"));
}

TEST_P(Verdict, CheckingGoesOnPastTheBudget) {
  open("bounds-budget", "--budget 1 -- example_bounds scattered-read");
  EXPECT_TRUE(says("--budget"));
  EXPECT_EQ(kinds_of("error"), Words{"uninitialised-read"});
  EXPECT_EQ(run("findings")["checked"], 2);
}

RUN_ON_EACH_DEVICE(Verdict);

}  // namespace
}  // namespace gridscope
