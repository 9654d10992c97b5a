// Paints a world, and says what is under a pixel.
#pragma once

#include "gpu/world/collider_painter.hpp"
#include "gpu/world/coloring.hpp"
#include "gpu/world/lighting.hpp"
#include "gpu/world/particle_painter.hpp"
#include "gpu/world/region.hpp"
#include "gpu/world/volume_painter.hpp"
#include "gpu/world/world_pick.hpp"

namespace gridscope {

// How a world is looked at.
struct WorldShot {
  WorldDisplay display;
  Lens lens;
  ThemeName theme = ThemeName::dark;
  std::string compared;  // the field of the other grid that the nodes are compared with, if any
  bool smooth = true;    // four samples a pixel; or else one, and fewer rays than pixels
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
  const VolumeLook& choose_volume(Device& device, const World& world, const WorldDisplay& display,
                                  ThemeName theme) {
    return volume_.choose(device, world, display, theme, {});
  }
  // Of the latest picture or pick.
  const VolumeLook& volume() const { return volume_.look(); }

 private:
  WorldColors prepare(Device& device, const World& world, const WorldShot& shot);
  void draw(Device& device, const World& world, const WorldShot& shot, const WorldColors& colors,
            const Region& region);
  // All but a volume's surface.
  void draw_solids(Device& device, const World& world, const WorldShot& shot,
                   const WorldColors& colors, const Canvas& canvas);
  void draw_outlines(Device& device, const World& world, const WorldShot& shot,
                     const Scenery& scenery, const LineCanvas& canvas);
  void draw_lines(Device& device, const World& world, const WorldShot& shot,
                  const WorldColors& colors, const LineCanvas& canvas) const;
  Lighting light(Device& device, const World& world, const WorldShot& shot,
                 const WorldColors& colors);

  Colorist colorist_;
  ColliderPainter colliders_;
  ParticlePainter particles_;
  VolumePainter volume_;
  Scratch<Bounds> boxes_;
  Scratch<Pixel> small_;
  Scratch<uint64_t> solids_, lines_, shadows_;
};

}  // namespace gridscope
