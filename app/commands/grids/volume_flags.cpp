#include "app/commands/grids/volume_flags.hpp"

#include "app/capture/grid_json.hpp"
#include "app/workspace/arrays/appearance.hpp"
#include "app/workspace/grids/array_in_space.hpp"

namespace gridscope {
namespace {

bool is_word(const Arguments& arguments, std::string_view flag, std::string_view word) {
  return lower_case(arguments.text(flag)) == word;
}

bool take_point_flags(const Workspace& workspace, const Arguments& arguments, const Array& array,
                      PointDisplay& points) {
  if (!arguments.has("--position") && !arguments.has("--color-by") &&
      !arguments.has("--point-size"))
    return false;
  const Words positions = position_choices(workspace, array);
  if (positions.empty()) {
    refuse("'{}' has no points; those are [N, 2 to 4] numbers, or [N] vectors or structs with one",
           array.name);
  }
  const auto chosen = [&](const char* flag, const Words& choices) {
    const std::string& name = arguments.text(flag);
    if (std::ranges::count(choices, name) != 0) return name;
    refuse("{} is '{}', and '{}' has {}{}", flag, name, array.name,
           fmt::join(choices | std::views::take(20), "; "), suggest(name, choices));
  };
  if (arguments.has("--position")) points.position = chosen("--position", positions);
  if (arguments.has("--color-by"))
    points.color_by = is_word(arguments, "--color-by", "off")
                          ? ""
                          : chosen("--color-by", color_choices(workspace, array));
  points.size = arguments.finite("--point-size", points.size);
  return true;
}

bool take_slice_flags(const Workspace& workspace, const Arguments& arguments, const Array& array,
                      WorldDisplay& shown) {
  const auto axes = volume_axes(array);
  shown.slice = arguments.choice<SliceAxis>("--slice", shown.slice);
  if (axes && shown.slice != SliceAxis::off) {
    const int axis = axes->at(static_cast<int>(shown.slice) - 1);
    const std::optional<Index> selected = selected_index(workspace, array);
    if (arguments.has("--slice"))
      shown.slice_node =
          static_cast<int32_t>(selected ? selected->at(axis) : array.layout.extents[axis] / 2);
    if (arguments.has("--slice-at"))
      shown.slice_node = static_cast<int32_t>(
          arguments.integer_in("--slice-at", 0, array.layout.extents[axis] - 1));
  } else if (axes && arguments.has("--slice-at")) {
    refuse("there is no slice to move; give --slice x, y or z too");
  }
  return arguments.has("--slice") || arguments.has("--slice-at");
}

}  // namespace

bool take_volume_flags(const Arguments& arguments, VolumeDisplay& volume) {
  bool has_any = arguments.has("--volume");
  const auto given = [&](const char* flag, VolumeStyle style) {
    if (!arguments.has(flag)) return false;
    volume.style = style;
    return has_any = true;
  };
  const auto level = [&](const char* flag) {
    return is_word(arguments, flag, "auto") ? std::nullopt : std::optional(arguments.finite(flag));
  };
  if (given("--opacity", VolumeStyle::fog)) {
    const std::vector<double> numbers = is_word(arguments, "--opacity", "auto")
                                            ? std::vector<double>()
                                            : arguments.reals("--opacity");
    if (numbers.size() % 2 != 0)
      refuse("--opacity has {} numbers, and takes pairs of a place and an opacity", numbers.size());
    volume.opacity.clear();
    for (std::size_t i = 0; i < numbers.size(); i += 2)
      volume.opacity.push_back({numbers[i], numbers[i + 1]});
  }
  if (given("--threshold", VolumeStyle::threshold)) volume.threshold = level("--threshold");
  if (given("--iso", VolumeStyle::surface)) volume.iso = level("--iso");
  volume.style = arguments.choice<VolumeStyle>("--volume", volume.style);
  if (arguments.has("--clip")) {
    volume.clip.reset();
    if (!is_word(arguments, "--clip", "off"))
      std::ranges::copy(arguments.finite_vector("--clip", 6), volume.clip.emplace().begin());
  }
  return has_any;
}

void display_in_space(Engine& engine, const Arguments& arguments, const Array& array, Json& reply) {
  Workspace& workspace = engine.workspace;
  if (arguments.has("--reset")) workspace.edit<GridState>().displays.erase(array.name);
  WorldDisplay shown = workspace.get<GridState>().display_of_array(array.name);
  const bool is_sliced = take_slice_flags(workspace, arguments, array, shown);
  const bool is_volume = take_volume_flags(arguments, shown.volume) || is_sliced;
  const bool is_points = take_point_flags(workspace, arguments, array, shown.points);
  if (is_volume && !volume_axes(array)) {
    refuse(
        "'{}' is [{}], and a volume has three axes or more; `reinterpret` gives it another shape",
        array.name, fmt::join(array.layout.shape(), ", "));
  }
  check_display(shown);
  if (shown != workspace.get<GridState>().display_of_array(array.name))
    workspace.edit<GridState>().displays[array.name] = shown;
  // These settings show in one view only.
  const std::string view = is_volume ? "volume" : "points";
  const auto shows_it = [&](const Pane& pane) {
    return pane.subject == array.name && pane.view == view;
  };
  const auto other = std::ranges::find(workspace.panes, array.name, &Pane::subject);
  if ((is_volume || is_points) && other != workspace.panes.end() &&
      std::ranges::none_of(workspace.panes, shows_it))
    *other = {array.name, view};
  const Json all = shown;
  if (volume_axes(array)) {
    for (const char* key : {"volume", "iso", "threshold", "opacity", "clip", "slice", "slice_at"})
      reply[key] = all[key];
  }
  if (!position_choices(workspace, array).empty()) {
    for (const char* key : {"position", "color_by", "point_size", "clip"}) reply[key] = all[key];
  }
}

}  // namespace gridscope
