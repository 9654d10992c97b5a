// Paints an array's memory map, and gathers what its labels and its legend need.
#pragma once

#include <set>

#include "app/analysis/byte_history.hpp"
#include "app/workspace/memsets/map_settings.hpp"

namespace gridscope {

struct MapLabels {
  MapStyle style;
  std::set<ByteState> states;  // those of written bytes that the map may have
  bool has_nan = false;
  bool has_infinity = false;
  MapRect rect;
  std::vector<MapCell> cells;  // of `rect`; none while they are too small for a label
};

// `label_pixels` is the least height of a row, and width of a scalar, that has room for text.
MapLabels paint_memory(Engine& engine, const Array& array, const Viewport& viewport,
                       PictureView picture, double label_pixels);

// What the timeline says about the whole array, at the cursor.
struct MapSurvey {
  static constexpr std::size_t most_gaps = 256;
  static constexpr std::size_t most_writers = 8;

  ArrayCoverage coverage;
  std::vector<EventId> writers;  // the latest that are still some byte's last writer, oldest first
  bool has_more_writers = false;
};

MapSurvey survey_of(const Workspace& workspace, const Array& array);

}  // namespace gridscope
