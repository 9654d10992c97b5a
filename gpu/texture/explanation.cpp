#include "gpu/texture/explanation.hpp"

#include "gpu/core/error.hpp"
#include "gpu/device/for_each.hpp"

namespace gridscope {
namespace {

double ideal_weight_of(const Explanation& fetch, const Tap& tap) {
  const TextureDescription& texture = fetch.texture;
  const double level = ideal_level(texture.sampler, fetch.point.lod);
  double weight = std::max(0.0, 1 - std::abs(level - tap.level));
  const Extent size = texture.size_of_level(tap.level);
  for (int axis = 0; axis < texture.rank; ++axis) {
    const IdealAxis ideal = ideal_axis(texture, size[axis], fetch.point.at[axis]);
    double position = static_cast<double>(ideal.first) + ideal.fraction;
    if (texture.sampler.address[axis] == Address::clamp) {
      position = std::clamp(position, 0.0, static_cast<double>(size[axis] - 1));
    }
    weight *= std::max(0.0, 1 - std::abs(position - static_cast<double>(tap.place[axis])));
  }
  return weight;
}

Tap tap_at(const LevelSteps& level, int corner) {
  Tap tap{.level = level.level, .texel = level.texel_at(corner)};
  for (int axis = 0; axis < 3; ++axis) {
    tap.place[axis] = level.axes[axis].first() + (corner >> axis & 1);
  }
  tap.is_border = std::ranges::count(tap.texel, border_index) > 0;
  tap.weight = quad_weights(level.slice_weight(corner >> 2), level.axes[0].fraction(),
                            level.axes[1].fraction())[corner & 3];
  return tap;
}

// The hardware blends two rows of a 1D array. They are the same row, unless one is the border.
std::vector<Tap> taps_in_row(const LevelSteps& level) {
  std::vector<Tap> taps;
  Tap border{.level = level.level, .is_border = true};
  for (int side = 0; side < 2; ++side) {
    const Tap above = tap_at(level, side);
    Tap& tap = taps.emplace_back(tap_at(level, side + 2));
    tap.place[1] = 0;
    (above.texel[1] == border_index ? border : tap).weight += above.weight;
  }
  if (border.weight > 0) {
    border.place = border.texel = {level.axes[0].first(), border_index, 0};
    taps.push_back(border);
  }
  return taps;
}

std::vector<Tap> taps_in(const TextureDescription& texture, const LevelSteps& level) {
  if (texture.sampler.filter == Filter::point) return {tap_at(level, 0)};
  if (texture.rank == 1) return taps_in_row(level);
  std::vector<Tap> taps(1 << texture.rank);
  for (int corner = 0; corner < std::ssize(taps); ++corner) taps[corner] = tap_at(level, corner);
  return taps;
}

// One launch and one read-back, since this runs in every frame of a drag.
void read_from_device(const BoundTexture& texture, Explanation& fetch) {
  Device& device = texture.device();
  InspectKernel kernel{.unit = texture.unit(),
                       .point = fetch.point,
                       .result = reinterpret_cast<Inspection*>(device.scratch(sizeof(Inspection)))};
  for (const Tap& tap : fetch.taps) kernel.taps.at(kernel.tap_count++) = {tap.level, tap.texel};
  for_each(device, kernel.tap_count + 1, kernel);
  const Inspection found = device.download_vector(kernel.result, 1)[0];
  fetch.sample = found.sample;
  for (int i = 0; i < kernel.tap_count; ++i) fetch.taps[i].bits = found.texels[i];
}

bool lies_on_corner(const Explanation& fetch) {
  const auto axes = std::span(fetch.steps[0].axes).first(fetch.texture.rank);
  return std::ranges::all_of(axes, [](const AxisSteps& axis) {
    return axis.scaled == std::floor(axis.scaled) && axis.fraction() == fixed_one / 2;
  });
}

std::vector<std::string> notes_on(const Explanation& fetch) {
  const TextureDescription& texture = fetch.texture;
  std::vector<std::string> notes;
  const auto given = std::span(fetch.point.at).first(texture.rank);
  if (std::ranges::any_of(given, [](double x) { return std::isnan(x); })) {
    notes.emplace_back("A NaN coordinate counts as 0.");
  } else if (lies_on_corner(fetch)) {
    notes.emplace_back(
        "Texel centres lie at i + 0.5, so a whole-numbered position is halfway between texels. Add "
        "half a texel to read one alone.");
  }
  if (texture.resource == Resource::linear && fetch.taps[0].is_border) {
    notes.push_back(fmt::format(
        "The index is outside 0 to {}, where a linear resource gives 0: sizeInBytes is {}, and a "
        "texel has {} bytes.",
        texture.size[0] - 1, texture.span().size(), texture.format.size_bytes()));
  }
  if (texture.rank == 1 && fetch.steps[0].axes[1].texels[0] == border_index) {
    notes.emplace_back(
        "A 1D array is a single row, sampled at y = 0: on its edge. With y in border mode too, "
        "half the weight goes to the border. Use --address border,clamp.");
  }
  if (texture.levels == 1 && fetch.point.lod != 0) {
    notes.emplace_back("The texture has one level, so the level asked for makes no difference.");
  }
  if (fetch.sample.value != fetch.sample.model) {
    notes.emplace_back("This card and the model disagree here; the steps shown are the model's.");
  }
  return notes;
}

}  // namespace

std::vector<Number> Explanation::value_of(const Tap& tap) const {
  return texture.decode(unfiltered_words(texture, tap.bits));
}

Explanation explain(const BoundTexture& texture, const SamplePoint& point) {
  Explanation fetch{.texture = texture.unit().source.texture,
                    .point = point,
                    .from_hardware = texture.device().is_cuda()};
  fetch.steps = step_fetch(fetch.texture, point);
  for (const LevelSteps& level : fetch.steps) {
    if (level.weight == 0) continue;
    for (Tap tap : taps_in(fetch.texture, level)) {
      const bool is_second_row = fetch.texture.rank == 1 && tap.place[1] != 0;
      tap.ideal_weight = is_second_row ? 0 : ideal_weight_of(fetch, tap);
      fetch.taps.push_back(tap);
    }
  }
  read_from_device(texture, fetch);
  fetch.notes = notes_on(fetch);
  return fetch;
}

}  // namespace gridscope
