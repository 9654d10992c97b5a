// Searching and folding the events of one run, and pairing the writes of two.
#include "app/analysis/event_index.hpp"

#include <gtest/gtest.h>

#include "app/analysis/run_writes.hpp"

namespace gridscope {
namespace {

using Numbers = std::vector<uint32_t>;

Numbers sizes_when_folded(const Trace& trace, Folding folding) {
  EventIndex index;
  index.advance(trace);
  Numbers sizes;
  for (const EventGroup& group : index.fold(index.matching(trace, {}), folding))
    sizes.push_back(group.count);
  return sizes;
}

TEST(EventIndex, FindsAllWordsInAnyCaseAndFollowsAGrowingTrace) {
  Trace trace;
  trace.append({.name = "gemm", .stream = 1, .op = "aten::mm", .ranges = {"Step 1"}});
  trace.append({.kind = EventKind::copy, .name = "cuMemcpy", .stream = 2, .ranges = {"Step 1"}});
  EventIndex index;
  EXPECT_FALSE(index.advance(trace, 1));
  trace.append({.name = "gemm", .stream = 2, .op = "aten::bmm"});
  EXPECT_TRUE(index.advance(trace));
  EXPECT_EQ(index.matching(trace, {.text = "GEMM"}), (Numbers{1, 3}));
  EXPECT_EQ(index.matching(trace, {.text = "step mm"}), Numbers{1});
  EXPECT_EQ(index.matching(trace, {.kind = EventKind::kernel, .stream = 2}), Numbers{3});
  Trace another;
  another.append({.name = "other"});
  index.advance(another);
  EXPECT_EQ(index.matching(another, {.text = "gemm"}), Numbers());
}

TEST(EventIndex, FoldsByLaunchRangeOperationAndRepetition) {
  Trace trace;
  trace.append({.name = "setup"});
  for (int launch = 1; launch <= 3; ++launch) {
    for (const char* name : {"forward", "backward"}) {
      trace.append({.name = name,
                    .detail = fmt::format("grid 1, graph 1 launch {}", launch),
                    .op = launch == 3 ? "" : "aten::step",
                    .ranges = {launch == 1 ? "warm" : "timed", name}});
    }
  }
  EXPECT_EQ(sizes_when_folded(trace, Folding::graph), (Numbers{1, 2, 2, 2}));
  EXPECT_EQ(sizes_when_folded(trace, Folding::range), (Numbers{1, 2, 4}));
  EXPECT_EQ(sizes_when_folded(trace, Folding::operation), (Numbers{1, 4, 1, 1}));
  EXPECT_EQ(sizes_when_folded(trace, Folding::repetition), (Numbers{1, 6}));
}

// Kernels, by name and hash, that each read and then write the same bytes. Event 1 allocates them.
Trace run_of(const std::vector<std::pair<const char*, uint64_t>>& kernels) {
  Trace trace;
  const EventRef maker = trace.append({.kind = EventKind::alloc});
  trace.allocations.push_back({.id = 1, .size_bytes = 64, .made_by = maker});
  for (const auto& [name, hash] : kernels) {
    trace.append({.name = name,
                  .accesses = {{1, {0, 64}, AccessMode::read}, {1, {0, 64}}},
                  .summaries = {{1, 0, 64, hash}}});
  }
  return trace;
}

std::pair<EventId, EventId> parting_of(const Trace& own, const Trace& other) {
  WritePairs pairs(own, writes_of(own), other, writes_of(other));
  while (const auto pair = pairs.next()) {
    if (pair->first.hash != pair->second.hash && !pairs.was_mismatched())
      return {pair->first.event, pair->second.event};
  }
  return {};
}

TEST(WritePairs, PassOverTuningAndOtherNamesButNoDifference) {
  using Events = std::pair<EventId, EventId>;
  const Trace plain = run_of({{"init", 1}, {"gemm", 2}, {"gemm", 3}});
  const Trace tuned = run_of({{"init", 1}, {"gemm", 8}, {"gemm", 9}, {"gemm", 2}, {"gemm", 4}});
  EXPECT_EQ(parting_of(plain, plain), Events());
  EXPECT_EQ(parting_of(plain, tuned), Events(4, 6));
  EXPECT_EQ(parting_of(tuned, plain), Events(6, 4));
  EXPECT_EQ(parting_of(plain, run_of({{"init", 1}, {"gemm2", 2}, {"gemm2", 5}})), Events(4, 4));
}

}  // namespace
}  // namespace gridscope
