// What `gridscope record` is asked to do.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace gridscope::record {

struct EventRange {
  int64_t first = 1;
  int64_t last = INT64_MAX;
};

struct Options {
  std::filesystem::path output;
  std::vector<std::string> command;
  bool patches = true;
  bool pools = true;
  bool keeps_all = true;             // contents, or only those around findings and at the end
  std::vector<std::string> kernels;  // parts of names; empty for all
  std::optional<EventRange> events;
  int64_t budget_bytes = int64_t{4} << 30;  // of compressed contents, for each process
  double wait_seconds = 5;
  std::string watched;
  int64_t watched_offset = 0;
};

}  // namespace gridscope::record
