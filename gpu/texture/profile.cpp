#include "gpu/texture/profile.hpp"

namespace gridscope {

bool has_axis(const TextureDescription& texture, ProfileAxis axis) {
  return axis == ProfileAxis::lod ? texture.levels > 1 : static_cast<int>(axis) < texture.rank;
}

Profile profile_through(const BoundTexture& texture, const SamplePoint& point, ProfileAxis axis,
                        double span, int lane, int count) {
  const TextureDescription& effective = texture.unit().source.texture;
  Profile profile{.axis = has_axis(effective, axis) ? axis : ProfileAxis::x};
  const bool along_levels = profile.axis == ProfileAxis::lod;
  const auto number = static_cast<std::size_t>(profile.axis);
  if (!along_levels && effective.sampler.normalized_coords) {
    span /= static_cast<double>(effective.size[number]);
  }
  profile.middle = finite_coordinate(along_levels ? point.lod : point.at[number]);

  std::vector<SamplePoint> points(count, point);
  for (int i = 0; i < count; ++i) {
    profile.at.push_back(profile.middle + span * (static_cast<double>(i) / (count - 1) - 0.5));
    (along_levels ? points[i].lod : points[i].at[number]) = profile.at[i];
  }
  for (const Sample& sample : texture.sample(points)) {
    profile.value.push_back(texture.unit().value_of(sample.value[lane]));
    profile.ideal.push_back(sample.ideal[lane]);
    const double error = std::abs(profile.value.back() - profile.ideal.back());
    if (std::isfinite(error)) profile.largest_error = std::max(profile.largest_error, error);
  }
  return profile;
}

}  // namespace gridscope
