#include "gpu/mpm/physics/mesh_tree.hpp"

#include <algorithm>

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

constexpr int32_t leaf_triangles = 4;

void build(MeshTree& tree, int32_t index, int32_t first, int32_t count) {
  const auto begin = tree.triangles.begin() + first;
  MeshNode node{.min = glm::vec3(INFINITY),
                .first = first,
                .max = glm::vec3(-INFINITY),
                .triangle_count = count};
  for (auto triangle = begin; triangle != begin + count; ++triangle) {
    for (const glm::vec3 corner : triangle->corners) {
      node.min = glm::min(node.min, corner);
      node.max = glm::max(node.max, corner);
    }
  }
  if (count > leaf_triangles) {
    const glm::vec3 size = node.max - node.min;
    const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    const int32_t half = count / 2;
    std::ranges::nth_element(begin, begin + half, begin + count, {}, [&](const Triangle& each) {
      return each.corners[0][axis] + each.corners[1][axis] + each.corners[2][axis];
    });
    node.first = static_cast<int32_t>(tree.nodes.size());
    node.triangle_count = 0;
    tree.nodes.resize(tree.nodes.size() + 2);
    build(tree, node.first, first, half);
    build(tree, node.first + 1, first + half, count - half);
  }
  tree.nodes[index] = node;
}

}  // namespace

MeshTree::MeshTree(const TriangleMesh& mesh) : nodes(1) {
  for (const glm::ivec3 indices : mesh.triangles) {
    const glm::vec3 a = mesh.vertices[indices.x];
    const glm::vec3 b = mesh.vertices[indices.y];
    const glm::vec3 c = mesh.vertices[indices.z];
    const glm::dvec3 area = glm::cross(glm::dvec3(b - a), glm::dvec3(c - a));
    if (glm::length(area) > 0) triangles.push_back({{a, b, c}, glm::normalize(area)});
  }
  if (triangles.empty()) refuse("a mesh collider needs a triangle or a segment that has a size");
  build(*this, 0, 0, static_cast<int32_t>(triangles.size()));
}

}  // namespace gridscope
