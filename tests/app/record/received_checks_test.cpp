// The findings about single kernels that follow from a stream of messages.
#include <random>

#include "tests/app/record/received.hpp"

namespace gridscope::record {
namespace {

class ReceivedChecks : public Received {};

TEST_P(ReceivedChecks, AKernelThatCouldNotBePatchedIsAnError) {
  program.send(Trouble{"no patch", Trouble::Kind::unchecked});
  fill(floats("a", 1), {1});
  open();
  EXPECT_EQ(finding_kinds(), Words{"not-checked"});
  EXPECT_EQ(run("findings")["findings"][0]["severity"], "error");
}

TEST_P(ReceivedChecks, AWriteThatNoHookSawIsInferredAndRaisesNothingLater) {
  const uint64_t address = floats("product", 8);
  program.launch({.name = "gemm", .unseen_traits = trait::tensor_stores});
  program.write_unseen(address, {1, 2});
  program.expose(address);
  program.settle();
  program.launch("sum");
  program.read(address, 32);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_EQ(run("call 2")["footprint"], "inferred");
  EXPECT_EQ(run("call 3")["footprint"], "exact");
  EXPECT_EQ(value("product", 1), 2);
  EXPECT_EQ(run("get product --at 7")["hex"], "5a5a5a5a");
}

TEST_P(ReceivedChecks, AWidenedLoadIsAMistakeOnlyIfNoneOfItWasWritten) {
  const uint64_t address = floats("points", 8);
  fill(address + 4, {1, 2, 3});
  for (const uint64_t point : {address, address + 16}) {
    program.launch("sum");
    program.read(point, 16, TileReport::widened);
    program.settle();
  }
  open();
  EXPECT_EQ(run("call 3")["footprint"], "inferred");
  EXPECT_EQ(finding_kinds(), Words{"uninitialised-read"});
  EXPECT_EQ(run("findings")["findings"][0]["event"], 4);
}

TEST_P(ReceivedChecks, GapsThatAreOnlyLikePaddingAreNamedAsALimit) {
  const uint64_t address = floats("pairs", 8);
  program.launch("make");
  for (const uint64_t pair : {address, address + 16})
    program.write(pair, {1, 2, 3}, 8 << TileReport::store_widths_shift);
  program.settle();
  program.launch("move");
  program.read(address, 32);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_TRUE(has_limit("taken for padding"));
}

TEST_P(ReceivedChecks, StrayBytesCountOnlyBesideMemoryThatTheKernelUses) {
  const uint64_t address = floats("a", 10);
  const uint64_t freed = floats("gone", 10);
  program.launch("uses_printf", {}, {address});
  program.read(address + (1 << 30), 64);
  program.settle();
  program.free(freed);
  program.launch("_Z4lateIfEvPT_", {}, {freed});
  program.read(freed, 8);
  program.settle();
  program.launch("early", {}, {address});
  program.read(address - 4, 4);
  program.settle();
  for (int repeat = 0; repeat < 2; ++repeat) fill(address + 36, {1, 2, 3});
  open();
  EXPECT_EQ(finding_kinds(), (Words{"use-after-free", "overrun", "overrun"}));
  EXPECT_EQ(run("findings")["findings"][2]["message"],
            "The kernel fill (event 7) writes 8 bytes past the end of a, which has 40 bytes, from "
            "byte 40 on. Check the index against the count, or allocate more.");
}

TEST_P(ReceivedChecks, TheNodesThatOneLineCapturedAreOneFinding) {
  const uint64_t address = floats("a", 1);
  program.send(Stack{{{"/app"}}});
  for (uint32_t node = 0; node < 3; ++node) {
    program.launch({.name = "step", .stack = 1, .place = {.graph = 1, .node = node}});
    program.read(address, 4);
  }
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words{"uninitialised-read"});
  EXPECT_EQ(run("findings")["findings"][0]["count"], 3);
}

TEST_P(ReceivedChecks, AMemsetIsHeldToTheArrayThatItStartsAtInAPool) {
  const uint64_t pool = program.allocate(1024);
  program.send(Shown{"part", "float", pool, {16}, {}, 4, 1});
  program.memset({pool, 1024}, 0);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words());
  program.memset({pool, 256}, 0);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words{"overrun"});
}

TEST_P(ReceivedChecks, PastTheBudgetContentsAreUnknownAndChecksGoOn) {
  options.budget_bytes = 6000;
  const uint64_t address = floats("a", 1024);
  const uint64_t never = floats("never", 1);
  std::mt19937 random(1);
  Floats noise(1024);
  for (int step = 0; step < 3; ++step) {
    for (float& one : noise) one = static_cast<float>(random());
    fill(address, noise);
  }
  program.launch("reader");
  program.read(never, 4);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), (Words{"incomplete", "uninitialised-read"}));
  EXPECT_TRUE(first_message().find("--budget") != std::string::npos);
  EXPECT_EQ(run("get a --at 5")["unknown"], true);
  EXPECT_EQ(run("seek 3\nget a --at 5")["unknown"], false);
}

TEST_P(ReceivedChecks, AChangeThatNoKernelCanHaveMadeCameFromOutside) {
  const uint64_t address = floats("a", 2);
  program.launch("sum");
  program.read(address, 8);
  program.write_unseen(address, {1, 2});
  program.expose(address);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_EQ(run("writer a --at 1")["name"], "outside writes");
  EXPECT_EQ(run("call 3")["footprint"], "exact");
  EXPECT_TRUE(has_limit("no hook sees"));
}

TEST_P(ReceivedChecks, AnotherAllocationIsOverrunUnlessTheKernelCouldKnowIt) {
  const auto kinds = [&](const std::function<void(uint64_t other)>& launch) {
    program = FakeProgram();
    floats("given", 4);
    const uint64_t other = floats("other", 4);
    launch(other);
    program.write(other, {1});
    program.settle();
    open();
    return finding_kinds();
  };
  constexpr uint64_t given = FakeProgram::first_address;
  EXPECT_EQ(kinds([&](uint64_t) { program.launch("k", {}, {given}); }), Words{"overrun"});
  EXPECT_TRUE(first_message().find("reach into other") != std::string::npos);
  EXPECT_EQ(kinds([&](uint64_t other) { program.launch("k", {}, {given, other + 8}); }), Words());
  EXPECT_EQ(kinds([&](uint64_t other) { program.launch("k", {}, {given, other - 4}); }), Words());
  EXPECT_EQ(kinds([&](uint64_t other) { program.launch("k", {}, {given, other | 3ULL << 60}); }),
            Words());
  EXPECT_EQ(
      kinds([&](uint64_t other) { program.launch("k", {}, {given, other << 32, other >> 32}); }),
      Words());
  EXPECT_EQ(kinds([&](uint64_t) {
              program.launch("k", {}, {given});
              program.send(PointedTo{2});
            }),
            Words());
  EXPECT_EQ(kinds([&](uint64_t) {
              program.launch("k", {}, {given});
              program.read(given + (1 << 30), 8);
            }),
            Words());
  EXPECT_TRUE(has_limit("not taken for an overrun"));
}

TEST_P(ReceivedChecks, TheGapsInAPageAreOverrunUnlessTheyAreTheDrivers) {
  const uint64_t address = floats("a", 4);
  program.send(DriversMemory{address + 8192, 512});
  for (const uint64_t offset : {8192, 100000}) {
    program.launch("k", {}, {address});
    program.read(address + offset, 4);
    program.settle();
  }
  open();
  EXPECT_EQ(finding_kinds(), Words{"overrun"});
  EXPECT_EQ(run("findings")["findings"][0]["event"], 3);
}

TEST_P(ReceivedChecks, AReadAmongScatteredWritesIsStillChecked) {
  const uint64_t address = floats("a", 1 << 16);
  std::mt19937 random(3);
  program.launch("scatter");
  for (int i = 0; i < 2000; ++i) program.write(address + 8 * (random() % (1 << 15)), {1});
  program.write(address + 80000, {1});
  program.settle();
  for (const uint64_t offset : {80000, 80004}) {
    program.launch("peek");
    program.read(address + offset, 4);
    program.settle();
  }
  open();
  EXPECT_EQ(finding_kinds(), Words{"uninitialised-read"});
  EXPECT_EQ(run("findings")["findings"][0]["offset"], 80004);
  EXPECT_TRUE(has_limit("very scattered"));
}

TEST_P(ReceivedChecks, AConflictCountsOnlyWhereAllWaitsCanBeSeen) {
  const uint64_t address = floats("a", 4);
  for (const uint32_t traits : {0U, 0U, trait::strong_accesses}) {
    program.launch({.name = "count",
                    .stack = 1,
                    .traits = traits,
                    .unseen_traits = traits,
                    .grid = {4, 2, 1},
                    .block = {64, 1, 1}});
    program.write(address, {1, 2});
    program.send(Conflicts{{{.key = 1,
                             .address = address + 4,
                             .block = 5,
                             .count = 9,
                             .launch = 1,
                             .thread = 33,
                             .was_read = 1}}});
    program.settle();
  }
  open();
  const Json found = run("findings")["findings"];
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(Json({found[0]["offset"], found[0]["block"], found[0]["thread"], found[0]["count"]}),
            Json({4, {1, 1, 0}, {33, 0, 0}, 2}));
  EXPECT_TRUE(has_limit("volatile accesses"));
}

TEST_P(ReceivedChecks, ADoubtAboutAConflictIsSettledByTheKernelsCode) {
  const auto is_found = [&](uint32_t doubts, uint32_t traits, uint32_t kind = 0) {
    program = FakeProgram();
    const uint64_t address = floats("a", 1);
    program.launch({.name = "count", .traits = traits, .grid = {2, 1, 1}, .block = {1, 1, 1}});
    program.write(address, {1});
    program.send(Conflicts{{{.key = 1,
                             .address = address,
                             .block = 1,
                             .launch = 1,
                             .doubts = doubts,
                             .store_kind = kind}}});
    program.settle();
    open();
    const bool has_finding = finding_kinds() == Words{"write-conflict"};
    EXPECT_NE(has_finding, has_limit("taken")) << "a doubt is never silent";
    return has_finding;
  };
  EXPECT_TRUE(is_found(doubt::acquired, trait::atomics));
  for (const uint32_t traits : {trait::fences, trait::dropped_exchanges, trait::barrier_objects})
    EXPECT_FALSE(is_found(doubt::acquired, traits | trait::atomics));
  EXPECT_TRUE(is_found(doubt::acquired, trait::fences)) << "only reductions";
  EXPECT_TRUE(is_found(doubt::one_result, 0, store_kind::follows_load));
  EXPECT_FALSE(is_found(doubt::one_result, 0));
  EXPECT_TRUE(
      is_found(doubt::strong | doubt::acquired, trait::strong_accesses, store_kind::follows_load));
  EXPECT_FALSE(is_found(doubt::strong, trait::strong_accesses));
  EXPECT_FALSE(
      is_found(doubt::strong, trait::strong_accesses | trait::atomics, store_kind::follows_load));
  EXPECT_FALSE(is_found(doubt::one_warp, 0, store_kind::follows_load));
  EXPECT_FALSE(is_found(doubt::alike, 0, store_kind::follows_load));
  EXPECT_TRUE(is_found(doubt::same_value, 0, store_kind::follows_load));
  EXPECT_FALSE(is_found(doubt::same_value, 0, store_kind::ignores_old_value));
  EXPECT_TRUE(is_found(0, 0, store_kind::ignores_old_value)) << "different keys";
}

TEST_P(ReceivedChecks, NegativeIntegersInAWorkspaceOfDoublesAreNoNan) {
  for (const uint32_t width_bytes : {4, 8}) {
    program = FakeProgram();
    const uint64_t address = program.allocate(16);
    program.send(Shown{"scratch", "double", address, {2}, {}, 8, 1});
    const std::array pivots{1, 2, -1, -1};
    program.launch("pivot");
    program.write(address, std::as_bytes(std::span(pivots)),
                  width_bytes << TileReport::store_widths_shift);
    Summary summary{.key = uint64_t{1} << 48 | address,
                    .not_begin = ~address,
                    .end = address + 16,
                    .bytes = 16};
    summary.as[static_cast<int>(Float::twice)].counts[0] = 1;
    program.send(Tiles{.summaries = {summary}});
    program.settle();
    open();
    EXPECT_EQ(finding_kinds(), width_bytes == 8 ? Words{"first-nan"} : Words());
  }
}

TEST_P(ReceivedChecks, AdviceAboutATextureNamesCudasFields) {
  const uint64_t address = floats("a", 4);
  program.send(TextureMade{.handle = 1,
                           .resource = 2,
                           .address = address,
                           .size_bytes = 16,
                           .texels = {0x20, 1},
                           .filter = 1});
  open();
  EXPECT_EQ(
      first_message(),
      "Texture 'texture1' ignores filterMode: a linear resource is read by integer index, with "
      "tex1Dfetch, and never filtered; use cudaResourceTypeArray or cudaResourceTypePitch2D.");
}

TEST_P(ReceivedChecks, KernelsWithoutHooksAreCountedAsUnchecked) {
  fill(floats("a", 1), {1});
  program.send(Operation{.name = "unpatched"});
  program.settle();
  open();
  const Json reply = run("findings");
  EXPECT_EQ(Json({reply["kernels"], reply["checked"]}), Json({2, 1}));
}

RUN_ON_EACH_DEVICE(ReceivedChecks);

}  // namespace
}  // namespace gridscope::record
