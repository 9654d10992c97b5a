// Colours one layer of the grid: the whole of a 2D one, or the slice through a 3D one.
#pragma once

#include "gpu/world/lighting.hpp"
#include "gpu/world/looks.hpp"

namespace gridscope {

struct Wash {
  Rgba color = 0;
  float opacity = 0;

  // As one of several samples of a pixel.
  GS_HD void add(const Wash& sample, float share) {
    if (sample.opacity == 0) return;
    opacity += share * sample.opacity;
    color = mix(color, sample.color, share * sample.opacity / opacity);
  }
  GS_HD glm::vec3 over(glm::vec3 under) const {
    return opacity == 0 ? under : glm::mix(under, unpacked(color), opacity);
  }
};

// What a pixel shows of the sheet.
struct SheetSample {
  float depth = infinitely_far;
  Wash fill;
  Wash border;  // of a block
};

// The block and the node that a thread saw last. Its next pixel mostly sees them too.
struct SheetMemory {
  Bounds block_box;
  glm::ivec3 block{0};
  int32_t entry = no_header;
  BlockTint tint;
  Bounds node_box;
  Rgba node_color = 0;
  bool node_changed = false;
  bool is_active_tile = false;
};

struct SheetShader {
  Sheet sheet;
  const BlockLook& blocks;
  const NodeLook& nodes;
  const Scenery& scenery;
  bool solid;  // the blocks' style
  SheetMemory seen;

  // `scale` is pen widths per metre, at that depth.
  GS_HD SheetSample at(glm::vec3 point, float depth, float scale) {
    const BlockGrid& grid = blocks.grid;
    if (!(margin(sheet.clip, point) >= 0)) return {};
    if (!(margin(seen.block_box, point) >= 0)) enter_block(point);
    if (seen.is_active_tile) return {depth, {seen.node_color, 1}};
    if (seen.entry == no_header) return {};
    SheetSample sample{.depth = depth};
    if (blocks.coloring != BlockColoring::off) {
      const BlockTint tint = seen.tint;
      const float inset = margin(seen.block_box, point) * scale;
      const float border = std::clamp(1.1F + 0.8F * tint.emphasis - inset, 0.0F, 1.0F);
      const float clarity = 0.25F + 0.75F * ramp(4, 28, seen.block_box.size().x * scale);
      sample.fill = {tint.color, solid ? 0.85F : 0.05F + 0.24F * tint.emphasis};
      sample.border = {tint.color, border * clarity * (0.3F + 0.6F * tint.emphasis)};
    }
    if (nodes.field.exists() && seen.entry < grid.count && grid.slot_of(seen.entry) >= 0) {
      if (!(margin(seen.node_box, point) >= 0)) enter_node(point);
      const float tile = grid.cell_width * scale;
      const float inset = margin(seen.node_box, point) * scale;
      const float gap = ramp(4, 14, tile) * std::clamp(1.1F - inset, 0.0F, 1.0F);
      const Rgba color = seen.node_changed
                             ? mix(seen.node_color, ink_on(seen.node_color), dot_at(point, scale))
                             : seen.node_color;
      sample.fill = {mix(color, scenery.sky_top, 0.6F * gap), 1};
    }
    return sample;
  }

 private:
  // How far inside a box a point of the sheet is.
  GS_HD float margin(const Bounds& box, glm::vec3 point) const {
    const glm::vec3 inside =
        glm::min(point - box.low, box.high - point) + glm::vec3(sheet.axis) * 1e30F;
    return std::min(std::min(inside.x, inside.y), inside.z);
  }

  // How much of a pixel the mark of a changed node covers. It moves aside for a written value.
  GS_HD float dot_at(glm::vec3 point, float scale) const {
    const float tile = blocks.grid.cell_width * scale;
    const glm::vec3 center =
        seen.node_box.center() + (tile >= 40 ? 0.34F * blocks.grid.cell_width : 0);
    const float away = glm::length((point - center) * glm::vec3(1 - sheet.axis)) * scale;
    return std::min(0.12F * tile, 2.6F) + 0.5F - away;
  }

  GS_HD void enter_block(glm::vec3 point) {
    seen.block = blocks.grid.block_of(sheet.node_near(blocks.grid, point));
    seen.block_box = blocks.grid.box_of(seen.block);
    seen.entry = blocks.entry_of(seen.block);
    seen.node_box = {};
    if (seen.entry != no_header) seen.tint = blocks.tint(seen.entry, scenery);
    const NodePlace tile = seen.entry == no_header && nodes.field.exists()
                               ? blocks.grid.tile_of(seen.block * blocks.grid.side)
                               : NodePlace{};
    seen.is_active_tile = tile.is_in_active_tile;
    if (seen.is_active_tile) seen.node_color = nodes.color(nodes.field.value(tile), scenery);
  }

  GS_HD void enter_node(glm::vec3 point) {
    const BlockGrid& grid = blocks.grid;
    const glm::ivec3 first = seen.block * grid.side;
    const glm::ivec3 node = glm::clamp(sheet.node_near(grid, point), first, first + grid.side - 1);
    const NodePlace place{grid.slot_of(seen.entry), node - first};
    seen.node_box = grid.box_of_nodes(node, glm::ivec3(1));
    seen.node_color =
        grid.is_active(place) ? nodes.color(nodes.field.value(place), scenery) : scenery.inactive;
    if (!nodes.other_field.exists() || blocks.is_previous) return;
    const NodePlace there = blocks.other.place_of(node);
    seen.node_changed = there.slot >= 0 && nodes.changed(place, there);
  }
};

}  // namespace gridscope
