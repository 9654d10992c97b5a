// A rule that was broken, with its numbers and the fix.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace gridscope {

enum class Severity { error, warning, note };
constexpr auto names_of(Severity) { return std::array{"error", "warning", "note"}; }

struct Finding {
  std::string kind;  // "overrun", "ignored-setting", ...
  Severity severity = Severity::warning;
  std::string message;
  std::string subject;        // the array, texture or grid that shows it; may be empty
  int64_t offset_bytes = -1;  // the first byte concerned, in the subject's allocation; -1 if none
  int64_t event = 0;          // the event that raised it; 0 if none

  bool operator==(const Finding&) const = default;
};

}  // namespace gridscope
