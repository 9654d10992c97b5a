// What a triangle mesh encloses: whether it is closed, its volume, and the lattice points inside.
#pragma once

#include "gpu/mpm/body.hpp"

namespace gridscope {

// Joins vertices that have the same position, and drops triangles that are then a line.
TriangleMesh weld(const TriangleMesh& mesh);

struct MeshSurvey {
  int64_t open_edges = 0;  // that an odd number of triangles share
  bool oriented = true;    // neighbours wind the same way
  double volume = 0;       // if it is closed and oriented; negative if it is inside out
};
MeshSurvey survey(const TriangleMesh& welded);

// In 3D a point is inside where rays along two of the three axes say so, which bridges the holes of
// an open mesh. In 2D it is inside the mesh's outline, seen along z.
std::vector<glm::vec3> points_inside(const TriangleMesh& welded, const Lattice& lattice);

// A polyline in the plane z = 0 as a mesh collider. The solid is on the right of its direction.
TriangleMesh extrude_polyline(const std::vector<glm::dvec3>& points);

}  // namespace gridscope
