// Saves and loads what a recording knows of its events.
#include "app/commands/recording/recording_commands.hpp"
#include "app/workspace/recording/recording.hpp"

namespace gridscope {
namespace {

template <class T>
std::vector<T> all_of(const SharedList<T>& list) {
  return {list.begin(), list.end()};
}

Json save(Engine& engine, CaptureWriter& /*writer*/) {
  const Recording& recording = engine.workspace.get<Recording>();
  if (recording.program.empty()) return nullptr;
  Json writes = Json::array();
  for (const ThreadWrite& write : recording.thread_writes) {
    writes.push_back({write.event, write.allocation, write.offset_bytes, write.size_bytes,
                      write.block, write.thread});
  }
  Json namings = Json::array();
  for (const Naming& naming : recording.namings) namings.push_back({naming.after, naming.array});
  return {{"program", recording.program},
          {"calls", all_of(recording.calls)},
          {"call_numbers", all_of(recording.call_numbers)},
          {"atomics", all_of(recording.atomics)},
          {"thread_writes", std::move(writes)},
          {"namings", std::move(namings)}};
}

void load(Workspace& workspace, const Json& saved, CaptureReader& /*reader*/) {
  Recording& recording = workspace.edit<Recording>();
  recording.program = saved.at("program");
  for (const Json& call : saved.at("calls")) recording.calls.push_back(call);
  for (const int64_t number : saved.at("call_numbers")) {
    if (number >= recording.calls.size()) {
      refuse("an event is call {}, of {}", number, recording.calls.size());
    }
    recording.call_numbers.push_back(number);
  }
  for (const Json& access : saved.at("atomics")) recording.atomics.push_back(access);
  for (const Json& naming : saved.at("namings"))
    recording.namings.push_back({naming.at(0), naming.at(1)});
  for (const Json& write : saved.at("thread_writes")) {
    recording.thread_writes.push_back(
        {write.at(0), write.at(1), write.at(2), write.at(3), write.at(4), write.at(5)});
  }
}

}  // namespace

Subject recording_subject() { return {.key = "recording", .save = save, .load = load}; }

}  // namespace gridscope
