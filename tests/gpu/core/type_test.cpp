#include "gpu/core/type.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

#include "tests/support/each_device.hpp"

namespace gridscope {
namespace {

TEST(Type, VectorTypesHaveTheLayoutsRecordedOnAnH200) {
  const auto recorded = nlohmann::json::parse(std::ifstream(fixture_path("h200_types.json")));
  ASSERT_EQ(recorded.size(), 48U);
  for (const auto& [name, layout] : recorded.items()) {
    EXPECT_EQ(Type::parse(name).size_bytes(), layout["size"]) << name;
    EXPECT_EQ(Type::parse(name).align_bytes(), layout["align"]) << name;
  }
  EXPECT_EQ(Type::parse("double4_32a").align_bytes(), 32);
}

TEST(Type, StructsAreLaidOutAsTheCompilerDoes) {
  struct alignas(32) Outer {
    unsigned short a, b, c;
    float f;
    struct {
      char tag;
      double weights[2][3];
    } inner[2];
    alignas(16) unsigned char last;
  };
  const Type type = Type::parse(
      "struct alignas(32) Outer { unsigned short a, b, c; float f; /* nested */ "
      "struct { char tag; double weights[2][3]; } inner[2]; alignas(16) unsigned char last; };");
  EXPECT_EQ(type.size_bytes(), sizeof(Outer));
  EXPECT_EQ(type.fields()[3].offset_bytes, offsetof(Outer, f));
  EXPECT_EQ(type.fields()[4].offset_bytes, offsetof(Outer, inner));
  EXPECT_EQ(type.fields()[5].offset_bytes, offsetof(Outer, last));
  EXPECT_EQ(type.lane_name(17), "inner[1].weights[1][2]");
  EXPECT_EQ(type.lanes()[17].offset_bytes, offsetof(Outer, inner[1].weights[1][2]));
  EXPECT_EQ(Type::parse(type.name()).size_bytes(), sizeof(Outer));
}

TEST(Type, RefusalsNameTheCause) {
  EXPECT_TRUE(refuses([] { Type::parse("flaot4"); }, {"flaot4", "did you mean 'float4'"}));
  EXPECT_TRUE(refuses([] { Type::parse("struct { float x; int x; }"); }, {"two fields", "'x'"}));
  EXPECT_TRUE(refuses([] { Type::parse("struct { float x[99999999999]; }"); }, {"65,536"}));
  std::string deep;
  for (int i = 0; i < 100000; ++i) deep += "struct {";
  EXPECT_TRUE(refuses([&] { Type::parse(deep); }, {"32 deep"}));
}

TEST(Number, SixtyFourBitIntegersAreExact) {
  for (const char* text : {"-9223372036854775808", "9007199254740993"}) {
    EXPECT_EQ(Number::parse(Scalar::i64, text).text(), text);
  }
  EXPECT_EQ(Number::parse(Scalar::u64, "0xFFFFFFFFFFFFFFFF").text(), "18446744073709551615");
  EXPECT_TRUE(refuses([] { Number::parse(Scalar::i8, "128"); }, {"-128 to 127"}));
}

TEST(Number, EverySixteenBitFloatSurvivesARoundTrip) {
  for (const Scalar scalar : {Scalar::f16, Scalar::bf16}) {
    for (uint64_t bits = 0; bits < 0x10000; ++bits) {
      const double value = Number{scalar, bits}.to_double();
      if (std::isnan(value)) continue;
      ASSERT_EQ(Number::nearest(scalar, value).bits, bits);
    }
  }
}

TEST(Number, HalvesRoundToEven) {
  EXPECT_EQ(Number::parse(Scalar::f16, "2049").text(), "2048");
  EXPECT_EQ(Number::parse(Scalar::f16, "2051").text(), "2052");
  EXPECT_EQ(Number::parse(Scalar::f16, "65519").text(), "65504");
  EXPECT_EQ(Number::parse(Scalar::f16, "65520").text(), "inf");
  EXPECT_EQ(Number::parse(Scalar::f32, "-1.234f").bits, 0xBF9DF3B6U);
}

}  // namespace
}  // namespace gridscope
