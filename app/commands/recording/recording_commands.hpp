// Commands that ask about a recording's calls, or search any timeline.
#pragma once

#include "app/commands/command.hpp"
#include "app/commands/subject.hpp"
#include "app/workspace/recording/time_travel.hpp"
#include "gpu/array/difference.hpp"

namespace gridscope {

void add_recording_commands(CommandTable& table);
void add_cause_commands(CommandTable& table);  // first, why, diverge and reveal

Tolerance tolerance_from(const Arguments& arguments);  // --atol and --rtol

// The array that the parameter names, after the event that the flag gives, or else at the cursor.
HeldView array_at(Engine& engine, const Arguments& arguments, std::string_view name,
                  std::string_view event_flag);
// The same from the capture that `path_flag` gives, brought onto the device. If it is `own`
// of another run, and its type was only inferred there, it takes that of `own`.
HeldView array_in_capture(Engine& engine, const Array& own, const Arguments& arguments,
                          std::string_view name, std::string_view event_flag,
                          std::string_view path_flag);

// As `call` replies: with the arguments' values, and their pointers named.
Json describe_call(const Workspace& workspace, EventId event);
// As `writer` replies.
Json describe_writer(const Workspace& workspace, const Array& array, int64_t offset_bytes);
// `block_reads` and `block_writes` of a kernel, where the recording followed its blocks.
Json describe_block(const Workspace& workspace, EventId event, int64_t block);
// The command that records the program again, with these options.
std::string record_again(const Recording& recording, const std::string& options);

}  // namespace gridscope
