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

constexpr uint32_t whole = part_of(0, 4);

LastStore store_of(uint32_t block, uint32_t thread, uint32_t time, uint32_t value) {
  return LastStore::of(block, thread, whole, false, time).with_value(value);
}

LastStore early_store(uint32_t block, uint32_t value, uint32_t part = whole) {
  return LastStore::of(block, 0, part, true, 100).with_value(value);
}

TEST(Conflicts, AreSureWhereNothingCanHaveOrderedThem) {
  using namespace doubt;
  const auto doubts = [](uint32_t block, uint32_t thread, uint32_t value, bool was_read,
                         Waiting waiting = {}, Peers peers = Peers::others) {
    return doubts_about(store_of(0, 0, 100, 1), store_of(block, thread, 200, value), peers,
                        was_read, waiting);
  };
  EXPECT_EQ(doubts(1, 0, 2, false), 0);
  EXPECT_EQ(doubts(0, 32, 2, false), 0);
  EXPECT_EQ(doubts(1, 0, 1, false), ordered) << "equal values";
  EXPECT_EQ(doubts(1, 0, 1, true), same_value) << "a lost update";
  EXPECT_EQ(doubts(0, 1, 2, false), one_warp) << "a warp that takes turns";
  EXPECT_EQ(doubts(0, 1, 2, false, {.warp_has_acquired = true}, Peers::differing), 0)
      << "one instruction";
  EXPECT_EQ(doubts(0, 1, 2, false, {true, 150}, Peers::differing), ordered)
      << "a lane's store from before";
  EXPECT_EQ(doubts(0, 1, 2, false, {}, Peers::agreeing), one_warp) << "a warp's next result";
  EXPECT_EQ(doubts(0, 1, 1, true, {}, Peers::agreeing), same_value) << "a warp's lost update";
  EXPECT_EQ(doubts(0, 32, 2, false, {true, 150}), ordered) << "a barrier between them";
  EXPECT_EQ(doubts(0, 32, 2, false, {true, 50}), 0) << "a barrier before both";
  EXPECT_EQ(doubts(0, 32, 1, true, {true, 50}), one_result | same_value)
      << "one result after a barrier";
  EXPECT_EQ(doubts(1, 0, 2, false, {true, 150}), 0) << "a barrier of another block";
  EXPECT_EQ(doubts(1, 0, 2, false, {true, 150, false, true}), acquired) << "a sync of the grid";
  EXPECT_EQ(doubts(1, 0, 2, true, {.warp_has_acquired = true}), acquired) << "a lock";
  EXPECT_EQ(doubts_about(early_store(0, 999999), store_of(0, 32, 1, 2), {}, false, {true, 0}),
            ordered)
      << "every barrier follows an early store";
  EXPECT_FALSE(may_conflict(store_of(1, 3, 0, 1), store_of(1, 3, 0, 2))) << "one thread";
}

TEST(Conflicts, NeedAByteInCommon) {
  for (const uint32_t size_bytes : {1, 2, 4}) {
    for (uint32_t offset = 0; offset < 4; offset += size_bytes) {
      for (uint32_t byte = 0; byte < 4; ++byte) {
        EXPECT_EQ(may_conflict(early_store(0, 1, part_of(offset, size_bytes)),
                               early_store(1, 2, part_of(byte, 1))),
                  byte >= offset && byte < offset + size_bytes);
      }
    }
  }
}

TEST(Conflicts, DifferentValuesDoNotPassForEqual) {
  const auto doubts = [](LastStore a, LastStore b) { return doubts_about(a, b, {}, false, {}); };
  for (const uint32_t first : {0U, 255U, 1000U, 0x3F800000U}) {
    EXPECT_EQ(doubts(early_store(0, first), early_store(1, first)), doubt::ordered);
    for (uint32_t second = first + 1; second < first + (1 << 21); ++second) {
      ASSERT_EQ(doubts(early_store(0, first), early_store(1, second)), 0) << second;
      ASSERT_NE(doubts(early_store(0, first), store_of(1, 0, 9, second)), doubt::ordered) << second;
    }
  }
  EXPECT_EQ(doubts(store_of(0, 0, 1, 1000), store_of(1, 0, 2, 1761)), doubt::alike);
  EXPECT_EQ(doubts(early_store(0, 7), early_store(1, 7, part_of(0, 1))), doubt::alike);
}

TEST(Conflicts, AStoreMeetsAnAtomicInEitherOrder) {
  constexpr auto atomic = LastStore::of(0, 0, whole, false, 100);
  EXPECT_FALSE(may_conflict(atomic, LastStore::of(1, 0, whole, false, 200)));
  EXPECT_EQ(doubts_about(store_of(1, 0, 50, 0), atomic, {}, false, {}), doubt::acquired);
  EXPECT_EQ(doubts_about(atomic, store_of(1, 0, 200, 0), {}, true, {}), 0);
  EXPECT_EQ(doubts_about(atomic, store_of(1, 0, 200, 0), {}, true, {.warp_has_acquired = true}),
            doubt::ordered)
      << "the last to arrive";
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
