// Holds the model to real cards for each kind of texture and fetch beyond the plain ones.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <random>

#include "gpu/core/text.hpp"
#include "gpu/texture/cuda_source.hpp"
#include "tests/gpu/texture/texture_case.hpp"
#include "tests/support/each_device.hpp"

namespace gridscope {
namespace {

TextureDescription description_of_kind(const nlohmann::json& record) {
  const std::string kind = record["kind"];
  const bool is_cube = kind.starts_with("cubemap");
  const bool is_layered = kind.find("layered") != std::string::npos;
  const Index shape = record["shape"];
  TextureDescription texture{
      .resource = kind == "gradient" ? Resource::mipmapped : Resource::array,
      .format = {record["type"] == "float4" ? Scalar::f32 : Scalar::u8, 4},
      .shape = is_cube ? TextureShape::cube : shape_of_rank(kind == "layered1d" ? 1 : 2),
      .levels = static_cast<int>(record["levels"].size()),
      .layers = is_layered ? static_cast<int>(shape[0]) : 0};
  std::copy_n(shape.rbegin(), texture.rank(), texture.size.begin());
  const auto filter = parse_enum<Filter>(record["filter"].get<std::string>(), "filter");
  texture.sampler = {.filter = filter,
                     .normalized_coords = record["normalized_coords"],
                     .read = parse_enum<ReadMode>(record["read"].get<std::string>(), "read"),
                     .mip_filter = filter,
                     .trilinear_optimization = false,
                     .srgb = kind == "srgb",
                     .seamless = record["seamless"]};
  texture.sampler.address.fill(
      parse_enum<Address>(record["address"].get<std::string>(), "address"));
  return texture;
}

TextureCase case_of_kind(const nlohmann::json& record) {
  TextureCase made{description_of_kind(record)};
  const Scalar scalar = made.description.format.scalar;
  for (const nlohmann::json& level : record["levels"]) {
    for (const nlohmann::json& lane : level) {
      made.bytes.resize(made.bytes.size() + size_of(scalar));
      Number::parse(scalar, lane.dump()).store(&*(made.bytes.end() - size_of(scalar)));
    }
  }
  for (const nlohmann::json& sample : record["samples"]) {
    SamplePoint& point = made.points.emplace_back();
    std::ranges::copy(sample["at"].get<std::vector<float>>(), point.at.begin());
    std::ranges::copy(sample.value("ddx", std::vector<float>()), point.ddx.begin());
    std::ranges::copy(sample.value("ddy", std::vector<float>()), point.ddy.begin());
    point.layer = sample.value("layer", 0);
    point.lane = sample.value("lane", 0);
    if (sample.contains("ddx")) point.kind = FetchKind::gradient;
    if (sample.contains("lane")) point.kind = FetchKind::gather;
  }
  return made;
}

std::string describe_fetch(const TextureCase& texture, std::size_t number) {
  return fmt::format("{} of {}\n{}", call_text(texture.description, texture.points[number]),
                     size_text(texture.description),
                     description_source(texture.description, CudaApi::runtime));
}

using RecordedKinds = OnEachDevice;
RUN_ON_EACH_DEVICE(RecordedKinds);

TEST_P(RecordedKinds, EverySampleOfTheH200ComesOutBitForBit) {
  int samples = 0;
  for (const auto& record :
       nlohmann::json::parse(std::ifstream(fixture_path("h200_texture_kinds.json")))) {
    const TextureCase texture = case_of_kind(record);
    const std::vector<Sample> results = texture.sample(device());
    for (std::size_t i = 0; i < results.size(); ++i, ++samples) {
      const std::array<float, 4> recorded = record["samples"][i]["value"];
      ASSERT_EQ(results[i].model, std::bit_cast<FetchWords>(recorded))
          << describe_fetch(texture, i);
    }
  }
  EXPECT_EQ(samples, 3840);
}

// For each kind and each of these seeds, the file has a digest of what an H200 returned.
constexpr int digested_cases = 300;
constexpr int digested_points = 120;

uint32_t digest_of(const TextureCase& texture, const std::vector<Sample>& samples,
                   FetchWords Sample::* words) {
  uint64_t digest = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (int lane = 0; lane < texture.description.result_count(texture.points[i].kind); ++lane) {
      digest = (digest ^ digest >> 29 ^ (samples[i].*words)[lane]) * 0x9E3779B97F4A7C15 + 1;
    }
  }
  return static_cast<uint32_t>(digest >> 32);
}

std::vector<CaseKind> exact_kinds() {
  std::vector<CaseKind> kinds(case_kinds);
  for (int kind = 0; kind < case_kinds; ++kind) kinds[kind] = static_cast<CaseKind>(kind);
  std::erase(kinds, CaseKind::anisotropic);
  return kinds;
}

TEST_P(RecordedKinds, RandomCasesOfTheH200ComeOutBitForBit) {
  std::ifstream file(fixture_path("h200_texture_kinds.bin"), std::ios::binary);
  for (const CaseKind kind : exact_kinds()) {
    for (int seed = 0; seed < digested_cases; ++seed) {
      uint32_t recorded = 0;
      ASSERT_TRUE(file.read(reinterpret_cast<char*>(&recorded), sizeof recorded));
      const TextureCase texture = TextureCase::random_of(kind, seed, digested_points);
      ASSERT_EQ(digest_of(texture, texture.sample(device()), &Sample::model), recorded)
          << name_of(kind) << ", seed " << seed << ", such as " << describe_fetch(texture, 0);
    }
  }
  EXPECT_EQ(file.peek(), EOF);
}

// A layered array of 25,804 texels and a mipmapped one of 22,091 in one level, on an H200.
TEST_P(RecordedKinds, LongArraysKeepAnotherBitOfTheCoordinate) {
  for (const auto& [seed, x, recorded] : {std::tuple{12228158881912, 0.9670826F, 0x3f4ea19dU},
                                          std::tuple{164536355127395, 0.8202902F, 0x3fac1500U}}) {
    TextureCase texture = TextureCase::random_of(CaseKind::long_gradient, seed, 250);
    const float wanted = x;
    std::erase_if(texture.points, [&](const SamplePoint& point) {
      return static_cast<float>(point.at[0]) != wanted;
    });
    EXPECT_EQ(texture.sample(device()).at(0).model[0], recorded) << seed;
  }
}

// On an H200: a neighbour whose s is one step past 1, and a subnormal direction whose s and t are
// NaN.
TEST_P(RecordedKinds, ACubesGradientsComeFromPlacesThatAreNotYetHeldToTheFace) {
  for (const auto& [seed, point, recorded] : {std::tuple{93403439104114, 106, 0xbe36e96eU},
                                              std::tuple{166727118749796, 147, 0x3ccde70bU}}) {
    const TextureCase texture = TextureCase::random_of(CaseKind::cube_gradient, seed, 250);
    EXPECT_EQ(texture.sample(device()).at(point).model[0], recorded) << seed;
  }
}

// Such a block is too rare for those cases to hold one.
TEST(SignedBlocks, TakeAnEndOfMinus128AsMinus127BeforeTheyCompareTheEnds) {
  constexpr uint32_t last_index = 7 << 16;
  EXPECT_EQ(decode_block(Compression::bc4s, {last_index | 0x8081}, 0)[0], 32767);
  EXPECT_EQ(decode_block(Compression::bc4s, {last_index | 0x8181}, 0)[0], 32767);
}

class LiveKinds : public OnEachDevice {
 protected:
  struct Agreement {
    int64_t samples = 0;
    int64_t misses = 0;
    std::vector<double> errors;  // of normalised and linearly filtered textures, in the first lane
  };

  Agreement compare_fresh(CaseKind kind, int textures, int most_shown) {
    const uint64_t first_seed = uint64_t{std::random_device{}()} << 16;
    Agreement found;
    for (uint64_t seed = first_seed; seed < first_seed + textures; ++seed) {
      const TextureCase texture = TextureCase::random_of(kind, seed, 250);
      const TextureDescription& description = texture.description;
      const std::vector<Sample> card = texture.sample(device());
      const std::vector<Sample> model = texture.sample(*cpu_);
      for (std::size_t i = 0; i < card.size(); ++i, ++found.samples) {
        const int bytes = 4 * description.result_count(texture.points[i].kind);
        if (description.normalises() && description.sampler.filter == Filter::linear) {
          found.errors.push_back(std::abs(std::bit_cast<float>(card[i].value[0]) -
                                          std::bit_cast<float>(model[i].value[0])));
        }
        const bool ends_agree = kind == CaseKind::anisotropic || card[i].model == model[i].value;
        if (ends_agree && std::memcmp(&card[i].value, &model[i].value, bytes) == 0) continue;
        if (found.misses++ >= most_shown) continue;
        fmt::print("seed {}: card {::#x}, model {::#x}, on the card {::#x}: {}\n", seed,
                   card[i].value, model[i].value, card[i].model, describe_fetch(texture, i));
      }
    }
    fmt::print("{:16} {} of {} samples differ\n", name_of(kind), found.misses, found.samples);
    return found;
  }

 private:
  std::unique_ptr<Device> cpu_ = open_device(DeviceChoice::cpu);
};
RUN_ON_CUDA(LiveKinds);

TEST_P(LiveKinds, AgreeWithTheModelOnAMillionFreshSamples) {
  for (const CaseKind kind : exact_kinds()) {
    EXPECT_EQ(compare_fresh(kind, 300, 4).misses, 0) << name_of(kind);
  }
}

// The texels are noise over the whole range, which is the hardest case for a probe out of place.
TEST_P(LiveKinds, AnisotropicFetchesComeClose) {
  std::vector<double> errors = compare_fresh(CaseKind::anisotropic, 300, 0).errors;
  std::ranges::sort(errors);
  const double median = errors.at(errors.size() / 2);
  fmt::print("errors: median {:.2g}, 95% within {:.2g}, worst {:.2g}\n", median,
             errors[errors.size() * 95 / 100], errors.back());
  EXPECT_LT(median, 0.01);
}

// Not a check but the fixture's maker: run it with --gtest_also_run_disabled_tests.
TEST_P(LiveKinds, DISABLED_RecordsTheFixtureInTheCurrentFolder) {
  std::ofstream file("h200_texture_kinds.bin", std::ios::binary);
  for (const CaseKind kind : exact_kinds()) {
    for (int seed = 0; seed < digested_cases; ++seed) {
      const TextureCase texture = TextureCase::random_of(kind, seed, digested_points);
      const uint32_t digest = digest_of(texture, texture.sample(device()), &Sample::value);
      file.write(reinterpret_cast<const char*>(&digest), sizeof digest);
    }
  }
  EXPECT_TRUE(file.flush());
}

TEST(Reciprocal, IsWithinOneStepOfTheNearestFloatAndOftenOffIt) {
  int64_t above = 0;
  int64_t below = 0;
  for (uint32_t bits = 0x3F800000; bits < 0x40000000; ++bits) {
    const auto value = std::bit_cast<float>(bits);
    const int off = std::bit_cast<int>(hardware_reciprocal(value)) - std::bit_cast<int>(1 / value);
    ASSERT_LE(std::abs(off), 1) << value;
    above += off > 0 ? 1 : 0;
    below += off < 0 ? 1 : 0;
  }
  EXPECT_EQ(above, 733799) << "as counted on an H200";
  EXPECT_EQ(below, 374723);
}

}  // namespace
}  // namespace gridscope
