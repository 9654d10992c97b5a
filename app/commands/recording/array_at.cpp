// An array as it was at another event, or as another capture has it.
#include "app/commands/interpreter.hpp"
#include "app/commands/recording/recording_commands.hpp"
#include "app/workspace/known_part.hpp"
#include "app/workspace/recording/diverge.hpp"

namespace gridscope {
namespace {

EventId event_of(const Workspace& workspace, const Arguments& arguments, std::string_view flag) {
  return arguments.has(flag) ? arguments.integer_in(flag, 1, workspace.present())
                             : workspace.cursor;
}

}  // namespace

Tolerance tolerance_from(const Arguments& arguments) {
  const Tolerance tolerance{arguments.finite("--atol", 0), arguments.finite("--rtol", 0)};
  if (tolerance.absolute < 0 || tolerance.relative < 0) {
    refuse("--atol is {} and --rtol is {}; neither may be negative", tolerance.absolute,
           tolerance.relative);
  }
  return tolerance;
}

HeldView array_at(Engine& engine, const Arguments& arguments, std::string_view name,
                  std::string_view event_flag) {
  const Array array = engine.workspace.arrays.at(arguments.text(name));
  const EventId event = event_of(engine.workspace, arguments, event_flag);
  if (!arguments.has(event_flag)) return known_part(engine, array);
  HeldView past = copy_at(engine, array, event);
  // Going there and back may have moved the memory that subjects hold on to.
  for (const Subject& subject : all_subjects()) {
    if (subject.follow) subject.follow(engine);
  }
  return past;
}

HeldView array_in_capture(Engine& engine, const Array& own, const Arguments& arguments,
                          std::string_view name, std::string_view event_flag,
                          std::string_view path_flag) {
  Engine other(open_device(DeviceChoice::cpu));
  Interpreter interpreter(other);
  interpreter.run("load " + quote(arguments.path(path_flag).string()));
  if (arguments.has(event_flag)) {
    interpreter.run(fmt::format("seek {}", event_of(other.workspace, arguments, event_flag)));
  }
  const Array& array = other.workspace.arrays.at(arguments.text(name));
  const bool is_same = array.name == own.name && !other.workspace.recording.program.empty();
  return copy_to(
      engine.device(), other,
      is_same ? with_correction(own, array, other.workspace.allocation_of(array)) : array);
}

}  // namespace gridscope
