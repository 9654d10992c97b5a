// Commands that ask about a recording's calls, or search any timeline.
#pragma once

#include "app/commands/command.hpp"
#include "app/commands/subject.hpp"
#include "app/workspace/recording/time_travel.hpp"

namespace gridscope {

void add_recording_commands(CommandTable& table);

// The array that the parameter names, after the event that the flag gives, or else at the cursor.
HeldView array_at(Engine& engine, const Arguments& arguments, std::string_view name,
                  std::string_view event_flag);
// The same from the capture that `path_flag` gives, brought onto the device.
HeldView array_in_capture(Device& device, const Arguments& arguments, std::string_view name,
                          std::string_view event_flag, std::string_view path_flag);

// As `call` replies: with the arguments' values, and their pointers named.
Json describe_call(const Workspace& workspace, EventId event);
// As `writer` replies.
Json describe_writer(const Workspace& workspace, AllocationId allocation, int64_t offset_bytes);

}  // namespace gridscope
