#include "gpu/texture/working.hpp"

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

std::string short_text(double value) { return fmt::format("{:.7g}", value); }

std::string fixed_text(int64_t position) {
  return fmt::format("{} + {}/256", position >> 8, position & 255);
}

std::string texel_text(int64_t texel) {
  return texel == border_index ? "border" : std::to_string(texel);
}

std::string address_rule(const Explanation& fetch, const Extent& size) {
  constexpr std::array rules{"wrap repeats the texture", "clamp stops at the edge texel",
                             "mirror reflects at each edge", "border reads the border colour"};
  std::string rule = fmt::format("The level has {} texels. Outside them:",
                                 format_extent(size, fetch.texture.rank));
  for (int axis = 0; axis < fetch.texture.rank; ++axis) {
    rule += fmt::format("\n{}: {}", "xyz"[axis],
                        rules.at(static_cast<std::size_t>(fetch.texture.sampler.address[axis])));
  }
  return rule;
}

std::vector<WorkingRow> index_working(const Explanation& fetch) {
  const AxisSteps& axis = fetch.steps[0].axes[0];
  return {{"Index",
           "tex1Dfetch takes an int, so C++ drops any fraction.",
           {std::to_string(axis.first())}},
          {"Texel",
           fmt::format("The resource holds {} texels, and gives 0 outside them.",
                       format_count(fetch.texture.size[0])),
           {axis.texels[0] == border_index ? "none" : std::to_string(axis.texels[0])}}};
}

}  // namespace

std::vector<WorkingRow> level_working(const Explanation& fetch) {
  const Sampler& sampler = fetch.texture.sampler;
  if (fetch.texture.levels == 1) return {};
  const auto given = static_cast<float>(fetch.point.lod);
  const int biased = biased_level(sampler, given);
  std::vector<WorkingRow> rows{
      {"Level", "The level that the fetch names.", {fmt::to_string(given)}},
      {sampler.lod_bias == 0 ? "In 256ths" : fmt::format("Bias {:+.4g}", sampler.lod_bias),
       "The level and the bias are each cut to 8 fraction bits, and added.",
       {fixed_text(biased)}},
      {fmt::format("In {:.4g} to {:.4g}", sampler.min_lod, sampler.max_lod),
       "The level is held within its clamps and the levels that exist.",
       {fixed_text(held_level(sampler, biased))}}};
  const auto& [finer, coarser] = fetch.steps;
  if (sampler.mip_filter == Filter::point) {
    rows.push_back({"Nearest", "A half rounds up.", {fmt::format("level {}", finer.level)}});
  } else if (coarser.weight == 0) {
    rows.push_back(
        {"Read", "A whole level is read alone.", {fmt::format("level {}", finer.level)}});
  } else {
    rows.push_back({"Blend",
                    "The fraction is the coarser level's share of the weight.",
                    {fmt::format("{}/256 of {}, {}/256 of {}", finer.weight, finer.level,
                                 coarser.weight, coarser.level)}});
  }
  return rows;
}

std::vector<WorkingRow> coordinate_working(const Explanation& fetch, const LevelSteps& level) {
  const TextureDescription& texture = fetch.texture;
  if (texture.resource == Resource::linear) return index_working(fetch);
  const Extent size = texture.size_of_level(level.level);
  const bool filters = texture.sampler.filter == Filter::linear;
  std::vector<WorkingRow> rows;
  const auto add = [&](std::string step, std::string rule, const auto& cell) {
    WorkingRow& row = rows.emplace_back(std::move(step), std::move(rule));
    for (int axis = 0; axis < texture.rank; ++axis) row.cells.push_back(cell(axis));
  };
  const auto scaled = [&](int axis) { return level.axes[axis].scaled; };
  const auto position = [&](int axis) { return fixed_position(texture.sampler, scaled(axis)); };

  add("Given", "The coordinates, as the floats that the unit gets.",
      [&](int axis) { return fmt::to_string(static_cast<float>(fetch.point.at[axis])); });
  if (texture.sampler.normalized_coords) {
    add("× size",
        fmt::format("Normalised coordinates are cut to {} fraction bits, then scaled by {}.",
                    coordinate_bits(size, 0), format_extent(size, texture.rank)),
        [&](int axis) { return short_text(scaled(axis)); });
  }
  if (filters) {
    add("− 0.5", "Texel i has its centre at i + 0.5, so this counts from the first centre.",
        [&](int axis) { return short_text(scaled(axis) - 0.5); });
    add("In 256ths", "Rounded to 8 fraction bits: the lower texel, and the upper one's share.",
        [&](int axis) { return fixed_text(position(axis)); });
  } else {
    add("Floor", "Texel i covers i up to i + 1.",
        [&](int axis) { return std::to_string(position(axis) >> 8); });
  }
  add("Addressed", address_rule(fetch, size), [&](int axis) {
    const AxisSteps& steps = level.axes[axis];
    const std::string lower = texel_text(steps.texels[0]);
    return steps.fraction() == 0 ? lower : lower + ", " + texel_text(steps.texels[1]);
  });
  return rows;
}

std::string blending_rule(const TextureDescription& effective) {
  const Scalar scalar = effective.format.scalar;
  if (!blends(effective.sampler)) {
    if (effective.sampler.read == ReadMode::element) return "One texel, returned as it is.";
    return fmt::format("One texel, divided by {}.", (1 << magnitude_bits(scalar)) - 1);
  }
  if (is_float(scalar)) {
    return fmt::format("The sum of weight × texel, rounded to a {}.", name_of(scalar));
  }
  if (!effective.returns_floats()) return "The sum of weight × texel, as an integer.";
  return fmt::format("The sum of weight × texel, in steps of 1/{}.",
                     is_signed_integer(scalar) ? 32767 : 65535);
}

}  // namespace gridscope
