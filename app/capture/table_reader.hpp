// Reads a capture's tables into a workspace, by the rules of its format's version.
#pragma once

#include "app/capture/capture_file.hpp"
#include "app/capture/json.hpp"
#include "app/trace/history.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

struct LoadedTables {
  Workspace workspace;                        // without its subjects
  std::map<std::string, std::string> states;  // JSON, by key
  std::map<int64_t, std::shared_ptr<Contents>> snapshots;

  Json state(const std::string& key) const;  // null if the file has none
};

// Events and calls stay in the file.
LoadedTables read_tables(const std::shared_ptr<CaptureFile>& file);
// Versions 1 and 2, whose events are all read at once.
LoadedTables read_early_tables(const std::shared_ptr<CaptureFile>& file);

// For both. A row has the columns id, size_bytes, pitch_bytes, row_bytes, owner, made_by and
// freed_by. Returns the makers' ids.
std::vector<EventId> read_allocations(TableRows& row, EventId event_count, Trace& trace);

}  // namespace gridscope
