// How a texture is read: the fields of cudaTextureDesc, with the same meanings and enum values.
#pragma once

#include <array>
#include <cstdint>

namespace gridscope {

enum class Filter : uint8_t { point, linear };
constexpr auto names_of(Filter) { return std::array{"point", "linear"}; }

enum class Address : uint8_t { wrap, clamp, mirror, border };
constexpr auto names_of(Address) { return std::array{"wrap", "clamp", "mirror", "border"}; }

enum class ReadMode : uint8_t { element, normalized };
constexpr auto names_of(ReadMode) { return std::array{"element", "normalized"}; }

// The driver holds the level's bias and clamps within this.
inline constexpr float lod_limit = 15;

struct Sampler {
  Filter filter = Filter::point;
  std::array<Address, 3> address{Address::clamp, Address::clamp, Address::clamp};  // x first
  // Where integers are read as integers, the hardware takes these floats' bits, not their values.
  std::array<float, 4> border{};
  bool normalized_coords = false;
  ReadMode read = ReadMode::element;
  Filter mip_filter = Filter::point;
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = lod_limit;
  bool trilinear_optimization = true;

  bool operator==(const Sampler&) const = default;
};

// The arguments of one fetch, as typed. The hardware gets them as floats, or as an int where it
// indexes linear memory.
struct SamplePoint {
  std::array<double, 3> at{};  // x first
  double lod = 0;

  bool operator==(const SamplePoint&) const = default;
};

// The four 32-bit registers of a fetch: floats, or integers. Lanes that the format lacks are 0.
using FetchWords = std::array<uint32_t, 4>;

}  // namespace gridscope
