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
MapGrid map_grid_of(const Workspace& workspace, const Array& array);

// The pane with the array's memory map, which it opens if need be. A graph stays in view.
Pane& show_memory_map(Workspace& workspace, const Array& array);
// Selects the byte, and shows it on that map near enough to read.
void reveal_byte(Workspace& workspace, const Array& array, int64_t offset_bytes);

}  // namespace gridscope
