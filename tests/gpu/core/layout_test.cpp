#include "gpu/core/layout.hpp"

#include <random>
#include <set>

#include "gpu/core/footprint.hpp"
#include "tests/support/each_device.hpp"

namespace gridscope {
namespace {

TEST(Layout, PitchIsAStride) {
  EXPECT_EQ(Layout::pitched(4, Index{2, 3, 5}, 64).strides(), (Index{192, 64, 4}));
  EXPECT_EQ(Layout::pitched(1, Index{2, 5, 3}, 32, 2).strides(), (Index{32, 3, 1}));
  EXPECT_EQ(Layout::fortran(8, Index{2, 3, 4}).strides(), (Index{8, 16, 48}));
  EXPECT_EQ(Layout::dense(4, Index{}).span(), (ByteRange{0, 4}));
}

TEST(Layout, RefusesOverflowAndBadIndices) {
  EXPECT_TRUE(refuses([] { Layout::dense(8, Index{1LL << 31, 1LL << 31}); }, {"overflows"}));
  EXPECT_TRUE(refuses([] { Layout::dense(4, Index{2, 3}).offset_of(Index{1, 3}); }, {"0 to 2"}));
}

// Random strides overlap, interleave, run backwards and stand still.
TEST(ElementLocator, AgreesWithWalkingEveryElement) {
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution<int64_t>(low, high)(random);
  };
  for (int round = 0; round < 2000; ++round) {
    Index shape(between(0, 3));
    Index strides(shape.size());
    for (int64_t& extent : shape) extent = between(1, 4);
    for (int64_t& stride : strides) stride = between(-40, 40);
    const Layout layout = Layout::strided(between(1, 4), shape, strides, 400);
    std::set<int64_t> bytes;
    for (int64_t flat = 0; flat < layout.count(); ++flat) {
      for (int i = 0; i < layout.element_bytes; ++i) bytes.insert(layout.offset_of_flat(flat) + i);
    }
    const ElementLocator locator(layout);
    for (int64_t byte = *bytes.begin() - 2; byte < *bytes.rbegin() + 3; ++byte) {
      const ElementLocator::Hit hit = locator.locate(byte);
      ASSERT_EQ(hit.flat >= 0, bytes.contains(byte));
      if (hit.flat < 0) continue;
      ASSERT_EQ(layout.offset_of_flat(hit.flat) + hit.byte_in_element, byte);
    }
    const ByteRange range{between(350, 400), between(400, 450)};
    ASSERT_EQ(locator.element_bytes_in(range),
              std::distance(bytes.lower_bound(range.begin), bytes.lower_bound(range.end)));
  }
}

TEST(Footprint, ContainsExactlyItsRows) {
  const Footprint footprint{3, 2, 2, 5, 2, 20};
  Index inside;
  for (int64_t byte = 0; byte < 60; ++byte) {
    if (footprint.contains(byte)) inside.push_back(byte);
  }
  EXPECT_EQ(inside, (Index{3, 4, 8, 9, 23, 24, 28, 29}));
  EXPECT_EQ(footprint.span(), (ByteRange{3, 30}));
}

}  // namespace
}  // namespace gridscope
