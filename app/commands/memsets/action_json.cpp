#include "app/commands/memsets/action_json.hpp"

namespace gridscope {
namespace {

Action read_action(const Json& saved) {
  const auto kind = saved.at("kind").get<EventKind>();
  if (kind == EventKind::memset) {
    return MemsetAction{saved.at("array"),
                        {saved.at("call"), saved.at("offset"), saved.at("value"),
                         saved.at("element_size"), saved.at("width"), saved.at("height"),
                         saved.at("pitch"), saved.at("depth"), saved.at("slice_rows")}};
  }
  if (kind == EventKind::copy) {
    const auto side = [&](const std::string& name) {
      return Footprint{saved.at(name + "_offset"), saved.at("width"), saved.at("height"),
                       saved.at(name + "_pitch")};
    };
    return CopyAction{saved.at("from"), saved.at("to"), side("from"), side("to")};
  }
  return KernelAction{saved.at("op"), saved.at("in"), saved.at("out"), saved.at("value")};
}

}  // namespace

Json save_action(const Action& action) {
  if (const auto* set = std::get_if<MemsetAction>(&action)) {
    const Memset& memset = set->memset;
    return {{"kind", EventKind::memset},
            {"array", set->array},
            {"offset", memset.offset_bytes},
            {"value", memset.value},
            {"width", memset.width},
            {"element_size", memset.element_bytes},
            {"height", memset.height},
            {"pitch", memset.pitch_bytes},
            {"call", memset.call},
            {"depth", memset.depth},
            {"slice_rows", memset.slice_rows}};
  }
  if (const auto* copy = std::get_if<CopyAction>(&action)) {
    return {{"kind", EventKind::copy},
            {"from", copy->from},
            {"to", copy->to},
            {"width", copy->source.width_bytes},
            {"height", copy->source.rows},
            {"from_offset", copy->source.offset_bytes},
            {"from_pitch", copy->source.pitch_bytes},
            {"to_offset", copy->destination.offset_bytes},
            {"to_pitch", copy->destination.pitch_bytes}};
  }
  const auto& [op, in, out, value] = std::get<KernelAction>(action);
  return {{"kind", EventKind::kernel}, {"op", op}, {"in", in}, {"out", out}, {"value", value}};
}

Action load_action(const Workspace& workspace, const Json& saved) {
  Action action = read_action(saved);
  const auto check_offset = [&](const std::string& name, int64_t offset_bytes) {
    const Array* array = workspace.arrays.find(name);
    if (array != nullptr) counted_from(*array, {.offset_bytes = offset_bytes});
  };
  if (const auto* set = std::get_if<MemsetAction>(&action)) {
    check_offset(set->array, set->memset.offset_bytes);
  } else if (const auto* copy = std::get_if<CopyAction>(&action)) {
    check_offset(copy->from, copy->source.offset_bytes);
    check_offset(copy->to, copy->destination.offset_bytes);
  }
  return action;
}

}  // namespace gridscope
