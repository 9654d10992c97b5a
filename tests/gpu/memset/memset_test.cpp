#include "gpu/memset/memset.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

#include "gpu/core/text.hpp"
#include "gpu/memset/memset_value.hpp"
#include "tests/support/each_device.hpp"
#include "tests/support/random_footprints.hpp"

namespace gridscope {
namespace {

constexpr int64_t size_bytes = 256;

std::string hex_after(Device& device, const Memset& memset) {
  const Buffer buffer = device.allocate(size_bytes);
  device.fill(buffer.data(), 0xCD, size_bytes);
  run_memset(device, buffer.data(), memset);
  return format_hex(device.download_vector(buffer.data(), size_bytes));
}

std::string expected_hex(const Memset& memset) {
  std::vector bytes(size_bytes, std::byte{0xCD});
  for (const int64_t byte : bytes_of(memset.footprint())) {
    bytes[byte] = static_cast<std::byte>(memset.value >> 8 * (byte % memset.element_bytes));
  }
  return format_hex(bytes);
}

// Valid about half of the time, and otherwise near enough that a card cannot fault on it.
Memset random_memset(std::mt19937& random) {
  Memset memset{.call = static_cast<MemsetCall>(random() % names_of(MemsetCall{}).size())};
  const CallForm form = form_of(memset.call);
  const int64_t size = form.element_bytes != 0 ? form.element_bytes : 1 << pick(random, 0, 2);
  const auto nudge = [&] { return random() % 8 == 0 ? pick(random, 1, 3) : 0; };
  memset.element_bytes = size;
  memset.value = random();
  memset.value = memset.masked_value();
  memset.offset_bytes = pick(random, 0, 240 / size) * size + nudge();
  memset.width = pick(random, 0, 12);
  if (form.dimensions > 1) {
    memset.height = pick(random, 0, 5);
    memset.pitch_bytes = std::max<int64_t>(memset.width + pick(random, -1, 4), 0) * size + nudge();
  }
  if (form.dimensions > 2) {
    memset.depth = pick(random, 0, 3);
    memset.slice_rows = std::max<int64_t>(memset.height + pick(random, -1, 2), 0);
  }
  return memset;
}

std::string text_of(const Memset& memset) {
  return fmt::format("{} offset {} size {} width {} height {} pitch {} depth {} slice rows {}",
                     name_of(memset.call), memset.offset_bytes, memset.element_bytes, memset.width,
                     memset.height, memset.pitch_bytes, memset.depth, memset.slice_rows);
}

using Memsets = OnEachDevice;
RUN_ON_EACH_DEVICE(Memsets);

TEST_P(Memsets, GiveTheBytesAndRefusalsRecordedOnAnH200) {
  const auto cases = nlohmann::json::parse(std::ifstream(fixture_path("h200_memsets.json")));
  ASSERT_EQ(cases.size(), 59U);
  int too_wide = 0;
  for (const auto& recorded : cases) {
    const Memset memset{.offset_bytes = recorded["offset"],
                        .value = recorded["value"],
                        .element_bytes = recorded["element_size"],
                        .width = recorded["width"],
                        .height = recorded["height"],
                        .pitch_bytes = recorded["pitch"]};
    SCOPED_TRACE(text_of(memset));
    ASSERT_EQ(violation_of(memset, size_bytes).has_value(), recorded.contains("error"));
    if (recorded.contains("error")) {
      if (device().is_cuda()) {
        EXPECT_TRUE(refuses([&] { hex_after(device(), memset); }, {"cudaErrorInvalidValue"}));
      }
    } else if (memset.is_too_wide()) {
      ++too_wide;
      if (device().is_cuda()) continue;  // what leaks is the card's business
      EXPECT_EQ(hex_after(device(), memset), expected_hex(memset));
    } else {
      EXPECT_EQ(hex_after(device(), memset), recorded["hex"].get<std::string>());
    }
  }
  EXPECT_EQ(too_wide, 2);
}

// On a card this also holds the rules against CUDA's own verdicts, both ways.
TEST_P(Memsets, EveryCallWritesItsFootprintAndNothingElse) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    const Memset memset = random_memset(random);
    SCOPED_TRACE(text_of(memset));
    if (const auto violation = violation_of(memset, size_bytes)) {
      if (!device().is_cuda()) continue;
      EXPECT_TRUE(refuses([&] { hex_after(device(), memset); }, {"refused"})) << violation->rule;
    } else {
      EXPECT_NO_THROW(EXPECT_EQ(hex_after(device(), memset), expected_hex(memset)));
    }
  }
}

using LargeMemsets = OnEachDevice;
RUN_ON_CUDA(LargeMemsets);

TEST_P(LargeMemsets, CountsAndPitchesPast32BitsReachTheirLastByte) {
  constexpr int64_t gib = int64_t{1} << 30;
  if (device().free_bytes() < 10 * gib) GTEST_SKIP() << "needs 10 GiB of device memory";
  const Buffer buffer = device().allocate(9 * gib);
  for (const MemsetCall call : {MemsetCall::node, MemsetCall::pitched, MemsetCall::volume}) {
    for (const auto& [width, height, pitch_bytes] : std::vector<std::array<int64_t, 3>>{
             {5 * gib, 1, 5 * gib}, {8, 2, 5 * gib}, {8, 3, 3 * gib}}) {
      const Memset memset{call, 0, 7, 1, width, height, pitch_bytes, 1, height};
      SCOPED_TRACE(text_of(memset));
      ASSERT_FALSE(violation_of(memset, buffer.size_bytes()));
      device().fill(buffer.data(), 0, buffer.size_bytes());
      EXPECT_NO_THROW(run_memset(device(), buffer.data(), memset));
      const uint8_t* last = buffer.data<uint8_t>() + memset.footprint().span().end - 1;
      EXPECT_EQ(device().download_vector(last, 2), (std::vector<uint8_t>{7, 0}));
    }
  }
}

TEST(MemsetRules, TakingTheNearestValuesEndsInAValidMemset) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    Memset memset = random_memset(random);
    const std::array extremes{INT64_MIN, int64_t{-1}, int64_t{3}, int64_t{1} << 40, INT64_MAX};
    field_of(memset, static_cast<MemsetField>(random() % 7)) = extremes.at(random() % 5);
    for (int fixes = 0; const auto violation = violation_of(memset, size_bytes); ++fixes) {
      ASSERT_LT(fixes, 10) << text_of(memset);
      field_of(memset, violation->field) = violation->nearest.value();
    }
    ASSERT_TRUE(memset.footprint().size_bytes() == 0 ||
                memset.footprint().span().end <= size_bytes);
  }
}

TEST(MemsetRules, ARefusalGivesTheRuleAndTheNearestValue) {
  const Memset memset{.element_bytes = 4, .width = 16, .height = 5, .pitch_bytes = 64};
  EXPECT_EQ(violation_of(memset, size_bytes)->message(0),
            "overrun: 5 rows of 64 bytes from byte 0 end at byte 320, which is 64 past the "
            "allocation's 256 bytes; the nearest valid --height is 4");
  const Memset backwards{.element_bytes = 4, .width = 2, .height = 2, .pitch_bytes = -8};
  EXPECT_EQ(violation_of(backwards, size_bytes)->message(0),
            "the pitch cannot be negative, and is -8; the nearest valid --pitch is 8");
}

TEST(MemsetValues, TypedValuesBecomeTheirBits) {
  EXPECT_EQ(parse_memset_value("-1.5f", 4, Scalar::i32), 0xBFC00000);
  EXPECT_EQ(parse_memset_value("-1.234", 4, Scalar::f32), 0xBF9DF3B6);
  EXPECT_EQ(parse_memset_value("1.0", 2, Scalar::bf16), 0x3F80U);
  EXPECT_EQ(parse_memset_value("1h", 4, Scalar::f32), 0x3C003C00U);
  EXPECT_EQ(parse_memset_value("inf", 2, Scalar::f16), 0x7C00U);
  EXPECT_EQ(parse_memset_value("0.0f", 1, Scalar::f32), 0U);
  EXPECT_EQ(parse_memset_value("-2", 2, Scalar::i16), 0xFFFEU);
  EXPECT_EQ(parse_memset_value("0x1f", 4, Scalar::f32), 0x1FU);
}

TEST(MemsetValues, AValueThatNoPatternMakesIsRefusedWithTheWayToGetIt) {
  EXPECT_TRUE(refuses([] { parse_memset_value("-10000.0f", 1, Scalar::f32); },
                      {"0xC61C4000", "element size 4"}));
  EXPECT_TRUE(
      refuses([] { parse_memset_value("1.0", 4, Scalar::f64); }, {"0x3FF00000 at offset 4"}));
  EXPECT_TRUE(refuses([] { parse_memset_value("0x100000000", 4, Scalar::u64); }, {"32 bits"}));
}

TEST(MemsetValues, OneLineLeadsFromArgumentToValue) {
  EXPECT_EQ(explain_value({.value = 1}, Scalar::i32), "0x01 → 01 01 01 01 → 16843009 as int");
  Memset high_words{
      .value = 0x3FF00000, .element_bytes = 4, .width = 1, .height = 4, .pitch_bytes = 8};
  EXPECT_EQ(explain_value(high_words, Scalar::f64),
            "0x3FF00000 → 00 00 f0 3f → 4 of the double's 8 bytes");
}

}  // namespace
}  // namespace gridscope
