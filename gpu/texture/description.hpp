// Everything that CUDA is told about a texture, and the rules by which it accepts or refuses it.
#pragma once

#include <optional>
#include <string>

#include "gpu/core/type.hpp"
#include "gpu/device/device.hpp"
#include "gpu/texture/sampler.hpp"

namespace gridscope {

enum class Resource : uint8_t { linear, pitch2d, array, mipmapped };
constexpr auto names_of(Resource) { return std::array{"linear", "pitch2d", "array", "mipmapped"}; }

// What the texture unit decodes: 1, 2 or 4 lanes of half, float or an integer of up to 32 bits.
struct TexelFormat {
  Scalar scalar = Scalar::f32;
  int lanes = 1;

  // None for a type that the hardware lacks.
  static std::optional<TexelFormat> of(const Type& type);
  GS_HD int size_bytes() const { return size_of(scalar) * lanes; }
  Type type() const { return Type::vector(scalar, lanes); }
  bool operator==(const TexelFormat&) const = default;
};

using Extent = std::array<int64_t, 3>;  // x first; 1 on the axes past the rank

// Plain data, so kernels take it by value.
struct TextureDescription {
  Resource resource = Resource::array;
  TexelFormat format;
  int rank = 1;
  Extent size{1, 1, 1};
  int levels = 1;
  int64_t offset_bytes = 0;  // of the first texel, in its allocation
  int64_t pitch_bytes = 0;   // for pitch2d only
  Sampler sampler;

  GS_HD Extent size_of_level(int level) const {
    Extent halved{};
    for (int axis = 0; axis < 3; ++axis) halved[axis] = std::max<int64_t>(size[axis] >> level, 1);
    return halved;
  }

  GS_HD int64_t texels_in_level(int level) const {
    const Extent extent = size_of_level(level);
    return extent[0] * extent[1] * extent[2];
  }

  // A CUDA array's texels are also kept in plain memory: dense, and one level after another.
  GS_HD int64_t offset_of_level(int level) const {
    int64_t texels = 0;
    for (int finer = 0; finer < level; ++finer) texels += texels_in_level(finer);
    return offset_bytes + texels * format.size_bytes();
  }

  GS_HD int64_t row_pitch_bytes(int level) const {
    if (resource == Resource::pitch2d) return pitch_bytes;
    return size_of_level(level)[0] * format.size_bytes();
  }

  GS_HD int64_t offset_of_texel(int level, const Extent& index) const {
    const int64_t row = index[2] * size_of_level(level)[1] + index[1];
    return offset_of_level(level) + row * row_pitch_bytes(level) + index[0] * format.size_bytes();
  }

  GS_HD bool copies() const { return resource >= Resource::array; }
  GS_HD bool returns_floats() const {
    return is_float(format.scalar) || sampler.read == ReadMode::normalized;
  }
  GS_HD Scalar result_scalar() const {
    if (returns_floats()) return Scalar::f32;
    return is_signed_integer(format.scalar) ? Scalar::i32 : Scalar::u32;
  }

  ByteRange span() const;  // the bytes of the allocation that it reads
  Layout layout_of_level(int level) const;
  std::vector<Number> decode(const FetchWords& words) const;
  bool operator==(const TextureDescription&) const = default;
};

std::string format_extent(const Extent& size, int rank);  // "512 × 256"
int full_level_count(const Extent& size);                 // down to a single texel
int64_t most_linear_texels(const TexelFormat& format, const DeviceLimits& limits);

// Refuses what CUDA refuses, with the numbers and the nearest valid value. Also refuses what CUDA
// takes but cannot honour: no texels at all, and more levels than the size has.
void check_description(const TextureDescription& description, const DeviceLimits& limits);

}  // namespace gridscope
