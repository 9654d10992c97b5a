// An array as it was at another event, or as another capture has it.
#include "app/commands/interpreter.hpp"
#include "app/commands/recording/recording_commands.hpp"
#include "app/workspace/recording/uncaptured.hpp"

namespace gridscope {
namespace {

EventId event_of(const Workspace& workspace, const Arguments& arguments, std::string_view flag) {
  return arguments.has(flag) ? arguments.integer_in(flag, 1, workspace.present())
                             : workspace.cursor;
}

}  // namespace

PastArray array_at(Engine& engine, const Arguments& arguments, std::string_view name,
                   std::string_view event_flag) {
  const Array array = engine.workspace.arrays.at(arguments.text(name));
  const EventId event = event_of(engine.workspace, arguments, event_flag);
  const int64_t unknown_bytes = uncaptured_bytes(engine.workspace, array, event);
  if (!arguments.has(event_flag)) return {{Buffer(), engine.view(array)}, unknown_bytes};
  PastArray past{copy_at(engine, array, event), unknown_bytes};
  // Going there and back has made memory forget what the subjects lent it.
  for (const Subject& subject : all_subjects()) {
    if (subject.follow) subject.follow(engine);
  }
  return past;
}

PastArray array_in_capture(Device& device, const Arguments& arguments, std::string_view name,
                           std::string_view event_flag, std::string_view path_flag) {
  Engine other(open_device(DeviceChoice::cpu));
  Interpreter interpreter(other);
  interpreter.run("load " + quote(arguments.path(path_flag).string()));
  if (arguments.has(event_flag)) {
    interpreter.run(fmt::format("seek {}", event_of(other.workspace, arguments, event_flag)));
  }
  const Array& array = other.workspace.arrays.at(arguments.text(name));
  ArrayCopy copy = copy_at(other, array, other.workspace.cursor);
  Buffer moved = device.allocate(copy.view.allocation_bytes);
  device.upload(moved.data(), {.width_bytes = copy.view.allocation_bytes}, copy.view.allocation);
  copy.view.allocation = moved.data();
  return {{std::move(moved), copy.view},
          uncaptured_bytes(other.workspace, array, other.workspace.cursor)};
}

}  // namespace gridscope
