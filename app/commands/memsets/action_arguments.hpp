// Memsets, copies and kernels as commands spell them, in both directions.
#pragma once

#include "app/capture/json.hpp"
#include "app/commands/language/arguments.hpp"
#include "app/workspace/memsets/map_settings.hpp"

namespace gridscope {

// The flags that every memset takes after --value, and those of the calls that are not nodes.
inline constexpr const char* memset_flags =
    "[--element-size 1|2|4] [--width ELEMENTS] [--height ROWS] [--pitch BYTES] [--offset BYTES]";
inline constexpr const char* call_flags = "[--call CALL] [--depth SLICES] [--slice-rows ROWS]";
inline constexpr const char* copy_flags = "[--from-offset BYTES] [--to-offset BYTES]";

// Without --width, each covers its whole array.
MemsetAction read_memset(const Workspace& workspace, const std::string& array,
                         const Arguments& arguments);
CopyAction read_copy(const Workspace& workspace, const Arguments& arguments);
KernelAction read_kernel(const Arguments& arguments);

// Changes what the flags name and keeps the rest. Refuses flags of another kind of node.
Action amend(const Workspace& workspace, Action action, const Arguments& arguments);

// The words that read_memset reads back as this draft, from the array's name on. `typed` stands
// for the value of one field.
std::string spell(const Workspace& workspace, const MemsetDraft& draft,
                  std::optional<MemsetField> changed = {}, const std::string& typed = "");

Json brief_findings(const std::vector<Finding>& findings);

}  // namespace gridscope
