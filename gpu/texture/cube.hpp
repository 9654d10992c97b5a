// The geometry of a cube map: which face a direction meets and where, and what lies past an edge.
//
// Faces are in CUDA's order, +x, -x, +y, -y, +z, -z. On each, s runs to the right and t downwards.
#pragma once

#include <cfloat>
#include <cmath>

#include "gpu/texture/description.hpp"
#include "gpu/texture/reciprocal.hpp"

namespace gridscope {

// Of the face that an image is, in any layer.
inline const char* face_name(int64_t image) {
  return std::array{"+x", "-x", "+y", "-y", "+z", "-z"}.at(image % cube_faces);
}

// A direction in the terms of one face. It meets the face at s / major and t / major.
template <class T>
struct OnFace {
  int face = 0;
  T s{};
  T t{};
  T major{};
};

template <class T>
GS_HD OnFace<T> seen_from(int face, const std::array<T, 3>& direction) {
  const auto [x, y, z] = direction;
  const T sign = face % 2 == 0 ? 1 : -1;
  if (face < 2) return {face, -sign * z, -y, sign * x};
  return face < 4 ? OnFace<T>{face, x, sign * z, sign * y}
                  : OnFace<T>{face, sign * x, -y, sign * z};
}

template <class T>
GS_HD std::array<T, 3> direction_of(int face, T s, T t, T major) {
  const T sign = face % 2 == 0 ? 1 : -1;
  if (face < 2) return {sign * major, -t, -sign * s};
  return face < 4 ? std::array{s, sign * major, sign * t} : std::array{sign * s, -t, sign * major};
}

// The longest coordinate picks the face. In a tie z wins, and then y; NaN loses to any number.
template <class T>
GS_HD OnFace<T> on_face(const std::array<T, 3>& direction) {
  const auto length = [&](int axis) {
    return std::isnan(direction[axis]) ? -1 : std::abs(direction[axis]);
  };
  int axis = 0;
  for (int next = 1; next < 3; ++next) {
    if (length(next) >= length(axis)) axis = next;
  }
  return seen_from(2 * axis + (direction[axis] < 0 ? 1 : 0), direction);
}

struct FacePoint {
  int face = 0;
  double u = 0;  // from 0 to 1 across the face
  double v = 0;
};

// A direction that meets no face, such as zero, counts as the middle of one.
GS_HD inline FacePoint ideal_face_point(const Coordinates& direction) {
  const auto [face, s, t, major] = on_face(direction);
  const double u = (s / major + 1) / 2;
  const double v = (t / major + 1) / 2;
  return {face, std::isfinite(u) ? u : 0.5, std::isfinite(v) ? v : 0.5};
}

// The place on the cube that the unit makes of a direction.
//
// The compiler first multiplies the direction by the card's reciprocal of its longest coordinate,
// which is not always the nearest float. The unit picks the face, and does not divide again. So s
// and t may be a step past ±1, or not finite.
GS_HD_CALLED inline OnFace<double> hardware_on_face(const Coordinates& direction) {
  float longest = NAN;
  for (const double coordinate : direction) {
    longest = std::fmax(longest, std::abs(static_cast<float>(coordinate)));
  }
  const float factor = hardware_reciprocal(longest);
  Coordinates scaled{};
  for (int axis = 0; axis < 3; ++axis) {
    const float product = static_cast<float>(direction[axis]) * factor;
    scaled[axis] = std::abs(product) < FLT_MIN ? 0 : product;
  }
  const OnFace<double> met = on_face(scaled);
  return {met.face, met.s, met.t, 1};
}

// Rounding down first keeps the sum exact. The unit goes on to drop more bits than this.
GS_HD inline FacePoint hardware_face_point(const Coordinates& direction) {
  const auto [face, s, t, major] = hardware_on_face(direction);
  const auto held = [](double x) { return std::isnan(x) ? 0 : std::clamp(x, -1.0, 1.0); };
  const auto across = [](double x) { return (std::floor(x * 0x1p30) * 0x1p-30 + 1) / 2; };
  return {face, across(held(s)), across(held(t))};
}

GS_HD inline bool is_off_face(int64_t index, int64_t side) { return index < 0 || index >= side; }

// The texel that adjoins a face at this place, which lies at most one step past one of its edges.
GS_HD_CALLED inline Extent across_seam(const Extent& place, int64_t side) {
  // In half texels from the cube's centre, the step past the edge makes that coordinate longest.
  const auto face = static_cast<int>(place[2] % cube_faces);
  const OnFace<int64_t> next =
      on_face(direction_of(face, 2 * place[0] + 1 - side, 2 * place[1] + 1 - side, side));
  const auto index = [&](int64_t halves) { return std::min((halves + side) / 2, side - 1); };
  return {index(next.s), index(next.t), place[2] - face + next.face};
}

}  // namespace gridscope
