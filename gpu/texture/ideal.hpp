// What a fetch would return if nothing were rounded: the textbook formula, in double precision.
#pragma once

#include "gpu/texture/addressing.hpp"
#include "gpu/texture/texel.hpp"

namespace gridscope {

using IdealValue = std::array<double, 4>;

struct IdealAxis {
  int64_t first = 0;  // the lower texel, before addressing
  double fraction = 0;
};

GS_HD inline IdealAxis ideal_axis(const TextureDescription& texture, int64_t size, double given) {
  if (texture.resource == Resource::linear) return {linear_index(given), 0};
  const Sampler& sampler = texture.sampler;
  const double scaled = finite_coordinate(given) * (sampler.normalized_coords ? size : 1);
  if (sampler.filter == Filter::point) return {static_cast<int64_t>(std::floor(scaled)), 0};
  const double first = std::floor(scaled - 0.5);
  return {static_cast<int64_t>(first), scaled - 0.5 - first};
}

GS_HD inline double ideal_level(const Sampler& sampler, double given) {
  const double level = std::clamp<double>(finite_coordinate(given) + sampler.lod_bias,
                                          sampler.min_lod, sampler.max_lod);
  return sampler.mip_filter == Filter::linear ? level : std::floor(level + 0.5);
}

GS_HD inline double ideal_lane(const TextureDescription& texture, uint32_t bits) {
  const Scalar scalar = texture.format.scalar;
  const double value = bits_to_double(scalar, bits);
  if (texture.sampler.read == ReadMode::element) return value;
  return std::max(value / ((1 << magnitude_bits(scalar)) - 1), -1.0);
}

GS_HD inline void add_ideal_level(const TexelSource& source, const SamplePoint& point, int level,
                                  double level_weight, IdealValue& sum) {
  const TextureDescription& texture = source.texture;
  const Extent size = texture.size_of_level(level);
  std::array<IdealAxis, 3> axes{};
  for (int axis = 0; axis < texture.rank; ++axis) {
    axes[axis] = ideal_axis(texture, size[axis], point.at[axis]);
  }
  for (int corner = 0; corner < 1 << texture.rank; ++corner) {
    double weight = level_weight;
    Extent index{};
    for (int axis = 0; axis < texture.rank; ++axis) {
      const int side = corner >> axis & 1;
      weight *= side == 1 ? axes[axis].fraction : 1 - axes[axis].fraction;
      index[axis] =
          address_texel(axes[axis].first + side, size[axis], texture.sampler.address[axis]);
    }
    if (weight == 0) continue;
    const TexelBits texel = source.read(level, index);
    for (int lane = 0; lane < texture.format.lanes; ++lane) {
      sum[lane] += weight * ideal_lane(texture, texel[lane]);
    }
  }
}

GS_HD inline IdealValue ideal_fetch(const TexelSource& source, const SamplePoint& point) {
  const double level = ideal_level(source.texture.sampler, point.lod);
  const int finer = static_cast<int>(level);
  IdealValue sum{};
  add_ideal_level(source, point, finer, 1 - (level - finer), sum);
  if (level > finer) add_ideal_level(source, point, finer + 1, level - finer, sum);
  return sum;
}

}  // namespace gridscope
