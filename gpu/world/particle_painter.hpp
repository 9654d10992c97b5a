// Draws particles as spheres. Of a solid body nearly all are hidden, and those cost next to
// nothing: the front ones are drawn first, and the rest only where they might still show.
#pragma once

#include "gpu/world/draw_kernels.hpp"
#include "gpu/world/scratch.hpp"

namespace gridscope {

// One word for each square of a canvas.
struct CanvasTiles {
  static constexpr int side = 8;
  uint64_t* words = nullptr;
  int columns = 0;
  int rows = 0;

  GS_HD int64_t count() const { return int64_t{columns} * rows; }
  GS_HD uint64_t& at(int column, int row) const { return words[row * columns + column]; }
  // Null for a pixel outside.
  GS_HD uint64_t* under(glm::vec2 pixel) const {
    if (!(pixel.x >= 0 && pixel.y >= 0 && pixel.x < columns * side && pixel.y < rows * side)) {
      return nullptr;
    }
    return &at(static_cast<int>(pixel.x) / side, static_cast<int>(pixel.y) / side);
  }
};

// For each tile: the farthest thing that it shows.
struct FindFarthest {
  Canvas canvas;
  CanvasTiles tiles;

  GS_HD void operator()(int64_t i) const {
    const int left = static_cast<int>(i) % tiles.columns * CanvasTiles::side;
    const int top = static_cast<int>(i) / tiles.columns * CanvasTiles::side;
    uint64_t farthest = 0;
    for (int y = top; y < top + CanvasTiles::side; ++y) {
      for (int x = left; x < left + CanvasTiles::side; ++x) {
        farthest = std::max(
            farthest, canvas.at(std::min(x, canvas.width - 1), std::min(y, canvas.height - 1)));
      }
    }
    tiles.words[i] = farthest;
  }
};

// For each particle. `find_front`, `front` and `rest` together draw exactly what `all` does.
struct SplatParticles {
  enum class Pass { all, find_front, front, rest };

  Canvas canvas;
  ParticleLook look;
  BlockGrid grid;
  Plane cut;
  Pass pass = Pass::all;
  int threads = 1;
  CanvasTiles fronts{};    // the nearest centre in each tile
  CanvasTiles farthest{};  // after the front is drawn

  GS_HD void operator()(int64_t i) const {
    const auto place = static_cast<int32_t>(threads == 1 ? i : i / threads);
    if (look.particles.failed(place)) return;
    const glm::vec3 position = look.particles.position(place);
    const glm::vec3 seen = canvas.lens.project(position);
    const float radius = look.radius(place, grid);
    if (!(seen.z > canvas.lens.nearest + radius) || cut.height_of(position) > -radius) return;
    if (pass != Pass::all) {
      uint64_t* const front = fronts.under(seen);
      if (pass == Pass::find_front) {
        if (front != nullptr) offer(*front, word_at(seen.z));
        return;
      }
      // A slanted face is as deep within a tile as the tile is wide.
      const float layer = 2 * radius + CanvasTiles::side / canvas.lens.pixels_per_metre(seen.z);
      const bool in_front = front != nullptr && seen.z - layer <= Sighting{*front}.depth();
      if (pass == Pass::front ? !in_front : in_front || is_hidden(seen, radius)) return;
    }
    canvas.sphere(seen, radius, place, share_of(i, threads));
  }

 private:
  // No greater than the word of anything at that depth.
  GS_HD static uint64_t word_at(float depth) {
    return Sighting::of(depth, Sighting::Kind::particle, 0).word;
  }

  GS_HD bool is_hidden(glm::vec3 seen, float radius) const {
    const float reach = canvas.sphere_pixels(radius, seen.z);
    const auto tile = [](float pixel, int tiles) {
      return static_cast<int>(std::clamp(pixel / CanvasTiles::side, 0.0F, tiles - 1.0F));
    };
    const uint64_t nearest = word_at(seen.z - radius);
    const int left = tile(seen.x - reach, farthest.columns);
    const int right = tile(seen.x + reach, farthest.columns);
    const int bottom = tile(seen.y + reach, farthest.rows);
    for (int row = tile(seen.y - reach, farthest.rows); row <= bottom; ++row) {
      for (int column = left; column <= right; ++column) {
        if (farthest.at(column, row) >= nearest) return false;
      }
    }
    return true;
  }
};

class ParticlePainter {
 public:
  // Leaves out what lies in front of `cut`.
  void draw(Device& device, const Canvas& canvas, const ParticleLook& look, const BlockGrid& grid,
            const Plane& cut);

 private:
  Scratch<uint64_t> tiles_;
};

}  // namespace gridscope
