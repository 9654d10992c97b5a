#include "gpu/mpm/mesh_fill.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>

#include <algorithm>
#include <numeric>

#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

// A ray along one axis, through the lattice points of a column, passes through a triangle.
struct Crossing {
  int64_t column;
  double depth;  // in lattice steps
  int direction;

  auto operator<=>(const Crossing&) const = default;
};

// Twice the signed area of a, b and the point. Two triangles that share the edge get exact
// opposites, and zero counts for one of them, so a ray along an edge crosses once.
double side_of_edge(glm::dvec2 a, glm::dvec2 b, glm::dvec2 point) {
  const bool swapped = std::tie(b.x, b.y) < std::tie(a.x, a.y);
  if (swapped) std::swap(a, b);
  const double area = (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
  return (swapped ? -1 : 1) * (area == 0 ? 1e-300 : area);
}

class Rays {
 public:
  Rays(const Lattice& lattice, int axis)
      : lattice_(lattice), counts_(lattice.counts()), axis_(axis) {}

  // Sorted along each column.
  std::vector<Crossing> crossings(const TriangleMesh& mesh) const {
    std::vector<Crossing> all;
    for (const glm::ivec3 triangle : mesh.triangles) {
      cross({in_steps(mesh.vertices[triangle.x]), in_steps(mesh.vertices[triangle.y]),
             in_steps(mesh.vertices[triangle.z])},
            all);
    }
    std::ranges::sort(all, std::less());
    return all;
  }

  // Adds a vote to the points of the column between two depths.
  void vote(int64_t column, double from, double to, std::vector<uint8_t>& votes) const {
    glm::i64vec3 at;
    at[across(0)] = column % counts_[across(0)];
    at[across(1)] = column / counts_[across(0)];
    const auto step = [&](double depth) {
      return static_cast<int64_t>(std::clamp<double>(std::ceil(depth), 0, counts_[axis_]));
    };
    for (at[axis_] = step(from); at[axis_] < step(to); ++at[axis_]) {
      ++votes[at.x + counts_.x * (at.y + counts_.y * at.z)];
    }
  }

 private:
  int across(int i) const { return (axis_ + 1 + i) % 3; }

  // Lattice points have whole x and y, and z runs along the ray. The nudge takes rays off the
  // vertices of meshes that are drawn on round numbers.
  glm::dvec3 in_steps(glm::dvec3 point) const {
    const glm::dvec3 steps = (point - lattice_.point({0, 0, 0})) / lattice_.spacing +
                             glm::dvec3(1.31e-7, 2.17e-7, 1.73e-7);
    return {steps[across(0)], steps[across(1)], steps[axis_]};
  }

  void cross(const std::array<glm::dvec3, 3>& corners, std::vector<Crossing>& all) const {
    const auto& [a, b, c] = corners;
    const glm::dvec2 last(counts_[across(0)] - 1, counts_[across(1)] - 1);
    const glm::dvec2 low = glm::max(glm::ceil(glm::dvec2(glm::min(a, glm::min(b, c)))), 0.0);
    const glm::dvec2 high = glm::min(glm::floor(glm::dvec2(glm::max(a, glm::max(b, c)))), last);
    for (auto y = static_cast<int64_t>(low.y); y <= high.y; ++y) {
      stop_if_cancelled();
      for (auto x = static_cast<int64_t>(low.x); x <= high.x; ++x) {
        const glm::dvec2 point(x, y);
        const glm::dvec3 shares(side_of_edge(b, c, point), side_of_edge(c, a, point),
                                side_of_edge(a, b, point));
        if ((shares.x > 0) != (shares.y > 0) || (shares.x > 0) != (shares.z > 0)) continue;
        all.push_back({x + counts_[across(0)] * y,
                       glm::dot(shares, {a.z, b.z, c.z}) / (shares.x + shares.y + shares.z),
                       shares.x > 0 ? 1 : -1});
      }
    }
  }

  const Lattice& lattice_;
  glm::i64vec3 counts_;
  int axis_;
};

// Counting windings keeps shells that overlap solid. Without an orientation, crossings alternate.
void vote_along(const Rays& rays, const TriangleMesh& mesh, bool oriented,
                std::vector<uint8_t>& votes) {
  const std::vector<Crossing> crossings = rays.crossings(mesh);
  int winding = 0;
  for (std::size_t i = 0; i + 1 < crossings.size(); ++i) {
    winding += crossings[i].direction;
    if (crossings[i + 1].column != crossings[i].column) {
      winding = 0;
    } else if (oriented ? winding != 0 : winding % 2 != 0) {
      rays.vote(crossings[i].column, crossings[i].depth, crossings[i + 1].depth, votes);
    }
  }
}

}  // namespace

TriangleMesh weld(const TriangleMesh& mesh) {
  std::vector<int> order(mesh.vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) {
    return std::tuple(mesh.vertices[i].x, mesh.vertices[i].y, mesh.vertices[i].z);
  });
  TriangleMesh welded;
  std::vector<int> renamed(order.size());
  for (const int i : order) {
    if (welded.vertices.empty() || welded.vertices.back() != mesh.vertices[i]) {
      welded.vertices.push_back(mesh.vertices[i]);
    }
    renamed[i] = static_cast<int>(welded.vertices.size()) - 1;
  }
  for (const glm::ivec3 old : mesh.triangles) {
    const glm::ivec3 now(renamed[old.x], renamed[old.y], renamed[old.z]);
    if (now.x != now.y && now.y != now.z && now.z != now.x) welded.triangles.push_back(now);
  }
  return welded;
}

MeshSurvey survey(const TriangleMesh& welded) {
  MeshSurvey result;
  std::vector<std::pair<int64_t, int>> edges;  // both ends, and the direction
  for (const glm::ivec3 triangle : welded.triangles) {
    const auto corner = [&](int i) {
      return glm::dvec3(welded.vertices[triangle[i]]) - glm::dvec3(welded.vertices.front());
    };
    result.volume += glm::dot(corner(0), glm::cross(corner(1), corner(2))) / 6;
    for (int i = 0; i < 3; ++i) {
      const int64_t from = triangle[i];
      const int64_t to = triangle[(i + 1) % 3];
      edges.emplace_back(std::min(from, to) << 32 | std::max(from, to), from < to ? 1 : -1);
    }
  }
  std::ranges::sort(edges);
  int balance = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    balance += edges[i].second;
    if (i + 1 < edges.size() && edges[i + 1].first == edges[i].first) continue;
    result.open_edges += std::abs(balance) % 2;
    result.oriented &= std::abs(balance) < 2;
    balance = 0;
  }
  return result;
}

std::vector<glm::vec3> points_inside(const TriangleMesh& welded, const Lattice& lattice) {
  if (lattice.point_count() == 0) return {};
  std::vector<uint8_t> votes(static_cast<std::size_t>(lattice.point_count()));
  if (lattice.dim == 2) {
    for (const Crossing& crossing : Rays(lattice, 2).crossings(welded)) votes[crossing.column] = 2;
  } else {
    const bool oriented = survey(welded).oriented;
    for (int axis = 0; axis < 3; ++axis) vote_along(Rays(lattice, axis), welded, oriented, votes);
  }
  const glm::i64vec3 counts = lattice.counts();
  return lattice.points_where(
      [&](glm::ivec3 at) { return votes[at.x + counts.x * (at.y + counts.y * at.z)] >= 2; });
}

TriangleMesh extrude_polyline(const std::vector<glm::dvec3>& points) {
  double length = 0;
  for (std::size_t i = 1; i < points.size(); ++i) length += glm::distance(points[i - 1], points[i]);
  TriangleMesh mesh;
  for (const glm::dvec3 point : points) {
    const int first = static_cast<int>(mesh.vertices.size());
    mesh.vertices.emplace_back(point.x, point.y, -length / points.size());
    mesh.vertices.emplace_back(point.x, point.y, length / points.size());
    if (first == 0) continue;
    mesh.triangles.emplace_back(first - 2, first - 1, first + 1);
    mesh.triangles.emplace_back(first - 2, first + 1, first);
  }
  return mesh;
}

}  // namespace gridscope
