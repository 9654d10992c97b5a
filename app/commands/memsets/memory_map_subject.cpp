// Keeps, saves and loads the settings of the memory maps.
#include "app/commands/memsets/action_json.hpp"
#include "app/commands/memsets/memset_commands.hpp"
#include "app/workspace/memsets/map_settings.hpp"

namespace gridscope {
namespace {

void forget_map(Workspace& workspace, const std::string& array) {
  const MemoryMaps& maps = workspace.get<MemoryMaps>();
  if (maps.draft && maps.draft->action.array == array) workspace.edit<MemoryMaps>().draft.reset();
  if (workspace.get<MemoryMaps>().settings.contains(array))
    workspace.edit<MemoryMaps>().settings.erase(array);
}

Json save_maps(Engine& engine, CaptureWriter& /*writer*/) {
  const MemoryMaps& maps = engine.workspace.get<MemoryMaps>();
  Json saved{{"settings", Json::object()}};
  for (const auto& [array, settings] : maps.settings) {
    Json& entry = saved["settings"][array] = {{"row_bytes", settings.row_bytes}};
    if (settings.coloring) entry["color"] = *settings.coloring;
  }
  if (maps.draft) {
    saved["draft"] = {{"action", save_action(maps.draft->action)},
                      {"value", maps.draft->value},
                      {"shown", maps.draft->shown}};
  }
  return saved;
}

void load_maps(Workspace& workspace, const Json& saved, CaptureReader& /*reader*/) {
  MemoryMaps& maps = workspace.edit<MemoryMaps>();
  for (const auto& [array, entry] : saved.at("settings").items()) {
    MapSettings& settings = maps.settings[array];
    settings.row_bytes =
        std::clamp<int64_t>(entry.at("row_bytes").get<int64_t>(), 0, MapSettings::most_row_bytes);
    if (entry.contains("color")) settings.coloring = entry.at("color").get<MapColoring>();
  }
  if (!saved.contains("draft")) return;
  const Json& draft = saved.at("draft");
  const Action action = load_action(workspace, draft.at("action"));
  if (kind_of(action) != EventKind::memset) refuse("the editor's memset is damaged");
  if (workspace.arrays.find(std::get<MemsetAction>(action).array) == nullptr) return;
  maps.draft = {std::get<MemsetAction>(action), draft.at("value"), draft.at("shown")};
}

}  // namespace

Subject memory_map_subject() {
  return {.key = "memory_maps", .forget = forget_map, .save = save_maps, .load = load_maps};
}

}  // namespace gridscope
