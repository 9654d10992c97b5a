// The colours of particles, blocks and nodes, as plain data that kernels take by value.
#pragma once

#include "gpu/grid/grid_view.hpp"
#include "gpu/matter/scene.hpp"
#include "gpu/world/measure_kernels.hpp"

namespace gridscope {

// The colours of the things that carry no data.
struct Scenery {
  Rgba sky_top, sky_bottom;
  Rgba floor, floor_line;
  Rgba collider, collider_line;
  Rgba empty_block;
  Rgba zero_node;
  Rgba arrow;
  Rgba fault;  // a block that a finding is about
  Rgba changed;
  Rgba broken;
  Rgba foam;
  Rgba added, kept, freed;
  float shadow_strength;
  Rgba surface_above, surface_below;  // by the side that is seen
  Rgba inactive;
  std::array<Rgba, 3> levels;  // of a tree
};

// Bits that look random, and are the same on every run.
GS_HD inline uint32_t scrambled(uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15;
  return static_cast<uint32_t>((number ^ number >> 29) * 0xBF58476D1CE4E5B9 >> 32);
}

struct ParticleSize {
  int32_t dim = 3;
  float radius_in_spacings = 0;
  float most_spacing = 0;  // m

  GS_HD float radius(float volume) const {
    return radius_in_spacings *
           std::min(dim == 2 ? std::sqrt(volume) : std::cbrt(volume), most_spacing);
  }
};

struct ParticleLook {
  ParticleView particles;
  ParticleColoring coloring = ParticleColoring::off;
  ColorScale scale;
  ParticleSize size;
  std::array<Rgba, max_materials> materials{};  // alpha: how far speed turns it to foam
  std::array<Rgba, 8> categories{};

  GS_HD Rgba color(int32_t place, const BlockGrid& grid, const Scenery& scenery) const {
    if (coloring == ParticleColoring::compression) return scale(compression_of(particles, place));
    if (coloring == ParticleColoring::block) {
      if (particles.header(place) == no_header) return scenery.empty_block;
      // Blocks that touch differ in the parity of a coordinate, and so in colour.
      const glm::ivec3 home = block_of_key(grid.keys[particles.header(place)]);
      return categories[(home.x & 1) | (home.y & 1) << 1 | (home.z & 1) << 2];
    }
    const float speed = glm::length(particles.velocity(place));
    if (coloring == ParticleColoring::speed) return scale(speed);
    const ParticleTag tag = particles.tag(place);
    const Rgba own = materials[tag.material];
    const float foam = channel_of(own, 3) / 255.0F * ramp(0.15F, 1, scale.position_of(speed));
    const float grain = static_cast<float>(scrambled(particles.id(place)) & 255) / 255;
    return mix(tag.broken != 0 ? scenery.broken : mix(own, scenery.foam, foam), 0, 0.14F * grain);
  }
};

struct BlockTint {
  Rgba color = 0;
  float emphasis = 0;  // 0 for a block of little interest, up to 1
};

// Entries number the grid's blocks by header id, then those of the other grid. Of the latter only
// freed blocks are drawn.
struct BlockLook {
  BlockGrid grid;
  BlockGrid other;           // the substep before or after; no blocks if there is none
  bool is_previous = false;  // whether `other` came after
  bool shows_freed = false;
  BlockColoring coloring = BlockColoring::off;
  const BlockSummary* summaries = nullptr;  // only for occupancy and mass
  ColorScale scale;

  GS_HD int32_t entry_count() const { return grid.count + (shows_freed ? other.count : 0); }
  // no_block for an entry that is not drawn.
  GS_HD BlockKey key_at(int32_t entry) const {
    if (entry < grid.count) return grid.keys[entry];
    const BlockKey key = other.keys[entry - grid.count];
    return grid.find(block_of_key(key)) == no_header ? key : no_block;
  }
  GS_HD int32_t entry_of(glm::ivec3 block) const {
    const int32_t header = grid.find(block);
    if (header != no_header || !shows_freed) return header;
    const int32_t freed = other.find(block);
    return freed == no_header ? no_header : grid.count + freed;
  }

  GS_HD BlockTint tint(int32_t entry, const Scenery& scenery) const {
    if (entry >= grid.count) return {scenery.freed, 1};
    if (grid.faulty != nullptr && grid.faulty[entry] != 0) return {scenery.fault, 1};
    if (coloring == BlockColoring::off) return {scenery.empty_block, 0};
    if (coloring == BlockColoring::header) return {scale(entry), 0.5F};
    if (coloring == BlockColoring::change) {
      if (other.find(block_of_key(grid.keys[entry])) != no_header) return {scenery.kept, 0.1F};
      return {is_previous ? scenery.freed : scenery.added, 1};
    }
    const BlockSummary summary = summaries[entry];
    if (summary.nodes_with_mass == 0) return {scenery.empty_block, 0};
    const double occupancy = 100.0 * summary.nodes_with_mass / grid.nodes_per_block();
    return {scale(coloring == BlockColoring::mass ? summary.mass : occupancy), 0.6F};
  }
};

struct NodeLook {
  NodeField field;
  NodeField other_field;  // the same of the other grid, where changes are marked
  bool categorical = false;
  bool blanks_zero = true;  // where nothing else says which nodes are empty
  ColorScale scale;
  std::array<Rgba, 8> categories{};

  GS_HD Rgba color(double value, const Scenery& scenery) const {
    if (value == 0 && blanks_zero) return scenery.zero_node;
    return categorical ? categories[static_cast<uint64_t>(value) % categories.size()]
                       : scale(value);
  }

  GS_HD bool changed(const NodePlace& here, const NodePlace& there) const {
    for (int i = 0; i < field.bytes.lanes; ++i) {
      if (field.lane(here, i) != other_field.lane(there, i)) return true;
    }
    return false;
  }
};

// One layer of nodes: the whole of a 2D grid, or the slice through a 3D one.
struct Sheet {
  Plane plane;  // it faces the eye, and what lies in front is cut away; none without a slice
  glm::ivec3 axis{0};
  int32_t node = 0;
  Bounds clip = Bounds::everything();

  GS_HD int32_t along(glm::ivec3 v) const { return v.x * axis.x + v.y * axis.y + v.z * axis.z; }
  GS_HD glm::ivec3 node_near(const BlockGrid& grid, glm::vec3 point) const {
    return grid.node_near(point) * (1 - axis) + axis * node;
  }
};

}  // namespace gridscope
