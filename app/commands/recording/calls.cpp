// A recorded call and a byte's writer, in the terms of the workspace as it is now.
#include <charconv>
#include <set>

#include "app/capture/saved_json.hpp"
#include "app/commands/recording/recording_commands.hpp"
#include "app/workspace/memsets/byte_history.hpp"
#include "app/workspace/recording/recording.hpp"

namespace gridscope {
namespace {

Json stored_call(const Workspace& workspace, EventId event) {
  const std::string* text = workspace.get<Recording>().call_of(event);
  if (text == nullptr) return Json::object();
  Json call = parse_saved_json(*text);
  if (!call.is_object()) refuse("the capture is damaged: event {} has no proper call", event);
  return call;
}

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
    if (const Naming* naming = workspace.get<Recording>().naming_near(array.name, event)) {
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
Json value_of(const Json& argument) {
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
  const auto scalar = scalars.find(argument.value("type", ""));
  const std::string hex = argument.at("hex");
  if (scalar == scalars.end() || std::ssize(hex) != 2 * size_of(scalar->second)) return nullptr;
  std::array<uint8_t, 8> bytes{};
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    std::from_chars(&hex[i], &hex[i] + 2, bytes[i / 2], 16);
  }
  return Type::vector(scalar->second).decode(reinterpret_cast<std::byte*>(bytes.data())).front();
}

Json coordinates_of(int64_t number, const Json& sizes) {
  if (number < 0) return nullptr;
  Json coordinates = Json::array();
  for (const int64_t size : sizes) {
    coordinates.push_back(number % std::max<int64_t>(size, 1));
    number /= std::max<int64_t>(size, 1);
  }
  return coordinates;
}

// A call stays text until it is asked for, so loading has not checked it.
template <class Read>
Json refusing_damage(EventId event, const Read& read) {
  try {
    return read();
  } catch (const Json::exception&) {
    refuse("the capture is damaged: event {} has no proper call", event);
  }
}

Json call_in_full(const Workspace& workspace, EventId event) {
  const Event& described = workspace.event(event);
  Json call{{"event", event}, {"kind", described.kind}, {"name", described.name}};
  call.update(stored_call(workspace, event));
  call["reads"] = arrays_touched(workspace, described, AccessMode::read);
  call["writes"] = arrays_touched(workspace, described, AccessMode::write);
  if (!call.contains("arguments")) return call;
  for (Json& argument : call["arguments"]) {
    if (Json value = value_of(argument); !value.is_null()) argument["value"] = std::move(value);
    if (!argument.contains("pointers")) continue;
    for (Json& pointer : argument["pointers"]) {
      const int64_t offset = std::min(pointer.at("offset").get<int64_t>(), INT64_MAX - 1);
      const Array* array =
          array_holding(workspace, pointer.at("allocation"), {offset, offset + 1}, event);
      if (array != nullptr) pointer["array"] = array->name;
    }
  }
  return call;
}

}  // namespace

Json describe_call(const Workspace& workspace, EventId event) {
  return refusing_damage(event, [&] { return call_in_full(workspace, event); });
}

Json describe_writer(const Workspace& workspace, AllocationId allocation, int64_t offset_bytes) {
  const Touch* touch = workspace.allocation(allocation).last_write(offset_bytes, workspace.cursor);
  if (touch == nullptr) return {{"event", nullptr}};
  const Event& event = *touch->event;
  Json reply{{"event", event.id}, {"name", event.name}, {"footprint", touch->access().certainty}};
  const auto* write = workspace.get<Recording>().thread_write(event.id, allocation, offset_bytes);
  if (write == nullptr) return reply;
  return refusing_damage(event.id, [&] {
    const Json call = stored_call(workspace, event.id);
    reply["block"] = coordinates_of(write->block, call.at("grid"));
    reply["thread"] = coordinates_of(write->thread, call.at("block"));
    return reply;
  });
}

}  // namespace gridscope
