// What a grid's view shows, and how it is coloured.
#pragma once

#include <optional>
#include <string>
#include <vector>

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

// `automatic` is a surface for a level set, fog for fog and for a dense array, and voxels for other
// VDBs. It leaves the rest to be drawn node by node.
enum class VolumeStyle { off, automatic, surface, threshold, fog };
constexpr auto names_of(VolumeStyle) {
  return std::array{"off", "auto", "surface", "threshold", "fog"};
}

// How far down a tree's nodes are outlined.
enum class TreeLevels { off, upper, lower, leaves };
constexpr auto names_of(TreeLevels) { return std::array{"off", "upper", "lower", "leaves"}; }

// Corners of a line from value to opacity, both from 0 to 1: the value runs over the colour scale.
using OpacityCurve = std::vector<std::array<double, 2>>;
inline constexpr int most_opacity_points = 64;

// What is unset comes from the data.
struct VolumeDisplay {
  VolumeStyle style = VolumeStyle::off;
  std::optional<double> iso;
  std::optional<double> threshold;
  OpacityCurve opacity;
  // The least and then the greatest x, y and z that are drawn: of nodes, or of points.
  std::optional<std::array<double, 6>> clip;
  TreeLevels levels = TreeLevels::off;

  bool operator==(const VolumeDisplay&) const = default;
};

struct PointDisplay {
  std::string position;  // a field of the array; empty for the likeliest
  std::string color_by;  // a field, a column or another array; empty for none
  double size = 1;

  bool operator==(const PointDisplay&) const = default;
};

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
  VolumeDisplay volume;  // of the field `nodes`
  PointDisplay points;
  // Of nodes and points.
  std::optional<Colormap> colormap;
  std::optional<std::array<double, 2>> range;

  bool operator==(const WorldDisplay&) const = default;
};

}  // namespace gridscope
