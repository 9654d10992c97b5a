#include "gpu/memset/map_geometry.hpp"

#include <gtest/gtest.h>

#include <set>

#include "tests/support/random_footprints.hpp"

namespace gridscope {
namespace {

TEST(MapGeometry, BoxesHoldExactlyTheBytesInSight) {
  constexpr int64_t size_bytes = 600;
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const Footprint footprint = random_footprint(random, size_bytes);
    const int64_t row_bytes =
        seed % 2 == 0 && footprint.pitch_bytes > 0 ? footprint.pitch_bytes : pick(random, 1, 40);
    const MapGrid grid{row_bytes, pick(random, 0, row_bytes - 1), size_bytes};
    const CellBox within{pick(random, 0, 2), pick(random, 0, 3), row_bytes, grid.rows() - 1};
    std::multiset<int64_t> expected;
    for (const int64_t byte : bytes_of(footprint)) {
      const int64_t row = grid.row_of(byte);
      if (grid.column_of(byte) >= within.left && row >= within.top && row < within.bottom) {
        expected.insert(byte);
      }
    }
    std::multiset<int64_t> boxed;
    for (const CellBox& box : boxes_of(grid, footprint, within, 10'000)) {
      for (int64_t row = box.top; row < box.bottom; ++row) {
        for (int64_t column = box.left; column < box.right; ++column) {
          boxed.insert(grid.byte_at(column, row));
        }
      }
    }
    ASSERT_EQ(boxed, expected) << seed;
  }
}

TEST(MapGeometry, ABillionRowsAreOneBox) {
  constexpr int64_t rows = 1 << 30;
  const MapGrid grid{16, 0, 16 * rows};
  const CellBox all{0, 0, 16, rows};
  EXPECT_EQ(boxes_of(grid, {4, 8, rows, 16}, all, 100), (std::vector{CellBox{4, 0, 12, rows}}));
  EXPECT_EQ(boxes_of(grid, {0, 1, rows, 5}, all, 100),
            (std::vector{CellBox{0, 0, 16, rows * 5 / 16}}));
}

TEST(MapGeometry, ADragSnapsToElementsInAnyDirection) {
  const MapGrid grid{32, 0, 256};
  const Memset like{.element_bytes = 4};
  const Footprint expected{36, 12, 3, 32};
  EXPECT_EQ(memset_between(grid, 38, 109, DragShape::rectangle, like).footprint(), expected);
  EXPECT_EQ(memset_between(grid, 102, 45, DragShape::rectangle, like).footprint(), expected);
  EXPECT_EQ(memset_between(grid, 109, 38, DragShape::run, like).footprint(), (Footprint{36, 76}));
}

TEST(MapGeometry, ManyShortRowsLieAbreast) {
  const Target target{
      "a", {nullptr, 12 << 20, Type::parse("float"), Layout::dense(4, Index{1 << 20, 3})}};
  const MapGrid grid = MapGrid::of(target);
  EXPECT_EQ(grid.row_bytes % 12, 0);
  EXPECT_NEAR(grid.row_bytes / (grid.rows() * grid.cell_aspect), 2.5, 1.5);
}

}  // namespace
}  // namespace gridscope
