// What the hooks work out on the device, here on the host.
#include <gtest/gtest.h>

#include "gpu/record/conflicts.hpp"
#include "gpu/record/tensor_map.hpp"

namespace gridscope::record {
namespace {

TEST(Conflicts, TimesNeverGoBack) {
  uint32_t last = 0;
  for (uint64_t nanoseconds = 0; nanoseconds < uint64_t{1} << 60;
       nanoseconds += nanoseconds / 997 + 1) {
    ASSERT_GE(short_time(nanoseconds), std::exchange(last, short_time(nanoseconds))) << nanoseconds;
    ASSERT_LT(last, 1 << 20);
  }
}

TEST(Conflicts, AreWhatNothingCanHaveOrdered) {
  const auto conflict = [](uint32_t block, uint32_t thread, uint32_t value, bool was_read,
                           Waiting waiting = {}, bool together = false) {
    const LastStore earlier{0, 0, 15, 100, 1};
    const LastStore later{block, thread, 15, 200, value};
    return may_conflict(earlier, later, together) &&
           do_conflict(earlier, later, together, was_read, waiting);
  };
  EXPECT_TRUE(conflict(1, 0, 2, false));
  EXPECT_TRUE(conflict(0, 32, 2, false));
  EXPECT_FALSE(conflict(1, 0, 1, false)) << "equal values";
  EXPECT_TRUE(conflict(1, 0, 1, true)) << "a lost update";
  EXPECT_FALSE(conflict(0, 1, 2, false)) << "a warp that takes turns";
  EXPECT_TRUE(conflict(0, 1, 2, false, {.warp_has_acquired = true}, true)) << "one instruction";
  EXPECT_FALSE(conflict(0, 32, 2, false, {true, 150})) << "a barrier between them";
  EXPECT_TRUE(conflict(0, 32, 2, false, {true, 50})) << "a barrier before both";
  EXPECT_FALSE(conflict(0, 32, 1, true, {true, 50})) << "one result after a barrier";
  EXPECT_TRUE(conflict(1, 0, 2, false, {true, 150})) << "a barrier of another block";
  EXPECT_FALSE(conflict(1, 0, 2, false, {true, 150, false, true})) << "a sync of the grid";
  EXPECT_FALSE(conflict(1, 0, 2, true, {.warp_has_acquired = true})) << "a lock";
  EXPECT_FALSE(may_conflict({0, 0, 1, 0, 1}, {1, 0, 2, 0, 2}, false)) << "neighbouring bytes";
}

// Driver 580 encoded these: integers of 40 × 20 × 7 × 5 × 3 with strides of 256, 8192, 65552 and
// 2^37 + 32 bytes, and a box of 16 × 4 × 3 × 2 × 1. The others differ in one setting.
constexpr TensorBox::Words five_axes{0xC3E00000, 0x7F12,     0x1C0,   0x10, 0x200, 0x1001,
                                     0x2,        0x2000,     39,      19,   6,     4,
                                     2,          0x0F000000, 0x10203, 0};
constexpr uint64_t base = 0x7F12C3E00000;

TEST(TensorMaps, GiveTheRowsOfABoxInsideTheTensor) {
  const TensorBox inner(five_axes, {8, 3, 1, 2, 1});
  EXPECT_EQ(inner.rows(), 24);
  EXPECT_EQ(inner.row_bytes(), 64);
  const uint64_t first = base + 32 + 768 + 8192 + 131104 + (uint64_t{1} << 37) + 32;
  EXPECT_EQ(inner.address_of(0), first);
  EXPECT_EQ(inner.address_of(23), first + 768 + 16384 + 65552);
  const TensorBox edge(five_axes, {30, -1, 6, 4, 0});
  EXPECT_EQ(edge.rows(), 3);
  EXPECT_EQ(edge.row_bytes(), 40);
  EXPECT_EQ(TensorBox(five_axes, {40, 0, 0, 0, 0}).rows(), 0);
  const auto with = [](int word, uint32_t value) {
    TensorBox::Words map = five_axes;
    map.at(word) = value;
    return TensorBox(map, {});
  };
  EXPECT_EQ(with(2, 0x490).row_bytes(), 128) << "doubles";
  EXPECT_EQ(with(2, 0x510).row_bytes(), 32) << "bfloat16";
  EXPECT_FALSE(with(2, 0x9A0).is_known()) << "interleaved";
  EXPECT_FALSE(with(13, 0x0F0058D1).is_known()) << "steps between elements";
}

}  // namespace
}  // namespace gridscope::record
