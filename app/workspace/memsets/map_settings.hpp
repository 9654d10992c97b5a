// What the memory map shows: its colouring for each array, and the memset that is being drafted.
#pragma once

#include "app/workspace/memsets/action.hpp"
#include "gpu/memset/memory_map.hpp"

namespace gridscope {

struct MapSettings {
  static constexpr int64_t most_row_bytes = int64_t{1} << 40;

  std::optional<MapColoring> coloring;  // unset: by state once a memset has run
  int64_t row_bytes = 0;                // 0: the array's own rows
};

// What the editor holds. CUDA may refuse it.
struct MemsetDraft {
  MemsetAction action;
  std::string value;  // as typed
  bool shown = true;  // its outline is hidden once it has run
};

struct MemoryMaps {
  std::map<std::string, MapSettings> settings;  // by array
  std::optional<MemsetDraft> draft;

  MapSettings settings_of(const std::string& array) const;
};

MapColoring coloring_of(const Workspace& workspace, const Array& array);

}  // namespace gridscope
