#include "app/capture/workspace_json.hpp"

namespace gridscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FlatCamera, fitted, center_x, center_y, zoom,
                                                centered)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OrbitCamera, fitted, target, distance, yaw_degrees,
                                                pitch_degrees)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Pane, subject, view, flat, orbit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Selection, array, flat, offset_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourcePlace, function, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Culprit, event, allocation, offset_bytes, block, thread, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Onset, first, is_nan, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Finding, kind, severity, message, subject,
                                                offset_bytes, event, other_event, count, source,
                                                kernel_source, other_source)

namespace {

Json saved_finding(const Finding& finding) {
  Json json = finding;
  if (finding.block && finding.thread)
    json.update({{"block", *finding.block}, {"thread", *finding.thread}});
  return json;
}

Finding loaded_finding(const Json& json) {
  Finding finding = json;
  if (!json.contains("block")) return finding;
  json.at("block").get_to(finding.block.emplace());
  json.at("thread").get_to(finding.thread.emplace());
  return finding;
}

// The first release only warned of a recording that had checked nothing.
Finding as_of_today(Finding finding) {
  const auto says = [&](const char* words) {
    return finding.message.find(words) != std::string::npos;
  };
  if (finding.kind == "incomplete" &&
      (says("Nothing was recorded") || says("recorder stopped early") ||
       says("recording stopped early") || says("this Sanitizer API does not know"))) {
    finding.kind = "not-checked";
    finding.severity = Severity::error;
  }
  return finding;
}

void check_array(const Array& array, const Workspace& workspace) {
  if (array.allocation < 1 || array.allocation > workspace.allocations.size()) {
    refuse("array '{}' is in allocation {}, of {}", array.name, array.allocation,
           workspace.allocations.size());
  }
  if (array.has_channels && array.layout.rank < 2) refuse("image '{}' has no rows", array.name);
  const Allocation& allocation = workspace.allocation_of(array);
  if (allocation.owner.empty()) check_fits(array, allocation.size_bytes);
}

}  // namespace

Json array_to_json(const Array& array) {
  return {{"name", array.name},
          {"allocation", array.allocation},
          {"type", array.type.name()},
          {"shape", array.layout.shape()},
          {"strides", array.layout.strides()},
          {"offset", array.layout.offset_bytes},
          {"has_channels", array.has_channels},
          {"source", array.source.string()}};
}

Array array_from_json(const Json& json, const Workspace& workspace) {
  Array array{.name = json.at("name"),
              .allocation = json.at("allocation"),
              .type = Type::parse(json.at("type").get<std::string>()),
              .has_channels = json.at("has_channels"),
              .source = json.at("source").get<std::string>()};
  array.layout = Layout::strided(array.type.size_bytes(), json.at("shape").get<Index>(),
                                 json.at("strides").get<Index>(), json.at("offset"));
  check_array(array, workspace);
  return array;
}

void load_array(Array array, Workspace& workspace) {
  check_array(array, workspace);
  if (workspace.arrays.find(array.name) != nullptr) refuse("two arrays are named '{}'", array.name);
  workspace.arrays.put(std::move(array));
}

Json recording_to_json(const Recording& recording) {
  const auto list = []<class Item>(const SharedList<Item>& items) {
    return std::vector<Item>(items.begin(), items.end());
  };
  Json json{{"program", recording.program},         {"events", recording.event_count},
            {"limits", recording.limits},           {"pools", list(recording.pools)},
            {"culprits", list(recording.culprits)}, {"onsets", list(recording.onsets)}};
  json["unopened"] = recording.is_unopened;
  if (recording.sources) json["sources"] = *recording.sources;
  return json;
}

Recording recording_from_json(const Json& json, const Trace& trace) {
  Recording recording{.program = json.at("program"), .event_count = json.at("events")};
  recording.is_unopened = json.value("unopened", false);
  recording.limits = json.value("limits", recording.limits);
  const auto checked = [&](const Culprit& one) {
    if (one.event < 1 || one.event > trace.present() || one.allocation < 1 ||
        one.allocation > trace.allocations.size())
      refuse("it tells of allocation {} at event {}, which it lacks", one.allocation, one.event);
    return one;
  };
  for (const Json& one : json.value("pools", Json::array())) recording.pools.push_back(one);
  for (const Json& one : json.value("culprits", Json::array()))
    recording.culprits.push_back(checked(one));
  for (const Json& one : json.value("onsets", Json::array())) {
    recording.onsets.push_back(one);
    checked(recording.onsets.back().first);
  }
  if (json.contains("sources")) json.at("sources").get_to(unshare(recording.sources));
  return recording;
}

Json workspace_to_json(const Workspace& workspace) {
  Json findings = Json::array();
  for (const Finding& finding : workspace.findings) findings.push_back(saved_finding(finding));
  return {{"cursor", workspace.cursor},       {"findings", std::move(findings)},
          {"panes", workspace.panes},         {"panes_linked", workspace.panes_linked},
          {"selection", workspace.selection}, {"panel", workspace.panel},
          {"theme", workspace.theme}};
}

void workspace_from_json(const Json& json, Workspace& workspace) {
  workspace.cursor = json.at("cursor");
  if (workspace.cursor < 0 || workspace.cursor > workspace.present()) {
    refuse("its cursor is at event {}, of {}", workspace.cursor, workspace.present());
  }
  for (const Json& finding : json.at("findings"))
    workspace.findings.push_back(as_of_today(loaded_finding(finding)));
  json.at("panes").get_to(workspace.panes);
  if (workspace.panes.empty() || workspace.panes.size() > 2) {
    refuse("it has {} panes, not 1 or 2", workspace.panes.size());
  }
  json.at("panes_linked").get_to(workspace.panes_linked);
  json.at("selection").get_to(workspace.selection);
  json.at("panel").get_to(workspace.panel);
  json.at("theme").get_to(workspace.theme);
}

}  // namespace gridscope
