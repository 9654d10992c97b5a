// The first half of a fetch, as the hardware does it: from coordinates to texels and their weights.
#pragma once

#include <cfloat>
#include <cmath>

#include "gpu/texture/description.hpp"

namespace gridscope {

// Positions, levels and weights are all counted in 256ths.
inline constexpr int fixed_one = 256;
inline constexpr int64_t border_index = -1;

// Larger floats are even integers and lie beyond every texture, so they all behave as this does.
inline constexpr double largest_coordinate = 0x1p30;

GS_HD inline double finite_coordinate(double given) {
  if (std::isnan(given) || std::abs(given) < FLT_MIN) return 0;
  return std::clamp(given, -double{largest_coordinate}, double{largest_coordinate});
}

GS_HD inline int64_t address_texel(int64_t index, int64_t size, Address mode) {
  if (index >= 0 && index < size) return index;
  if (mode == Address::border) return border_index;
  if (mode == Address::clamp) return index < 0 ? 0 : size - 1;
  const int64_t period = mode == Address::mirror ? 2 * size : size;
  const int64_t folded = (index % period + period) % period;
  return folded < size ? folded : period - 1 - folded;
}

// How many fraction bits of a normalised coordinate survive. The level's size decides: its depth
// for every axis, its width and height for x and y only.
GS_HD inline int coordinate_bits(const Extent& size, int axis) {
  const int64_t side = axis < 2 ? std::max(size[0], size[1]) : 1;
  if (side > 65536 || size[2] > 16384) return 23;
  return side > 8192 || size[2] > 2300 ? 22 : 21;
}

struct AxisSteps {
  double scaled = 0;     // the coordinate in texels
  int64_t position = 0;  // in 256ths from the centre of texel 0; for point filtering, whole texels
  std::array<int64_t, 2> texels{};  // either side of the position, after addressing

  GS_HD int64_t first() const { return position >> 8; }  // before addressing
  GS_HD int fraction() const { return static_cast<int>(position & 255); }
};

// AxisSteps::position, before clamping.
GS_HD inline int64_t fixed_position(const Sampler& sampler, double scaled) {
  if (sampler.filter == Filter::point) return static_cast<int64_t>(std::floor(scaled)) * fixed_one;
  return static_cast<int64_t>(std::floor(scaled * fixed_one + 0.5)) - fixed_one / 2;
}

GS_HD inline AxisSteps step_axis(const Sampler& sampler, const Extent& size, int axis,
                                 float given) {
  AxisSteps steps{.scaled = finite_coordinate(given)};
  if (sampler.normalized_coords) {
    const auto unit = static_cast<double>(1 << coordinate_bits(size, axis));
    steps.scaled = std::floor(steps.scaled * unit) / unit * static_cast<double>(size[axis]);
  }
  steps.position = fixed_position(sampler, steps.scaled);
  const Address mode = sampler.address[axis];
  if (mode == Address::clamp) {
    steps.position = std::clamp<int64_t>(steps.position, 0, (size[axis] - 1) * fixed_one);
  }
  steps.texels = {address_texel(steps.first(), size[axis], mode),
                  address_texel(steps.first() + 1, size[axis], mode)};
  return steps;
}

GS_HD inline int biased_level(const Sampler& sampler, float given) {
  const double held = std::clamp(finite_coordinate(given), -64.0, 64.0);
  return static_cast<int>(held * fixed_one) + static_cast<int>(sampler.lod_bias * fixed_one);
}

GS_HD inline int held_level(const Sampler& sampler, int biased) {
  return std::clamp(biased, static_cast<int>(sampler.min_lod * fixed_one),
                    static_cast<int>(sampler.max_lod * fixed_one));
}

// The level to read, in 256ths: with point filtering between levels, a whole one.
GS_HD inline int choose_level(const Sampler& sampler, float given) {
  const int level = held_level(sampler, biased_level(sampler, given));
  return sampler.mip_filter == Filter::linear ? level : (level + 128) & ~255;
}

// Splits a weight in two whole parts, in the ratio (256 - fraction) : fraction. A tie goes to the
// side that `tie_side` names.
GS_HD inline std::array<int, 2> split_weight(int weight, int fraction, int tie_side) {
  const int upper = (weight * fraction + 127 + tie_side) >> 8;
  return {weight - upper, upper};
}

// The weights of the four texels of a quad, by x + 2·y. They add up to `weight` exactly.
GS_HD inline std::array<int, 4> quad_weights(int weight, int x_fraction, int y_fraction) {
  const auto columns = split_weight(weight, x_fraction, 1);
  const auto left = split_weight(columns[0], y_fraction, 0);
  const auto right = split_weight(columns[1], y_fraction, 1);
  return {left[0], right[0], left[1], right[1]};
}

// One level's part in a fetch.
struct LevelSteps {
  int level = 0;
  int weight = 0;  // 0 if the level is not read
  std::array<AxisSteps, 3> axes{};

  GS_HD int slice_weight(int slice) const {
    return split_weight(weight, axes[2].fraction(), 0)[slice];
  }
  // Corners are numbered x + 2·y + 4·z.
  GS_HD Extent texel_at(int corner) const {
    return {axes[0].texels[corner & 1], axes[1].texels[corner >> 1 & 1],
            axes[2].texels[corner >> 2]};
  }
};

// A 1D array is sampled as a 2D one of a single row, at y = 0: on that row's upper edge.
GS_HD inline LevelSteps step_level(const TextureDescription& texture, const SamplePoint& point,
                                   int level, int weight) {
  LevelSteps steps{.level = level, .weight = weight};
  const Extent size = texture.size_of_level(level);
  for (int axis = 0; axis < std::max(texture.rank, 2); ++axis) {
    const float given = axis < texture.rank ? static_cast<float>(point.at[axis]) : 0.0F;
    steps.axes[axis] = step_axis(texture.sampler, size, axis, given);
  }
  return steps;
}

// tex1Dfetch takes an int, and C++ drops the fraction on the way there.
GS_HD inline int linear_index(double given) { return static_cast<int>(finite_coordinate(given)); }

using FetchSteps = std::array<LevelSteps, 2>;  // the finer level, then the coarser

// `texture` has the effective sampler.
GS_HD inline FetchSteps step_fetch(const TextureDescription& texture, const SamplePoint& point) {
  FetchSteps steps{};
  if (texture.resource == Resource::linear) {
    const int64_t index = linear_index(point.at[0]);
    const int64_t texel = address_texel(index, texture.size[0], Address::border);
    steps[0].weight = fixed_one;
    steps[0].axes[0] = {point.at[0], index * fixed_one, {texel, texel}};
    return steps;
  }
  const int level = choose_level(texture.sampler, static_cast<float>(point.lod));
  const int coarser_weight = level & 255;
  steps[0] = step_level(texture, point, level >> 8, fixed_one - coarser_weight);
  if (coarser_weight != 0) steps[1] = step_level(texture, point, (level >> 8) + 1, coarser_weight);
  return steps;
}

}  // namespace gridscope
