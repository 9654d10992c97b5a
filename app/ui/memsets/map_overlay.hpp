// What is drawn over one picture of a memory map: values, outlines, rulers and the legend.
#pragma once

#include "app/ui/memsets/shared.hpp"

namespace gridscope {

// A painted map with all that describes it, since the workspace may have moved on.
struct MapNotes {
  Target target;
  MapGrid grid;
  Viewport viewport;
  MapLabels labels;
};

struct MapOverlay {
  Area area;
  const MapNotes& notes;

  void draw_values() const;
  // Rings around the gaps that are too small to see.
  void draw_gaps(const Tally& unwritten) const;
  // A badge at its first byte. Call it while the view's surface is ImGui's last item.
  void draw_finding(const Finding& finding) const;
  // Under the last row: how wide the elements are, and the pitch.
  void draw_dimensions() const;
  Area draw_map_rulers() const;
  void draw_map_legend(const Area& free, const Workspace& workspace, const MapSurvey* survey) const;

  // Tells one byte from the rest of its element, where cells are wide enough.
  void underline(int64_t byte, Rgba color) const;
  // `fill_alpha` is 0 for none. Returns the topmost box, if any is in sight.
  std::optional<Area> outline(const Footprint& footprint, Rgba color, std::string_view label = {},
                              uint32_t fill_alpha = 0) const;
};

}  // namespace gridscope
