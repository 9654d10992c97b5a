// What a grid's view shows, and how it is coloured.
#pragma once

#include <optional>
#include <string>

#include "gpu/picture/color_scale.hpp"

namespace gridscope {

enum class ParticleColoring { off, material, speed, compression, block };
constexpr auto names_of(ParticleColoring) {
  return std::array{"off", "material", "speed", "compression", "block"};
}

enum class BlockColoring { off, occupancy, mass, header, change };
constexpr auto names_of(BlockColoring) {
  return std::array{"off", "occupancy", "mass", "header", "change"};
}

enum class BlockStyle { wire, solid };
constexpr auto names_of(BlockStyle) { return std::array{"wire", "solid"}; }

enum class SliceAxis { off, x, y, z };
constexpr auto names_of(SliceAxis) { return std::array{"off", "x", "y", "z"}; }

struct WorldDisplay {
  ParticleColoring particles = ParticleColoring::material;
  BlockColoring blocks = BlockColoring::occupancy;
  BlockStyle block_style = BlockStyle::wire;
  std::string nodes;   // the field that colours them; empty for no nodes
  std::string arrows;  // a vector field; empty for none
  // In 3D: one layer of nodes, with everything between it and the eye cut away.
  SliceAxis slice = SliceAxis::off;
  int32_t slice_node = 0;
  bool colliders = true;
  bool shadows = true;

  bool operator==(const WorldDisplay&) const = default;
};

}  // namespace gridscope
