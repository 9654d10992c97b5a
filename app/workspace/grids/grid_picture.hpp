// The views of a grid, a volume or points as pictures, and what lies under a pixel of each.
#pragma once

#include "app/workspace/engine.hpp"
#include "app/workspace/grids/grid_inspection.hpp"
#include "gpu/world/color_key.hpp"
#include "gpu/world/display.hpp"
#include "gpu/world/lens.hpp"
#include "gpu/world/queries.hpp"
#include "gpu/world/region.hpp"
#include "gpu/world/tiling.hpp"
#include "gpu/world/volume_painter.hpp"
#include "gpu/world/world_pick.hpp"

namespace gridscope {

// The world alone; the previous grid beside the next; the world beside its hash table and pool.
// The last two show a plain array.
enum class GridViewKind { world, compare, memory, volume, points };
constexpr auto names_of(GridViewKind) {
  return std::array{"grid", "grid-compare", "grid-memory", "volume", "points"};
}

// Of the part that shows the world, or of each of the two.
inline int world_width(GridViewKind kind, int picture_width) {
  return std::max(kind == GridViewKind::compare || kind == GridViewKind::memory ? picture_width / 2
                                                                                : picture_width,
                  1);
}

struct GridPictureSize {
  int width = 0;
  int height = 0;
  float scale = 1;  // of text and lines
};

// Where things are in a picture, for drawing over it. Its regions have no pixels.
struct GridLayout {
  struct Part {
    Region region;
    Lens lens;  // counts from the region's corner
    bool is_previous = false;
    WorldDisplay display;  // with what the view itself insists on
  };
  GridViewKind kind = GridViewKind::world;
  std::vector<Part> parts;  // the next grid is last
  FlatCamera flat;          // the pane's cameras, settled
  OrbitCamera orbit;
  Bounds stage;
  Region hash_region, pool_region;
  Tiling hash, pool;  // each counts from its region's corner
};

// A value to write into a node's cell.
struct NodeLabel {
  glm::ivec3 node;
  std::string text;
  Rgba ink = 0;
};

struct GridPicture {
  GridLayout layout;
  std::vector<std::vector<NodeLabel>> labels;  // by part; none where cells are too small
  std::vector<ColorKey> legend;
  ColorKey hash_key, pool_key;
  ProbeCensus census;  // of the hash table, where that is shown
  VolumeLook volume;
};

// Of the grid or the array in the pane. It holds until the next command.
World world_in(Engine& engine, const Pane& pane);
WorldDisplay display_in(const Workspace& workspace, const Pane& pane);
std::shared_ptr<const SelectionReport> selection_in(Engine& engine, const Pane& pane);
// What the display leaves to the data, as a picture would have it.
VolumeLook volume_in(Engine& engine, const Pane& pane);
// Frees what was kept for subjects that no pane shows.
void forget_hidden_worlds(Engine& engine);

GridPicture paint_grid(Engine& engine, const Pane& pane, const PictureView& picture, float scale,
                       bool smooth);
// With `as_block`, a particle or a node stands for its block.
WorldPick pick_in_grid(Engine& engine, const Pane& pane, const GridPictureSize& size,
                       glm::ivec2 pixel, bool as_block);

}  // namespace gridscope
