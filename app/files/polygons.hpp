// The vertices and faces of a PLY or OBJ file. Assimp's readers for these drop, in silence, what is
// spaced or spelled in an unusual way, so it only cuts the polygons into triangles.
#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace gridscope {

struct Polygons {
  std::vector<glm::vec3> vertices;
  std::vector<int32_t> corners;  // of one face after another; each is a position in `vertices`
  std::vector<int32_t> sizes;    // how many corners each face has
};

// Both refuse what they cannot read, with its place.
Polygons polygons_of_ply(std::string_view bytes);
Polygons polygons_of_obj(std::string_view text);

}  // namespace gridscope
