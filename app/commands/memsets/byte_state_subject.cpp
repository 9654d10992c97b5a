// Keeps the findings of the timeline current, and saves the memory maps' settings.
#include "app/commands/memsets/action_json.hpp"
#include "app/commands/memsets/memset_commands.hpp"
#include "app/workspace/memsets/audit.hpp"
#include "app/workspace/memsets/map_settings.hpp"

namespace gridscope {
namespace {

// A copy of the audit's, where the window can read it.
struct TimelineFindings {
  std::vector<Finding> all;
};

void follow(Engine& engine) {
  Workspace& workspace = engine.workspace;
  const std::vector<Finding> found = engine.part<Audit>().findings(workspace);
  if (found != workspace.get<TimelineFindings>().all)
    workspace.edit<TimelineFindings>().all = found;

  const auto is_gone = [&](const std::string& array) { return !workspace.arrays.find(array); };
  const MemoryMaps& maps = workspace.get<MemoryMaps>();
  const bool draft_is_stale = maps.draft && is_gone(maps.draft->action.array);
  if (!draft_is_stale && std::ranges::none_of(maps.settings | std::views::keys, is_gone)) return;
  MemoryMaps& mended = workspace.edit<MemoryMaps>();
  if (draft_is_stale) mended.draft.reset();
  std::erase_if(mended.settings, [&](const auto& entry) { return is_gone(entry.first); });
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
  maps.draft = {std::get<MemsetAction>(action), draft.at("value"), draft.at("shown")};
}

}  // namespace

Subject byte_state_subject() {
  return {
      .key = "memory_maps",
      .findings = [](const Workspace& workspace) { return workspace.get<TimelineFindings>().all; },
      .follow = follow,
      .save = save_maps,
      .load = load_maps};
}

}  // namespace gridscope
