#include "app/workspace/grids/grid_picture.hpp"

#include "app/workspace/grids/grid_world.hpp"
#include "gpu/world/memory_picture.hpp"
#include "gpu/world/world_painter.hpp"

namespace gridscope {
namespace {

struct Painters {
  WorldPainter world;
  Colorist pool;
};

// Nodes and changes are the point of comparing, and in 3D they show only on a slice.
std::array<WorldDisplay, 2> displays_to_compare(const World& world, WorldDisplay next) {
  next.particles = ParticleColoring::off;
  next.blocks = BlockColoring::change;
  next.block_style = BlockStyle::wire;
  if (!world.grid.has_field(next.nodes)) next.nodes = "mass";
  if (next.slice == SliceAxis::off) {
    next.slice = SliceAxis::z;
    next.slice_node = world.grid.blocks.node_near(world.focus).z;
  }
  WorldDisplay previous = next;
  if (next.nodes == "prev_mass") previous.nodes = "mass";  // which it is copied from
  return {previous, next};
}

void lay_out_memory(GridLayout& layout, const BlockGrid& grid, int left,
                    const GridPictureSize& size) {
  const auto margin = static_cast<int>(14 * size.scale);
  const auto heading = static_cast<int>(58 * size.scale);
  const int split = size.height * 2 / 5;
  layout.hash_region = {{}, left, 0, size.width - left, split};
  layout.pool_region = {{}, left, split, size.width - left, size.height - split};
  const auto fitting = [&](int64_t slots, const Region& region) {
    return Tiling::fitting(slots, {margin, heading},
                           {region.width - 2 * margin, region.height - heading - margin});
  };
  layout.hash = fitting(grid.table.capacity, layout.hash_region);
  layout.pool = fitting(grid.slot_count, layout.pool_region);
}

GridLayout layout_of(const Workspace& workspace, const World& world, const Pane& pane,
                     const GridPictureSize& size) {
  GridLayout layout{.kind = parse_enum<GridViewKind>(pane.view, "the view"), .stage = world.stage};
  const WorldDisplay display = workspace.get<GridState>().display_of(pane.subject);
  const int width = std::max(layout.kind == GridViewKind::world ? size.width : size.width / 2, 1);
  layout.flat = settled(pane.flat, world.stage, width, size.height);
  layout.orbit = settled(pane.orbit, world.stage, width, size.height);
  const Lens lens = lens_of(world, layout.flat, layout.orbit, width, size.height);
  layout.parts = {{{{}, 0, 0, width, size.height}, lens, false, display}};
  if (layout.kind == GridViewKind::memory) lay_out_memory(layout, world.grid.blocks, width, size);
  if (layout.kind == GridViewKind::compare && world.other) {
    const std::array displays = displays_to_compare(world, display);
    layout.parts = {{{{}, 0, 0, width, size.height}, lens, true, displays[0]},
                    {{{}, width, 0, size.width - width, size.height}, lens, false, displays[1]}};
  }
  return layout;
}

WorldShot shot_of(const Workspace& workspace, const GridLayout& layout, std::size_t part,
                  float scale) {
  return {.display = layout.parts[part].display,
          .lens = layout.parts[part].lens,
          .theme = workspace.theme,
          .compared = layout.parts.size() == 2 ? layout.parts[1 - part].display.nodes : "",
          .pen_width = scale};
}

Region on(const PictureView& picture, Region region) {
  region.picture = picture;
  return region;
}

void paint_memory(Engine& engine, const World& world, const PictureView& picture,
                  GridPicture& painted) {
  const GridLayout& layout = painted.layout;
  const ThemeName theme = engine.workspace.theme;
  const std::string& shown = layout.parts.front().display.nodes;
  const WorldDisplay display{
      .particles = ParticleColoring::off,
      .blocks = BlockColoring::off,
      .nodes = world.grid.has_field(shown) ? shown : world.grid.fields.front().name};
  const WorldColors colors =
      engine.part<Painters>().pool.choose(engine.device(), world, display, theme, "");
  painted.hash_key = paint_hash_table(engine.device(), world.grid.blocks, theme,
                                      on(picture, layout.hash_region), layout.hash);
  paint_node_pool(engine.device(), colors, theme, on(picture, layout.pool_region), layout.pool);
  painted.pool_key = colors.legend.front();
}

}  // namespace

GridPicture paint_grid(Engine& engine, const Pane& pane, const PictureView& picture, float scale,
                       bool smooth) {
  const World world = world_of(engine, pane.subject);
  GridPicture painted{
      layout_of(engine.workspace, world, pane, {picture.width, picture.height, scale})};
  const GridLayout& layout = painted.layout;
  for (std::size_t i = 0; i < layout.parts.size(); ++i) {
    const GridLayout::Part& part = layout.parts[i];
    WorldShot shot = shot_of(engine.workspace, layout, i, scale);
    shot.smooth = smooth;
    painted.legend = engine.part<Painters>()
                         .world
                         .paint(engine.device(), part.is_previous ? world.previous() : world, shot,
                                on(picture, part.region))
                         .legend;
  }
  if (layout.kind == GridViewKind::memory) paint_memory(engine, world, picture, painted);
  return painted;
}

WorldPick pick_in_grid(Engine& engine, const Pane& pane, const GridPictureSize& size,
                       glm::ivec2 pixel) {
  const World world = world_of(engine, pane.subject);
  const GridLayout layout = layout_of(engine.workspace, world, pane, size);
  for (std::size_t i = 0; i < layout.parts.size(); ++i) {
    const GridLayout::Part& part = layout.parts[i];
    if (!part.region.contains(pixel)) continue;
    const glm::ivec2 at = pixel - part.region.corner();
    return engine.part<Painters>().world.pick(
        engine.device(), part.is_previous ? world.previous() : world,
        shot_of(engine.workspace, layout, i, size.scale), at.x, at.y);
  }
  const BlockGrid& grid = world.grid.blocks;
  const std::optional<glm::ivec3> block =
      layout.hash_region.contains(pixel)
          ? block_in_hash_slot(engine.device(), grid,
                               layout.hash.slot_at(pixel - layout.hash_region.corner()))
          : block_in_pool_slot(engine.device(), grid,
                               layout.pool.slot_at(pixel - layout.pool_region.corner()));
  return block ? WorldPick{WorldPick::Kind::block, *block} : WorldPick{};
}

}  // namespace gridscope
