// Runs of bytes become footprints that hold exactly those bytes, or say that they hold more.
#include "app/record/footprint_fitter.hpp"

#include <gtest/gtest.h>

#include <random>

#include "app/record/callers.hpp"

namespace gridscope::record {
namespace {

TEST(FootprintFitter, FindsRowsAndSlices) {
  const Footprint volume{24, 20, 5, 512, 3, 4096};
  FootprintFitter fitter;
  for (int row = 0; row < 15; ++row) {
    fitter.add({volume.row(row).begin, volume.row(row).begin + 8});
    fitter.add({volume.row(row).begin + 8, volume.row(row).end});
  }
  EXPECT_EQ(fitter.finish().footprints, std::vector{volume});
}

TEST(FootprintFitter, FindsTheFieldsOfAnArrayOfStructs) {
  FootprintFitter fitter;
  for (int64_t at = 0; at < 32 * 50000; at += 32) {
    for (const auto& [offset, size] : {std::pair(0, 1), {4, 8}, {16, 12}})
      fitter.add({at + offset, at + offset + size});
  }
  const Fitted fitted = fitter.finish();
  EXPECT_TRUE(fitted.is_exact);
  EXPECT_EQ(fitted.footprints,
            (std::vector<Footprint>{{0, 1, 50000, 32}, {4, 8, 50000, 32}, {16, 12, 50000, 32}}));
}

TEST(FootprintFitter, KeepsEveryByteAndAddsNoneUnlessItSaysSo) {
  std::mt19937 random(3);
  for (const int runs : {0, 1, 2, 7, 60, 150, 2000, 30000}) {
    std::vector<bool> touched;
    FootprintFitter fitter;
    for (int run = 0; run < runs; ++run) {
      touched.resize(touched.size() + random() % 3, false);
      const int64_t begin = std::ssize(touched);
      touched.resize(begin + 1 + random() % 3, true);
      fitter.add({begin, std::ssize(touched)});
    }
    const Fitted fitted = fitter.finish();
    EXPECT_LE(fitted.footprints.size(), most_footprints);
    EXPECT_EQ(fitted.is_exact, runs <= 150);
    for (int64_t byte = 0; byte < std::ssize(touched); ++byte) {
      const auto holders = std::ranges::count_if(
          fitted.footprints, [&](const Footprint& one) { return one.contains(byte); });
      ASSERT_LE(holders, 1);
      ASSERT_TRUE(touched[byte] ? holders == 1 : holders == 0 || !fitted.is_exact) << byte;
    }
  }
}

TEST(ShortName, DropsTypesAndScopes) {
  EXPECT_EQ(short_name("fill(float*, int)"), "fill");
  EXPECT_EQ(short_name("void at::(anonymous namespace)::map<4, f<int (*)(int)> >(int)"), "map");
  EXPECT_EQ(short_name("nvjet_sm90_hsh"), "nvjet_sm90_hsh");
}

TEST(Functor, IsTheFirstTemplateArgumentWithAScope) {
  EXPECT_EQ(
      functor_of("void at::map<4, (at::Mode)1, std::array<char*, 1ul>, at::Fill<float> >(int)"),
      "Fill");
  EXPECT_EQ(functor_of("void map<at::(anonymous namespace)::clamp(int, int)::{lambda()#1}>(int)"),
            "clamp");
  EXPECT_EQ(functor_of("void scale<float, 2>(ns::Size)"), "");
  EXPECT_EQ(functor_of("fill"), "");
}

}  // namespace
}  // namespace gridscope::record
