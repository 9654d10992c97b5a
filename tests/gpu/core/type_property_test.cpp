// Seeded properties of the type parser.
#include "gpu/core/type.hpp"
#include "tests/support/each_device.hpp"
#include "tests/support/mutations.hpp"

namespace gridscope {
namespace {

std::string random_type(std::mt19937& random, int depth) {
  constexpr std::array names{"char3", "unsigned short", "half2",    "float3",      "float4",
                             "bool",  "long long",      "bfloat16", "double4_32a", "complex64"};
  if (depth == 0 || random() % 3 == 0) return names[random() % names.size()];
  std::string text = "struct {";
  for (uint32_t field = random() % 4 + 1; field > 0; --field) {
    if (random() % 5 == 0) text += fmt::format(" alignas({})", 1 << random() % 7);
    text += fmt::format(" {} f{}", random_type(random, depth - 1), field);
    text += random() % 3 == 0 ? fmt::format("[{}];", random() % 3 + 1) : ";";
  }
  return text + " }";
}

// Lanes are in order and inside the type, and its name spells it.
void check_sound(const Type& type) {
  int64_t end_bytes = 0;
  for (const Lane& lane : type.lanes()) {
    ASSERT_GE(lane.offset_bytes, end_bytes) << type.name();
    end_bytes = lane.offset_bytes + size_of(lane.scalar);
  }
  ASSERT_LE(end_bytes, type.size_bytes());
  ASSERT_EQ(type.size_bytes() % type.align_bytes(), 0);
  const Type again = Type::parse(type.name());
  ASSERT_EQ(again.name(), type.name());
  ASSERT_EQ(again.size_bytes(), type.size_bytes());
}

TEST(TypePropertyTest, RandomStructsAreSoundAndAligned) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const Type type = Type::parse(random_type(random, 3));
    check_sound(type);
    for (const Field& field : type.fields()) {
      ASSERT_EQ(field.offset_bytes % std::max(field.type.align_bytes(), field.align_bytes), 0);
    }
  }
}

TEST(TypePropertyTest, DamagedTextIsRefusedOrSound) {
  constexpr auto words = std::to_array<std::string_view>(
      {"[0]", "[65536]", "[9223372036854775807]", "struct {", "}", ";", ",", "*", "/*", "//",
       " alignas(4096) ", " alignas(3) ", " __attribute__((packed)) ", " unsigned ", " long "});
  std::mt19937 random(2);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::optional<Type> type;
    try {
      type = Type::parse(mutated(random_type(random, 2), words, random));
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::input);
      continue;
    }
    check_sound(*type);
    ++accepted;
  }
  EXPECT_GT(accepted, 30);
}

}  // namespace
}  // namespace gridscope
