// Draws a field of a 3D grid as a surface, as voxels over a threshold, or as fog.
#pragma once

#include "gpu/world/color_key.hpp"
#include "gpu/world/volume_kernels.hpp"
#include "gpu/world/world.hpp"

namespace gridscope {

// A display with all that it left to the data filled in.
struct VolumeLook {
  VolumeStyle style = VolumeStyle::off;  // never `automatic`
  double iso = 0;
  double threshold = 0;
  OpacityCurve opacity;
  ColorScale scale;
  VolumeSummary summary;
  std::string field;

  bool is_shown() const { return style != VolumeStyle::off; }
};

// It keeps its working memory between frames, so use it with one device.
class VolumePainter {
 public:
  // Call it before drawing. Nothing is drawn in front of `cut`.
  const VolumeLook& choose(Device& device, const World& world, const WorldDisplay& display,
                           ThemeName theme, const Plane& cut);
  const VolumeLook& look() const { return look_; }

  // With one ray for each square of `ratio` samples a side, and with `refines` more at the edges.
  void draw_surface(Device& device, const Canvas& canvas, int ratio = 1, bool refines = false);
  FogLayer draw_fog(Device& device, const LineCanvas& canvas, glm::vec3 toward_lamp,
                    int pixels_per_ray);
  void draw_marks(Device& device, const Canvas& lines, float pen_width);
  // The bad node whose mark is at the pixel.
  std::optional<glm::ivec3> mark_at(const Lens& lens, glm::vec2 pixel, float pen_width) const;

 private:
  std::vector<TransferEntry> transfer() const;

  MeasuredVolume measured_;
  VolumeLook look_;
  VolumeSpace space_;
  float stage_nodes_ = 1;  // its diagonal
  Scratch<uint64_t> coarse_;
  Scratch<Pixel> fog_;
  Scratch<TransferEntry> transfer_;
  Scratch<BadNode> marks_;
};

// Everything, for no clip. A node's cell is drawn whole or not at all.
Bounds clip_in_nodes(const VolumeDisplay& display);
// The opacity at a place on the scale, from 0 to 1.
double opacity_at(const OpacityCurve& curve, double position);

}  // namespace gridscope
