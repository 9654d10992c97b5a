// Fetches along a line through a point: the staircase that the hardware makes of a straight line.
#pragma once

#include "gpu/texture/texture.hpp"

namespace gridscope {

enum class ProfileAxis { x, y, z, lod };
constexpr auto names_of(ProfileAxis) { return std::array{"x", "y", "z", "lod"}; }

bool has_axis(const TextureDescription& texture, ProfileAxis axis);

struct Profile {
  ProfileAxis axis = ProfileAxis::x;
  double middle = 0;       // the point's own coordinate on the axis
  std::vector<double> at;  // as the fetches were given it
  std::vector<double> value;
  std::vector<double> ideal;
  double largest_error = 0;  // of those that are finite
};

// `span` is in texels of level 0, or in levels. An axis that the texture lacks becomes x.
Profile profile_through(const BoundTexture& texture, const SamplePoint& point, ProfileAxis axis,
                        double span, int lane, int count = 513);

}  // namespace gridscope
