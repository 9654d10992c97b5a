#include "app/files/raw_dump.hpp"

#include "tests/app/files/samples.hpp"

namespace gridscope {
namespace {

TEST(RawDumpTest, TheNameAndTheSizeSuggestAFormat) {
  EXPECT_EQ(guess_raw_type("/float/Skull_64x32x8_UINT16.raw").name(), "ushort");
  EXPECT_EQ(guess_raw_type("out.f32").name(), "float");
  EXPECT_EQ(guess_raw_type("résumé 7.bin").name(), "uchar");
  EXPECT_EQ(guess_raw_shape("Skull_64x32x8_UINT16.raw", 16384), (Index{8, 32, 64}));
  EXPECT_EQ(guess_raw_shape("wrong_64x0_64x32.raw", 16384), (Index{128, 128}));
  EXPECT_EQ(guess_raw_shape("a.raw", 32768), (Index{32, 32, 32}));
  EXPECT_EQ(guess_raw_shape("a.raw", 101), (Index{10, 10}));
  EXPECT_EQ(guess_raw_shape("a.raw", 0), Index{0});
}

TEST(RawDumpTest, TheSampleIsAnEvenOneOfTheMiddleSlice) {
  const TemporaryFolder folder;
  std::vector<int> numbers(3 * 400 * 500);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto path =
      folder.write("a.raw", {reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size()});
  const Type type = Type::parse("int");
  const HostArray slice = sample_raw_file(path, type, Layout::dense(4, Index{3, 400, 500}));
  EXPECT_EQ(slice.layout.shape(), (Index{200, 250}));
  EXPECT_EQ(slice.value(7 * 250 + 9), 400 * 500 + 14 * 500 + 18);
  const HostArray image = sample_raw_file(path, type, Layout::dense(4, Index{2, 5, 4}));
  EXPECT_EQ(image.type.name(), "int3");
  EXPECT_EQ(image.value(9), 36);
  EXPECT_TRUE(refuses([&] { sample_raw_file(path, type, Layout::dense(4, Index{600'001})); },
                      {"2,400,004"}));
}

}  // namespace
}  // namespace gridscope
