// Reads meshes and point clouds from PLY, OBJ and STL files, and writes point clouds as PLY.
#pragma once

#include <filesystem>
#include <span>

#include "gpu/matter/scene.hpp"

namespace gridscope {

// Polygons become triangles, and all parts one mesh. A point cloud has no triangles. No other file
// is read, whatever this one names.
TriangleMesh read_mesh(const std::filesystem::path& path);

struct PlyPoint {
  glm::vec3 position;
  glm::vec3 velocity;
  uint32_t material;
  uint32_t failed;
};
void write_ply(const std::filesystem::path& path, std::span<const PlyPoint> points);

}  // namespace gridscope
