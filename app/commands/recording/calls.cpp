// A recorded call and a byte's writer, in the terms of the workspace as it is now.
#include <set>

#include "app/analysis/byte_history.hpp"
#include "app/commands/recording/recording_commands.hpp"

namespace gridscope {
namespace {

// Arrays in a pool share bytes, so the one that was named last before the event comes first, and
// one that is named only later comes last. Then the smallest wins and, of those, the newest.
const Array* array_holding(const Workspace& workspace, AllocationId allocation, ByteRange bytes,
                           EventId event) {
  const Array* best = nullptr;
  std::pair<EventId, int64_t> best_rank;
  for (const Array& array : workspace.arrays) {
    if (array.allocation != allocation) continue;
    const ByteRange span = array.layout.span();
    if (bytes.begin < span.begin || bytes.end > span.end) continue;
    std::pair<EventId, int64_t> rank(0, -span.size());
    if (const Naming* naming = workspace.recording.naming_near(array.name, event)) {
      rank.first = naming->after <= event ? naming->after : -1;
    }
    if (best != nullptr && rank < best_rank) continue;
    best = &array;
    best_rank = rank;
  }
  return best;
}

// Each array once, with the first byte that was touched. A box that no array holds whole, as when
// it includes a pitched array's last padding, goes to the array that the allocation was made as.
Json arrays_touched(const Workspace& workspace, const Event& event, AccessMode mode) {
  Json touched = Json::array();
  std::set<std::string> listed;
  for (const Access& access : event.accesses) {
    if (access.mode != mode || access.certainty == Certainty::unknown) continue;
    const ByteRange span = access.footprint.span();
    const Array* array = array_holding(workspace, access.allocation, span, event.id);
    if (array == nullptr) {
      array = workspace.arrays.find(workspace.allocation(access.allocation).made_by->name);
    }
    if (array == nullptr || array->allocation != access.allocation) continue;
    if (listed.insert(array->name).second) {
      touched.push_back({{"array", array->name}, {"offset", span.begin}});
    }
  }
  return touched;
}

// Null unless it is a plain number of a known type.
Json value_of(const Call::Argument& argument) {
  static const std::map<std::string, Scalar> scalars{{"bool", Scalar::u8},
                                                     {"char", Scalar::i8},
                                                     {"signed char", Scalar::i8},
                                                     {"unsigned char", Scalar::u8},
                                                     {"short", Scalar::i16},
                                                     {"unsigned short", Scalar::u16},
                                                     {"int", Scalar::i32},
                                                     {"unsigned int", Scalar::u32},
                                                     {"long", Scalar::i64},
                                                     {"unsigned long", Scalar::u64},
                                                     {"long long", Scalar::i64},
                                                     {"unsigned long long", Scalar::u64},
                                                     {"__half", Scalar::f16},
                                                     {"float", Scalar::f32},
                                                     {"double", Scalar::f64},
                                                     {"__nv_bfloat16", Scalar::bf16},
                                                     {"__nv_fp8_e4m3", Scalar::e4m3},
                                                     {"__nv_fp8_e5m2", Scalar::e5m2},
                                                     {"__nv_fp8_e8m0", Scalar::e8m0}};
  const auto scalar = scalars.find(argument.type);
  if (scalar == scalars.end() || std::ssize(argument.bytes) != size_of(scalar->second))
    return nullptr;
  return Type::vector(scalar->second)
      .decode(std::as_bytes(std::span(argument.bytes)).data())
      .front();
}

Json coordinates_of(int64_t number, const std::array<int64_t, 3>& sizes) {
  if (number < 0) return nullptr;
  Json coordinates = Json::array();
  for (const int64_t size : sizes) {
    coordinates.push_back(number % std::max<int64_t>(size, 1));
    number /= std::max<int64_t>(size, 1);
  }
  return coordinates;
}

Json describe_argument(const Workspace& workspace, const Call::Argument& argument, EventId event) {
  Json json{{"size", argument.size_bytes},
            {"hex", format_hex(std::as_bytes(std::span(argument.bytes)))}};
  if (!argument.type.empty()) json["type"] = argument.type;
  for (const auto [at, allocation, offset] : argument.pointers) {
    Json pointer{{"at", at}, {"allocation", allocation}, {"offset", offset}};
    const int64_t byte = std::min(offset, INT64_MAX - 1);
    if (const Array* array = array_holding(workspace, allocation, {byte, byte + 1}, event))
      pointer["array"] = array->name;
    json["pointers"].push_back(std::move(pointer));
  }
  if (Json value = value_of(argument); !value.is_null()) json["value"] = std::move(value);
  return json;
}

void add_call(Json& reply, const Workspace& workspace, const Call& call, EventId event) {
  if (call.allocating) {
    reply["memory"] = call.allocating->memory;
    if (const auto address = call.allocating->address)
      reply["address"] = fmt::format("{:#x}", static_cast<uint64_t>(*address));
  }
  if (const auto& launch = call.launch) {
    reply.update({{"function", launch->function},
                  {"grid", launch->grid},
                  {"block", launch->block},
                  {"arguments", Json::array()}});
    for (const Call::Argument& argument : launch->arguments)
      reply["arguments"].push_back(describe_argument(workspace, argument, event));
  }
  if (const auto& node = call.node) {
    reply["graph"] = {{"instance", node->instance},
                      {"updates", node->updates},
                      {"node", node->number},
                      {"after", node->after}};
  }
  if (!call.stack.empty()) reply["caller"] = call.stack.front().function;
  if (call.allocating) return;
  reply["footprint"] = call.footprint;
  reply["contents"] = call.has_gaps ? "unknown" : "captured";
}

}  // namespace

Json describe_call(const Workspace& workspace, EventId event) {
  const EventRef described = workspace.event(event);
  Json reply{{"event", event}, {"kind", described->kind}, {"name", described->name}};
  if (const CallRef call = workspace.call_of(*described)) add_call(reply, workspace, *call, event);
  reply["reads"] = arrays_touched(workspace, *described, AccessMode::read);
  reply["writes"] = arrays_touched(workspace, *described, AccessMode::write);
  return reply;
}

Json describe_writer(const Workspace& workspace, AllocationId allocation, int64_t offset_bytes) {
  const AccessRef last =
      workspace.allocation(allocation).last_write(offset_bytes, workspace.cursor);
  if (!last) return {{"event", nullptr}};
  const Event& event = *last.event;
  Json reply{{"event", event.id}, {"name", event.name}, {"footprint", last->certainty}};
  const auto* write = workspace.recording.thread_write(event.id, allocation, offset_bytes);
  const CallRef call = write != nullptr ? workspace.call_of(event) : nullptr;
  if (!call || !call->launch) return reply;
  reply["block"] = coordinates_of(write->block, call->launch->grid);
  reply["thread"] = coordinates_of(write->thread, call->launch->block);
  return reply;
}

}  // namespace gridscope
