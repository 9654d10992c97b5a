// Paints a world, and says what is under a pixel.
#pragma once

#include "gpu/world/collider_painter.hpp"
#include "gpu/world/coloring.hpp"
#include "gpu/world/lighting.hpp"
#include "gpu/world/particle_painter.hpp"
#include "gpu/world/region.hpp"
#include "gpu/world/world_pick.hpp"

namespace gridscope {

// How a world is looked at.
struct WorldShot {
  WorldDisplay display;
  Lens lens;
  ThemeName theme = ThemeName::dark;
  std::string compared;  // the field of the other grid that the nodes are compared with, if any
  bool smooth = true;    // four samples a pixel
  float pen_width = 1;   // pixels
};

// The layer of nodes that the shot shows; it has no plane in 3D without a slice.
Sheet sheet_of(const BlockGrid& grid, const WorldShot& shot);

// The camera of the world's dimension counts; it may be fitted.
Lens lens_of(const World& world, const FlatCamera& flat, const OrbitCamera& orbit, int width,
             int height);

// It keeps its working memory between frames, so use it with one device.
class WorldPainter {
 public:
  // Returns the colours that it chose.
  WorldColors paint(Device& device, const World& world, const WorldShot& shot,
                    const Region& region);
  WorldPick pick(Device& device, const World& world, const WorldShot& shot, int x, int y);

 private:
  void draw_solids(Device& device, const WorldShot& shot, const WorldColors& colors,
                   const Canvas& canvas);
  void draw_lines(Device& device, const World& world, const WorldShot& shot,
                  const WorldColors& colors, const LineCanvas& canvas) const;
  Lighting light(Device& device, const World& world, const WorldShot& shot,
                 const WorldColors& colors);

  Colorist colorist_;
  ColliderPainter colliders_;
  ParticlePainter particles_;
  Scratch<uint64_t> solids_, lines_, shadows_;
};

}  // namespace gridscope
