// Chooses a world's colours, and says what they mean.
#pragma once

#include "gpu/world/color_key.hpp"
#include "gpu/world/looks.hpp"
#include "gpu/world/scratch.hpp"
#include "gpu/world/world.hpp"

namespace gridscope {

struct VolumeLook;

struct WorldColors {
  Scenery scenery{};
  ParticleLook particles;
  BlockLook blocks;  // its summaries last until the next call of Colorist::choose
  NodeLook nodes;
  ColorScale points;
  NodeField arrows;
  double longest_arrow = 0;
  std::vector<ColorKey> legend;
};

Scenery scenery_of(ThemeName theme);
Rgba color_of_material(const Scene& scene, int material, ThemeName theme);

// With the display's own map and range where it has them.
ColorScale scale_of(const Extremes& range, const WorldDisplay& display, Colormap usual,
                    const Palette& palette);

// For values of the field within `range`.
NodeLook node_look(const GridField& field, const Extremes& range, const Palette& palette);

class Colorist {
 public:
  // Reads back only the ranges, and only when the world or the display has changed. With a
  // `compared` field of the other grid, both grids share the nodes' scale, and nodes that differ
  // are marked. A field that the grid lacks is not shown. The nodes share the scale of a `volume`
  // that is shown.
  WorldColors choose(Device& device, const World& world, const WorldDisplay& display,
                     ThemeName theme, const std::string& compared,
                     const VolumeLook* volume = nullptr);

 private:
  struct Ranges {
    Extremes block_mass, nodes, arrows, compression;
  };
  struct Question {
    std::string version;
    WorldDisplay display;
    std::string compared;

    bool operator==(const Question&) const = default;
  };
  Ranges measure(Device& device, const World& world, const WorldColors& colors, bool with_nodes);

  Scratch<BlockSummary> summaries_;
  Scratch<Ranges> ranges_;
  Question asked_;
  Ranges measured_;
  BlockSummary* block_summaries_ = nullptr;
};

}  // namespace gridscope
