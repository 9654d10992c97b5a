#include "gpu/core/thread_runs.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>

namespace gridscope {
namespace {

// It checks that the runs give back each byte's writer, and no other byte. A writer of -1 is none.
std::size_t count_runs(int64_t size_bytes, const std::function<int64_t(int64_t)>& writer_at) {
  ThreadRunJoiner joiner;
  std::map<int64_t, int64_t> given;
  for (int64_t byte = 0; byte < size_bytes; ++byte) {
    if (const int64_t writer = writer_at(byte); writer >= 0) joiner.add(byte, given[byte] = writer);
  }
  const std::vector<ThreadRun> runs = std::move(joiner).finish();
  std::map<int64_t, int64_t> found;
  for (const ThreadRun& run : runs) {
    for (int64_t byte = run.offset_bytes; byte < run.end_bytes(); ++byte)
      EXPECT_TRUE(found.emplace(byte, run.writer_at(byte)).second);
  }
  EXPECT_EQ(found, given);
  return runs.size();
}

TEST(ThreadRuns, RegularLaunchesTakeFew) {
  const auto linear = [](int64_t byte) { return byte / 4 / 96 * 1024 + byte / 4 % 96; };
  EXPECT_EQ(count_runs(4 * 96 * 20, linear), 1);
  EXPECT_EQ(count_runs(4 * 1000, linear), 2);
  // Blocks of 8 × 4 threads over 12 pitched rows of 40 halves.
  const auto tiled = [](int64_t byte) -> int64_t {
    const int64_t x = byte % 128 / 2;
    const int64_t y = byte / 128;
    return x >= 40 ? -1 : (y / 4 * 5 + x / 8) * 1024 + y % 4 * 8 + x % 8;
  };
  EXPECT_EQ(count_runs(128 * 12, tiled), 12);
  EXPECT_EQ(count_runs(0, linear), 0);
}

TEST(ThreadRuns, IrregularOnesLoseNothing) {
  std::minstd_rand random;
  for (int round = 0; round < 200; ++round)
    EXPECT_GT(count_runs(100, [&](int64_t) { return static_cast<int64_t>(random() % 4) - 1; }), 0);
}

}  // namespace
}  // namespace gridscope
