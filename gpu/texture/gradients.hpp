// From the gradients of a fetch to its level.
//
// A pixel covers a parallelogram of the texture, with the sides ddx and ddy. The unit measures
// those two and the two diagonals, without a square root, and the level is the logarithm of the
// longest. The diagonals are scaled by about 1/√2, so that they count only where the patch is
// skewed.
#pragma once

#include "gpu/texture/cube.hpp"
#include "gpu/texture/short_float.hpp"

namespace gridscope {

// The texels in one unit of a coordinate. For a view this halves level 0's without rounding.
GS_HD inline double gradient_scale(const TextureDescription& texture, int axis) {
  if (!texture.sampler.normalized_coords) return 1;
  return static_cast<double>(texture.size[axis]) / (1 << texture.view.first_level);
}

// The gradients in texels of the texture's first level, without rounding. On a cube map they are
// those of the place on the face.
GS_HD inline Coordinates in_texels(const TextureDescription& texture, const SamplePoint& point,
                                   const Coordinates& gradient) {
  if (texture.takes_direction()) {
    const auto [face, s, t, major] = on_face(point.at);
    const OnFace<double> change = seen_from(face, gradient);
    const double scale = gradient_scale(texture, 0) / (2 * major * major);
    return {(change.s * major - s * change.major) * scale,
            (change.t * major - t * change.major) * scale};
  }
  Coordinates texels{};
  for (int axis = 0; axis < texture.rank(); ++axis) {
    texels[axis] = gradient[axis] * gradient_scale(texture, axis);
  }
  return texels;
}

// The textbook's level: the logarithm of the longer gradient.
GS_HD inline double ideal_gradient_level(const TextureDescription& texture,
                                         const SamplePoint& point) {
  const auto square = [&](const Coordinates& gradient) {
    const auto [x, y, z] = in_texels(texture, point, gradient);
    return x * x + y * y + z * z;
  };
  return std::log2(std::fmax(square(point.ddx), square(point.ddy))) / 2;
}

struct GradientSteps {
  Coordinates ddx{};  // in texels
  Coordinates ddy{};
  std::array<double, 4> lengths{};  // of ddx, of ddy, and of the two diagonals
  Coordinates long_axis{};          // the longest of those, with that length
  int level = 0;                    // in 256ths, before the bias
};

// The longest part, plus 11/32 of the next and 1/4 of the least; all of it times `scale`.
GS_HD_CALLED inline double rough_length(const Coordinates& vector, double scale) {
  using namespace short_float;
  const double x = std::abs(vector[0]);
  const double y = std::abs(vector[1]);
  const double z = std::abs(vector[2]);
  const double most = std::max(x, std::max(y, z));
  const double least = std::min(x, std::min(y, z));
  const double middle = std::max(std::min(x, y), std::min(std::max(x, y), z));
  return add(cut(multiply(most, scale)),
             add(multiply(middle, scale * 11 / 32), multiply(least, scale / 4)));
}

// NaN counts as 0, and infinity as something larger than any texture.
GS_HD_CALLED inline double hardware_texels(double change, double side) {
  const double held = std::isnan(change) ? 0 : std::clamp(change, -0x1p64, 0x1p64);
  return short_float::cut(short_float::multiply(held, side, 7));
}

// The instruction takes gradients of up to two axes. For a volume or a cube, the driver's routine
// has neighbouring threads fetch at `at + gradient`, and the unit takes the differences.
GS_HD inline Coordinates neighbour_of(const Coordinates& at, const Coordinates& gradient) {
  Coordinates neighbour{};
  for (int axis = 0; axis < 3; ++axis) {
    neighbour[axis] = static_cast<float>(at[axis]) + static_cast<float>(gradient[axis]);
  }
  return neighbour;
}

// NaN counts as 0, and the very largest floats as infinitely far from everything.
GS_HD inline double difference_of(double there, double here) {
  if (std::abs(there) >= 0x1p127 || std::abs(here) >= 0x1p127) return HUGE_VAL;
  const double larger = std::fmax(std::abs(there), std::abs(here));
  const auto aligned = [&](double x) {
    return std::isnan(x) ? 0 : short_float::cut(x, larger, 24);
  };
  return aligned(there) - aligned(here);
}

GS_HD inline Coordinates flat_gradient(const TextureDescription& texture, const SamplePoint& point,
                                       const Coordinates& gradient) {
  const Coordinates neighbour = neighbour_of(point.at, gradient);
  Coordinates texels{};
  for (int axis = 0; axis < texture.rank(); ++axis) {
    const double change = texture.rank() == 3
                              ? difference_of(neighbour[axis], static_cast<float>(point.at[axis]))
                              : static_cast<float>(gradient[axis]);
    texels[axis] = hardware_texels(change, gradient_scale(texture, axis));
  }
  return texels;
}

// A neighbour on the next face is measured around the edge, and one on the opposite face through
// the cube. Returns whether it is on the same face.
GS_HD_CALLED inline bool cube_gradient(const TextureDescription& texture, const SamplePoint& point,
                                       const Coordinates& gradient, Coordinates& texels) {
  const OnFace<double> from = hardware_on_face(point.at);
  const OnFace<double> to = hardware_on_face(neighbour_of(point.at, gradient));
  const int face = from.face;
  const int next = to.face;
  const Coordinates here = direction_of(face, from.s, from.t, 1.0);
  const Coordinates there = direction_of(next, to.s, to.t, 1.0);
  const double half_side = gradient_scale(texture, 0) / 2;
  Coordinates change{};
  for (int axis = 0; axis < 3; ++axis) {
    change[axis] = hardware_texels(difference_of(there[axis], here[axis]), half_side);
  }
  if (next / 2 != face / 2) {
    double& across = change[next / 2];
    across = std::copysign(short_float::add(std::abs(across), std::abs(change[face / 2])), across);
  }
  const OnFace<double> seen = seen_from(face, change);
  texels = {seen.s, seen.t, next / 2 == face / 2 ? seen.major : 0};
  return next == face;
}

// With anisotropy the level follows the footprint's width, which is its area over its length, as
// far as the ratio between the two allows. That ratio's logarithm has 4 fraction bits.
GS_HD inline int anisotropic_level(const GradientSteps& steps, int max_anisotropy) {
  using namespace short_float;
  const auto product = [&](int a, int b) {
    return cut(multiply(steps.ddx[a], std::abs(steps.ddy[b]), 7)) *
           std::copysign(1.0, steps.ddy[b]);
  };
  const auto area = [&](int a, int b) { return add(product(a, b), -product(b, a), 1); };
  const int width =
      short_float::log2(rough_length({area(0, 1), area(1, 2), area(2, 0)}, 1)) - steps.level;
  return std::max(width, steps.level - (short_float::log2(max_anisotropy) & ~15));
}

GS_HD_CALLED inline GradientSteps step_gradients(const TextureDescription& texture,
                                                 const SamplePoint& point) {
  GradientSteps steps;
  bool has_diagonals = true;
  if (texture.takes_direction()) {
    has_diagonals = cube_gradient(texture, point, point.ddx, steps.ddx);
    has_diagonals &= cube_gradient(texture, point, point.ddy, steps.ddy);
  } else {
    steps.ddx = flat_gradient(texture, point, point.ddx);
    steps.ddy = flat_gradient(texture, point, point.ddy);
  }
  double longest = 0;
  for (int i = 0; i < (has_diagonals ? 4 : 2); ++i) {
    Coordinates vector = i == 0 ? steps.ddx : steps.ddy;
    for (int axis = 0; axis < 3 && i >= 2; ++axis) {
      vector[axis] = short_float::add(steps.ddx[axis], i == 2 ? vector[axis] : -vector[axis], 1);
    }
    const double scale = i < 2 ? 1 : 11.0 / 16;
    steps.lengths[i] = rough_length(vector, scale);
    if (steps.lengths[i] <= longest) continue;
    longest = steps.lengths[i];
    steps.long_axis = {vector[0] * scale, vector[1] * scale, vector[2] * scale};
  }
  steps.level = short_float::log2(longest);
  if (texture.sampler.max_anisotropy > 1) {
    steps.level = anisotropic_level(steps, texture.sampler.max_anisotropy);
  }
  return steps;
}

}  // namespace gridscope
