// Arrays of more than 2^32 elements, which only a card goes through in a test's time.
#include "gpu/array/diff.hpp"
#include "gpu/array/elements.hpp"
#include "gpu/array/find.hpp"
#include "gpu/array/statistics.hpp"
#include "tests/gpu/array/array_fixture.hpp"
#include "tests/gpu/array/painted.hpp"

namespace gridscope {
namespace {

class LargeArrayTest : public ArrayFixture {};

TEST_P(LargeArrayTest, OneNanPastFourBillionElementsIsCountedFoundAndSeen) {
  const Index shape{65'600, 65'600};
  const int64_t count = shape[0] * shape[1];
  if (device().free_bytes() < 5 * count) GTEST_SKIP() << "needs 21 GiB of device memory";
  const ArrayView array = filled("float", shape, 0);
  const Index bad{65'590, 12'345};
  const int64_t flat = array.layout.flat_of(bad);
  ASSERT_GT(flat, int64_t{1} << 32);
  poke(array, bad, NAN);
  poke(array, {65'599, 65'599}, 0.5F);

  const ArrayStatistics stats = statistics_of(device(), array, progress);
  EXPECT_EQ(std::tuple(stats.finite, stats.nan, stats.max.text()), std::tuple(count - 1, 1, "0.5"));
  EXPECT_EQ(histogram_of(device(), array, {}, 4, progress).bins[0], count - 2);
  EXPECT_EQ(find_element(device(), array, {.nan = true}, progress).flat, flat);
  EXPECT_EQ(find_element(device(), array, {.equal_to = {stats.max}}, progress).flat, count - 1);

  const ArrayView zeros = restrided(array, shape, {0, 0});
  const DiffSummary diff = diff_arrays(device(), array, zeros, {}, progress);
  EXPECT_EQ(std::pair(diff.mismatches, diff.first), std::pair(2L, flat));
  const ArrayView transposed = restrided(array, shape, {4, 4 * shape[1]});
  const auto last = download_elements(device(), transposed, count - 2, 2);
  EXPECT_EQ(load_double(Scalar::f32, &last[4]), 0.5);

  const CellSource source = grey_cells(array);
  EXPECT_GT(Painted(device(), source, Painted::fitted(source.plane)).count(Painted::palette.nan),
            50);
  EXPECT_EQ(Painted(device(), source, {12'345, 65'590, 8, 8}).count(Painted::palette.nan), 64);
}

RUN_ON_CUDA(LargeArrayTest);

}  // namespace
}  // namespace gridscope
