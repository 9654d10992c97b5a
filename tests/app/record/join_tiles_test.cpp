#include "gpu/record/join_tiles.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace gridscope::record {
namespace {

// The launch, the flags, whether it is a write, and the address of each KiB.
std::set<std::tuple<uint32_t, uint32_t, bool, uint64_t>> all_in(
    std::span<const TileReport> reports) {
  std::set<std::tuple<uint32_t, uint32_t, bool, uint64_t>> all;
  for (const TileReport& one : reports) {
    for (uint32_t at = one.read_begin; at < one.read_end; at += 1024)
      all.emplace(one.launch(), one.flags, false, one.address() + at);
    for (uint32_t at = one.write_begin; at < one.write_end; at += 1024)
      all.emplace(one.launch(), one.flags, true, one.address() + at);
  }
  return all;
}

TEST(JoinTiles, KeepsEveryByteAndAddsNone) {
  constexpr std::array<std::array<uint32_t, 2>, 6> bounds{
      {{0, 0}, {0, 0}, {0, 4096}, {0, 4096}, {1024, 4096}, {0, 2048}}};
  std::mt19937 random(3);
  std::vector<TileReport> reports;
  for (uint64_t tile = 0; tile < 20000; ++tile) {
    const auto reads = bounds[random() % bounds.size()];
    const auto writes = bounds[random() % bounds.size()];
    if (reads[1] + writes[1] == 0) continue;
    const uint64_t launch = random() % 8 == 0 ? 2 : 1;
    reports.push_back({launch << launch_shift | tile, reads[0], reads[1], writes[0], writes[1],
                       random() % 8 == 0 ? TileReport::atomic : 0});
  }
  std::ranges::shuffle(reports, random);
  std::vector<TileReport> joined = reports;
  join_tiles(joined);
  EXPECT_LT(joined.size(), reports.size());
  EXPECT_TRUE(all_in(joined) == all_in(reports));
}

TEST(JoinTiles, MakesOneOfADenseWrite) {
  std::vector<TileReport> reports{{.key = 7, .write_end = 8},
                                  {.key = 5, .write_begin = 512, .write_end = tile_bytes},
                                  {.key = 6, .write_end = tile_bytes}};
  join_tiles(reports);
  ASSERT_EQ(reports.size(), 1);
  EXPECT_EQ(reports[0].write_end, 2 * tile_bytes + 8);
  EXPECT_EQ(reports[0].tiles(), 3);
}

}  // namespace
}  // namespace gridscope::record
