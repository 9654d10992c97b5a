// Which unwritten bytes pass for padding.
#include "app/analysis/padding.hpp"

#include <gtest/gtest.h>

namespace gridscope {
namespace {

bool passes(int64_t read_bytes, const std::vector<Footprint>& written, int store_bytes,
            const char* type) {
  ElementClues clues{store_bytes};
  clues.add_pointer_type(type);
  const Footprint read{0, read_bytes};
  return looks_like_padding(read, uncovered_bytes(read, written, most_padding_pieces), clues);
}

TEST(Padding, FillsUpToAMemberInEveryElement) {
  const std::vector<Footprint> flag_and_long{{0, 1, 100, 16}, {8, 8, 100, 16}};
  EXPECT_TRUE(passes(1600, flag_and_long, 8, "tuple<bool, long>*"));
  EXPECT_TRUE(passes(1600, flag_and_long, 8, ""));
  EXPECT_TRUE(passes(16, flag_and_long, 0, "Match const*")) << "a capture without widths";
  EXPECT_TRUE(passes(16, {{0, 12}}, 8, "Best*")) << "a double and an int";
  EXPECT_TRUE(passes(1600, {{0, 12, 100, 16}}, 4, "float4 const*")) << "lane by lane, as with -G";
  EXPECT_TRUE(passes(400, {{0, 3, 100, 4}}, 1, "uchar4*"));
}

TEST(Padding, IsNoForgottenElementOrField) {
  EXPECT_FALSE(passes(1024, {{0, 1020}}, 4, "float*"));
  EXPECT_FALSE(passes(1024, {{0, 1020}}, 16, "float4*"));
  EXPECT_FALSE(passes(16, {{0, 12}}, 8, "float*"));
  EXPECT_FALSE(passes(800, {{0, 4, 100, 8}}, 4, "Particle*")) << "one of two floats";
  EXPECT_FALSE(passes(800, {{0, 4, 100, 8}}, 0, "unsigned int*"));
  EXPECT_FALSE(passes(1616, {{0, 12, 100, 16}}, 8, "Best*")) << "the last struct";
  EXPECT_FALSE(passes(1600, {{4, 12, 100, 16}}, 4, "float4*")) << "the first lane";
  EXPECT_FALSE(passes(4, {}, 8, "Best*"));
}

TEST(Padding, OfAKnownTypeIsWhatNoMemberHas) {
  const Type type = Type::parse("struct { char tag; double value; int age; int _pad0; }");
  const auto member = [&](const Footprint& gap) {
    const Field* field = member_among(type, {&gap, 1});
    return field != nullptr ? field->name : "";
  };
  EXPECT_EQ(member({1, 7, 100, 24}), "");
  EXPECT_EQ(member({20, 4, 100, 24}), "");
  EXPECT_EQ(member({16, 4, 100, 24}), "age");
  EXPECT_EQ(member({2401, 8}), "value");
}

}  // namespace
}  // namespace gridscope
