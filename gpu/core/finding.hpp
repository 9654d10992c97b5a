// A rule that was broken, with its numbers and the fix.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace gridscope {

enum class Severity { error, warning, note };
constexpr auto names_of(Severity) { return std::array{"error", "warning", "note"}; }

struct SourcePlace {
  std::string function;
  std::string file;  // empty where it is not known
  int64_t line = 0;

  auto operator<=>(const SourcePlace&) const = default;
};

struct Finding {
  std::string kind;  // "overrun", "ignored-setting", ...
  Severity severity = Severity::warning;
  std::string message;
  std::string subject;        // the array, texture or grid that shows it; may be empty
  int64_t offset_bytes = -1;  // the first byte concerned, in the subject's allocation; -1 if none
  int64_t event = 0;          // the event that raised it; 0 if none
  int64_t other_event = 0;    // the earlier of two events that are at odds
  int64_t count = 1;          // of the times that it came up at this place in the program
  // Of a thread that did it, x first.
  std::optional<std::array<int64_t, 3>> block;
  std::optional<std::array<int64_t, 3>> thread;
  // In a recording: the lines of the call, of the kernel's access, and of the other event's call.
  SourcePlace source;
  SourcePlace kernel_source;
  SourcePlace other_source;

  bool operator==(const Finding&) const = default;
};

}  // namespace gridscope
