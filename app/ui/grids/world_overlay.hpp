// What is drawn over a picture of a world: the selection, values in cells, axes and a legend.
#pragma once

#include "app/ui/ui.hpp"
#include "app/workspace/grids/grid_inspection.hpp"
#include "app/workspace/grids/grid_picture.hpp"

namespace gridscope {

Area area_of(const Area& picture, const Region& region);

// Draws within one part of a picture, for as long as it lives.
class WorldOverlay {
 public:
  WorldOverlay(const Area& picture, const GridLayout::Part& part);
  WorldOverlay(const WorldOverlay&) = delete;
  WorldOverlay& operator=(const WorldOverlay&) = delete;
  ~WorldOverlay() { draw_.PopClipRect(); }

  const Area& area() const { return area_; }
  // Nothing for a point that is behind the eye, or far outside.
  std::optional<ImVec2> place_of(glm::vec3 point) const;

  void draw_values(const std::vector<NodeLabel>& labels, float cell_width) const;
  void draw_selection(const SelectionReport& report) const;
  void draw_hover(const SelectionReport& report) const;
  // In the lower right corner: the axes in 3D, and a bar of a round length in 2D.
  void draw_bearings(std::string_view length_unit) const;

 private:
  float pixels_per_metre(glm::vec3 point) const;
  void draw_line(Segment segment, Rgba color, float width) const;
  void draw_box(const Bounds& box, Rgba color, float width) const;
  void draw_ring(const ParticleReport& particle, int dim, Rgba color) const;
  void draw_stencil(const ParticleReport& particle, const BlockGrid& grid) const;
  void draw_axes() const;
  void draw_scale_bar(std::string_view unit) const;

  Area area_;
  Lens lens_;
  ImDrawList& draw_ = *ImGui::GetWindowDrawList();
};

void draw_color_keys(const Area& area, const std::vector<ColorKey>& keys);

}  // namespace gridscope
