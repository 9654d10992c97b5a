// Keeps, saves and loads what the workspace remembers about arrays.
#include "app/commands/arrays/array_commands.hpp"
#include "app/workspace/arrays/array_findings.hpp"
#include "app/workspace/arrays/array_steps.hpp"

namespace gridscope {
namespace {

Appearance appearance_from_json(const Json& json) {
  const auto axis = [&](const char* key) {
    return json.at(key).is_null() ? -1 : json.at(key).get<int>();
  };
  Appearance look{.slicing = {axis("rows"), axis("columns"), json.at("tile"), json.at("at")},
                  .band = json.at("lane"),
                  .rgb = json.at("rgb"),
                  .colormap = json.at("colormap"),
                  .logarithmic = json.at("log"),
                  .reduction = json.at("reduce"),
                  .blank_zeros = json.at("blank_zeros")};
  if (!json.at("range").is_null()) look.range = json.at("range").get<std::array<double, 2>>();
  return look;
}

Json reading_to_json(const FileReading& reading) {
  Json json = Json::object();
  if (reading.type) json["type"] = reading.type->name();
  if (reading.shape) json["shape"] = *reading.shape;
  if (reading.strides_bytes) json["strides"] = *reading.strides_bytes;
  return json;
}

FileReading reading_from_json(const Json& json) {
  FileReading reading;
  if (json.contains("type")) reading.type = Type::parse(json.at("type").get<std::string>());
  if (json.contains("shape")) reading.shape = json.at("shape").get<Index>();
  if (json.contains("strides")) reading.strides_bytes = json.at("strides").get<Index>();
  return reading;
}

Json origin_to_json(const Origin& origin) {
  return {{"name", origin.name},
          {"opened", origin.opened},
          {"member", origin.member},
          {"pitch", origin.pitch},
          {"raw", origin.raw},
          {"reading", reading_to_json(origin.reading)},
          {"type", origin.type.name()},
          {"shape", origin.layout.shape()},
          {"strides", origin.layout.strides()},
          {"offset", origin.layout.offset_bytes},
          {"channels", origin.channels}};
}

Origin origin_from_json(const Json& json) {
  const Type type = Type::parse(json.at("type").get<std::string>());
  return {.name = json.at("name"),
          .opened = json.at("opened"),
          .member = json.at("member"),
          .pitch = json.at("pitch"),
          .raw = json.at("raw"),
          .reading = reading_from_json(json.value("reading", Json::object())),
          .type = type,
          .layout = Layout::strided(type.size_bytes(), json.at("shape").get<Index>(),
                                    json.at("strides").get<Index>(), json.at("offset")),
          .channels = json.at("channels")};
}

Json steps_to_json(const ArraySteps& all) {
  Json json = Json::object();
  for (const auto& [name, list] : all.by_array) {
    Json steps = Json::array();
    for (const auto& [event, allocation, type, layout] : list.steps)
      steps.push_back(
          {event, allocation, type.name(), layout.shape(), layout.strides(), layout.offset_bytes});
    json[name] = {{"series", list.is_series}, {"steps", std::move(steps)}};
  }
  return json;
}

void load_steps(Workspace& workspace, const Json& json) {
  for (const auto& [name, list] : json.items()) {
    Array array = workspace.arrays.at(name);
    EventId last = 1;
    for (const Json& step : list.at("steps")) {
      const EventId event = step.at(0);
      array.allocation = step.at(1);
      if (event < std::exchange(last, event) || event > workspace.present() ||
          array.allocation < 1 || array.allocation > workspace.allocations.size() ||
          !workspace.allocation_of(array).owner.empty())
        refuse("'{}' has a step at event {} in allocation {}", name, event, array.allocation);
      array.type = Type::parse(step.at(2).get<std::string>());
      array.layout = Layout::strided(array.type.size_bytes(), step.at(3).get<Index>(),
                                     step.at(4).get<Index>(), step.at(5));
      check_fits(array, workspace.allocation_of(array).size_bytes);
      add_step(workspace, array, event, list.at("series"));
    }
  }
}

Json save(Engine& engine, CaptureWriter&) {
  const auto& state = engine.workspace.get<ArrayState>();
  const Comparison& comparison = state.comparison;
  Json json{{"origins", Json::array()},
            {"appearances", Json::object()},
            {"comparison",
             {{"array", comparison.array},
              {"reference", comparison.reference},
              {"errors", comparison.errors},
              {"atol", comparison.tolerance.absolute},
              {"rtol", comparison.tolerance.relative},
              {"error", comparison.measure}}}};
  for (const Origin& origin : state.origins) json["origins"].push_back(origin_to_json(origin));
  for (const auto& [name, look] : state.appearances)
    json["appearances"][name] = appearance_to_json(look);
  json["steps"] = steps_to_json(engine.workspace.get<ArraySteps>());
  return json;
}

void load(Workspace& workspace, const Json& json, CaptureReader&) {
  load_steps(workspace, json.value("steps", Json::object()));
  auto& state = workspace.edit<ArrayState>();
  const auto exists = [&](const std::string& name) {
    return workspace.arrays.find(name) != nullptr;
  };
  for (const Json& origin : json.at("origins")) {
    if (exists(origin.at("name"))) state.origins.put(origin_from_json(origin));
  }
  for (const auto& [name, look] : json.at("appearances").items()) {
    if (exists(name)) state.appearances[name] = appearance_from_json(look);
  }
  const Json& comparison = json.at("comparison");
  state.comparison = {comparison.at("array"),
                      comparison.at("reference"),
                      comparison.at("errors"),
                      {comparison.at("atol"), comparison.at("rtol")},
                      comparison.at("error")};
  const Comparison& loaded = state.comparison;
  if (!exists(loaded.array) || !exists(loaded.reference))
    state.comparison = {.errors = loaded.errors};
  if (!exists(loaded.errors)) state.comparison = {};
}

void forget_array(Workspace& workspace, const std::string& name) {
  auto& [origins, appearances, comparison] = workspace.edit<ArrayState>();
  origins.erase(name);
  if (workspace.get<ArraySteps>().find(name) != nullptr)
    workspace.edit<ArraySteps>().by_array.erase(name);
  appearances.erase(name);
  if (comparison.errors == name) comparison = {};
  // The errors are still the comparison's own, for the next one to replace.
  if (comparison.array == name || comparison.reference == name)
    comparison = {.errors = comparison.errors};
}

std::vector<Finding> findings(const Workspace& workspace) {
  std::vector<Finding> all;
  for (const Array& array : workspace.arrays) {
    std::ranges::move(layout_findings(workspace, array), std::back_inserter(all));
  }
  return all;
}

}  // namespace

Json appearance_to_json(const Appearance& look) {
  const auto axis = [](int number) { return number < 0 ? Json() : Json(number); };
  return {{"rows", axis(look.slicing.row_axis)},
          {"columns", axis(look.slicing.column_axis)},
          {"tile", look.slicing.tiled_axes},
          {"at", look.slicing.at},
          {"lane", look.band},
          {"rgb", look.rgb},
          {"colormap", look.colormap},
          {"range", look.range ? Json(*look.range) : Json()},
          {"log", look.logarithmic},
          {"reduce", look.reduction},
          {"blank_zeros", look.blank_zeros}};
}

Subject array_state_subject() {
  return {.key = "array_state",
          .findings = findings,
          .forget = forget_array,
          .follow = [](Engine& engine) { follow_steps(engine.workspace); },
          .save = save,
          .load = load};
}

}  // namespace gridscope
