#include "app/capture/grid_json.hpp"

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

Json triple(glm::ivec3 at) { return {at.x, at.y, at.z}; }

glm::ivec3 triple(const Json& json) {
  const auto at = json.get<std::array<int32_t, 3>>();
  return {at[0], at[1], at[2]};
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// Older captures lack these keys.
template <class T>
void take_if_there(const Json& json, const char* key, T& value) {
  if (json.contains(key)) json.at(key).get_to(value);
}

template <class T>
void take_if_there(const Json& json, const char* key, std::optional<T>& value) {
  if (json.contains(key) && !json.at(key).is_null()) value = json.at(key).get<T>();
}

Json grid_to_json(const UserGrid& grid) {
  const GridParts& parts = grid.parts;
  Json steps = Json::array();
  for (const GridStep& step : grid.steps) steps.push_back({step.event, step.blocks, step.nodes});
  return {{"name", grid.name},
          {"blocks", parts.blocks},
          {"nodes", parts.nodes},
          {"dim", parts.options.dim},
          {"block", triple(parts.options.side)},
          {"x_slowest", parts.options.x_slowest},
          {"cell", parts.cell_width},
          {"makeup", parts.makeup},
          {"columns", parts.columns},
          {"batch", parts.batch},
          {"hash", parts.hash},
          {"hash_slots", parts.hash_slots},
          {"empty", parts.keys.empty},
          {"key_bits", parts.keys.bits},
          {"key_bias", or_null(parts.keys.bias)},
          {"owns_buffer", grid.owns_buffer},
          {"steps", std::move(steps)}};
}

UserGrid grid_from_json(const Json& entry, const Workspace& workspace) {
  UserGrid grid{
      .name = entry.at("name"),
      .parts = {.blocks = entry.at("blocks"),
                .nodes = entry.at("nodes").get<std::vector<std::string>>(),
                .options = {entry.at("dim"), triple(entry.at("block")), entry.at("x_slowest")},
                .cell_width = entry.at("cell")}};
  GridParts& parts = grid.parts;
  take_if_there(entry, "makeup", parts.makeup);
  take_if_there(entry, "columns", parts.columns);
  take_if_there(entry, "batch", parts.batch);
  take_if_there(entry, "hash", parts.hash);
  take_if_there(entry, "hash_slots", parts.hash_slots);
  take_if_there(entry, "empty", parts.keys.empty);
  take_if_there(entry, "key_bits", parts.keys.bits);
  take_if_there(entry, "key_bias", parts.keys.bias);
  take_if_there(entry, "owns_buffer", grid.owns_buffer);
  if (parts.makeup == GridMakeup::voxels) parts.columns = columns_from(parts.columns);
  if (parts.options.dim != 2 && parts.options.dim != 3)
    refuse("the grid '{}' has {} dimensions", grid.name, parts.options.dim);
  if (parts.hash.empty() || parts.makeup != GridMakeup::blocks) workspace.arrays.at(parts.blocks);
  for (const std::string& name : parts.arrays()) workspace.arrays.at(name);
  check_cell_width(parts.cell_width);
  for (const Json& saved : entry.value("steps", Json::array())) {
    GridStep step{saved.at(0), workspace.arrays.at(saved.at(1).get<std::string>()).name,
                  saved.at(2).get<std::vector<std::string>>()};
    for (const std::string& name : step.nodes) workspace.arrays.at(name);
    if (step.event < (grid.steps.empty() ? 1 : grid.steps.back().event) ||
        step.event > workspace.present())
      refuse("the grid '{}' has a step at event {}", grid.name, step.event);
    grid.steps.push_back(std::move(step));
  }
  return grid;
}

}  // namespace

void check_cell_width(double cell_width) {
  if (!(cell_width >= 1e-9 && cell_width <= 1e6))
    refuse("--cell is {}, and must be from 1e-9 to 1e6", cell_width);
}

std::string columns_from(const std::string& spelled) {
  std::string letters = lower_case(spelled);
  std::erase_if(letters, [](char letter) { return letter == ',' || letter == ' '; });
  const auto count = [&](char letter) { return std::ranges::count(letters, letter); };
  if (letters.size() > 4 || letters.find_first_not_of("bxyz_") != std::string::npos ||
      count('x') != 1 || count('y') != 1 || count('z') > 1 || count('b') > 1) {
    refuse(
        "--columns is '{}'; name up to 4 columns in their order: x, y and perhaps z, b for the "
        "batch, and _ for one to pass over",
        spelled);
  }
  return letters;
}

void check_display(const WorldDisplay& display) {
  const OpacityCurve& curve = display.volume.opacity;
  const auto is_share = [](double value) { return value >= 0 && value <= 1; };
  if (std::ssize(curve) > most_opacity_points ||
      !std::ranges::all_of(curve | std::views::join, is_share) ||
      !std::ranges::is_sorted(curve, {}, [](const auto& point) { return point[0]; })) {
    refuse(
        "--opacity takes up to {} pairs of a rising place on the colour scale and an opacity, all "
        "from 0 to 1, as in 0,0,0.5,0,1,1",
        most_opacity_points);
  }
  for (int axis = 0; display.volume.clip && axis < 3; ++axis) {
    const double low = display.volume.clip->at(axis);
    const double high = display.volume.clip->at(3 + axis);
    if (!(low <= high))
      refuse("--clip has {} from {} to {}; give the three least coordinates first", "xyz"[axis],
             low, high);
  }
  if (!(display.points.size >= 0.01 && display.points.size <= 100))
    refuse("--point-size is {}, and must be from 0.01 to 100", display.points.size);
  if (display.range && !((*display.range)[0] <= (*display.range)[1]))
    refuse("a range of colours must not fall");
}

void to_json(Json& json, const WorldDisplay& display) {
  const VolumeDisplay& volume = display.volume;
  json = {{"particles", display.particles},
          {"blocks", display.blocks},
          {"block_style", display.block_style},
          {"nodes", display.nodes},
          {"arrows", display.arrows},
          {"slice", display.slice},
          {"slice_at", display.slice_node},
          {"colliders", display.colliders},
          {"shadows", display.shadows},
          {"volume", volume.style},
          {"iso", or_null(volume.iso)},
          {"threshold", or_null(volume.threshold)},
          {"opacity", volume.opacity},
          {"clip", or_null(volume.clip)},
          {"levels", volume.levels},
          {"colormap", or_null(display.colormap)},
          {"range", or_null(display.range)},
          {"position", display.points.position},
          {"color_by", display.points.color_by},
          {"point_size", display.points.size}};
}

void from_json(const Json& json, WorldDisplay& display) {
  json.at("particles").get_to(display.particles);
  json.at("blocks").get_to(display.blocks);
  json.at("block_style").get_to(display.block_style);
  json.at("nodes").get_to(display.nodes);
  json.at("arrows").get_to(display.arrows);
  json.at("slice").get_to(display.slice);
  json.at("slice_at").get_to(display.slice_node);
  json.at("colliders").get_to(display.colliders);
  json.at("shadows").get_to(display.shadows);
  take_if_there(json, "volume", display.volume.style);
  take_if_there(json, "iso", display.volume.iso);
  take_if_there(json, "threshold", display.volume.threshold);
  take_if_there(json, "opacity", display.volume.opacity);
  take_if_there(json, "clip", display.volume.clip);
  take_if_there(json, "levels", display.volume.levels);
  take_if_there(json, "colormap", display.colormap);
  take_if_there(json, "range", display.range);
  take_if_there(json, "position", display.points.position);
  take_if_there(json, "color_by", display.points.color_by);
  take_if_there(json, "point_size", display.points.size);
  check_display(display);
}

Json grids_to_json(const Workspace& workspace) {
  const GridState& state = workspace.get<GridState>();
  const WorldPick& selected = state.selection.what;
  Json saved{{"grids", Json::array()},
             {"displays", state.displays},
             {"selection",
              {{"grid", state.selection.grid},
               {"kind", selected.kind},
               {"at", triple(selected.at)},
               {"particle", selected.particle}}}};
  for (const UserGrid& grid : state.grids) saved["grids"].push_back(grid_to_json(grid));
  return saved;
}

void load_grids(const Json& saved, Workspace& workspace) {
  GridState& state = workspace.edit<GridState>();
  for (const Json& entry : saved.at("grids")) state.grids.put(grid_from_json(entry, workspace));
  saved.at("displays").get_to(state.displays);
  const Json& selection = saved.at("selection");
  state.selection = {selection.at("grid"),
                     {selection.at("kind").get<WorldPick::Kind>(), triple(selection.at("at")),
                      selection.at("particle")}};
}

}  // namespace gridscope
