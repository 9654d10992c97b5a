// Kernels that draw particles as spheres, and those that find out which need not be drawn.
#pragma once

#include <memory>

#include "gpu/world/draw_kernels.hpp"

namespace gridscope {

// One word for each square of a canvas.
template <int Side>
struct CanvasTiles {
  static constexpr int side = Side;
  uint64_t* words = nullptr;
  int columns = 0;
  int rows = 0;

  static CanvasTiles over(const Canvas& canvas) {
    return {.columns = (canvas.width + side - 1) / side, .rows = (canvas.height + side - 1) / side};
  }
  GS_HD int64_t count() const { return int64_t{columns} * rows; }
  GS_HD uint64_t& at(int column, int row) const { return words[row * columns + column]; }
  // The nearest tile, for a pixel outside.
  GS_HD glm::ivec2 tile_of(glm::vec2 pixel) const {
    return glm::clamp(pixel / float{side}, glm::vec2(0), glm::vec2(columns - 1, rows - 1));
  }
  // Null for a pixel outside.
  GS_HD uint64_t* under(glm::vec2 pixel) const {
    if (!(pixel.x >= 0 && pixel.y >= 0 && pixel.x < columns * side && pixel.y < rows * side)) {
      return nullptr;
    }
    return &at(static_cast<int>(pixel.x) / side, static_cast<int>(pixel.y) / side);
  }
  // Whether the word of every tile from `first` to `last` is nearer than `depth`.
  GS_HD bool are_before(glm::ivec2 first, glm::ivec2 last, float depth) const {
    for (int row = first.y; row <= last.y; ++row) {
      for (int column = first.x; column <= last.x; ++column) {
        if (at(column, row) >= word_at(depth)) return false;
      }
    }
    return true;
  }
  // No greater than the word of anything at that depth.
  GS_HD static uint64_t word_at(float depth) {
    return Sighting::of(depth, Sighting::Kind::particle, 0).word;
  }
};
using FineTiles = CanvasTiles<8>;
using CoarseTiles = CanvasTiles<16>;

// For each tile: the farthest thing that it shows.
struct FindFarthest {
  Canvas canvas;
  FineTiles tiles;

  GS_HD void operator()(int64_t i) const {
    const int left = static_cast<int>(i) % tiles.columns * FineTiles::side;
    const int top = static_cast<int>(i) / tiles.columns * FineTiles::side;
    uint64_t farthest = 0;
    for (int y = top; y < top + FineTiles::side; ++y) {
      for (int x = left; x < left + FineTiles::side; ++x) {
        farthest = std::max(
            farthest, canvas.at(std::min(x, canvas.width - 1), std::min(y, canvas.height - 1)));
      }
    }
    tiles.words[i] = farthest;
  }
};

// Particles are ordered by block, so the 32 of a group lie close together.
struct GroupExtent {
  Bounds centers;    // empty if all have failed
  float volume = 0;  // of the largest
};

// For each group.
struct MeasureGroups {
  ParticleView particles;
  GroupExtent* extents;

  GS_HD void operator()(int64_t number) const {
    // Told the alignment, a card reads four lanes at once.
    const ParticleGroup& group = *std::assume_aligned<16>(particles.groups + number);
    const int64_t lanes = particles.count - number * particle_group_size;
    GroupExtent extent;
    for (int lane = 0; lane < particle_group_size; ++lane) {
      const glm::vec3 position(group.position[0][lane], group.position[1][lane],
                               group.position[2][lane]);
      const float volume = group.volume[lane];
      if (group.tag[lane].failed != 0 || lane >= lanes) continue;
      extent.centers.add(position);
      extent.volume = std::max(extent.volume, volume);
    }
    extents[number] = extent;
  }
};

// What is left to do for a group: `front` ones take part in every pass, and `behind` in the last.
enum class GroupState : uint8_t { done, front, behind };

// For each group. The first two passes only guess what is in front; `drop_hidden` is exact.
struct SortGroups {
  enum class Pass { find_front, mark_front, drop_hidden };

  Canvas canvas;
  ParticleSize size;
  Plane cut;
  const GroupExtent* extents;
  GroupState* states;
  CoarseTiles fronts;  // the least depth that a whole group is in front of
  FineTiles farthest;
  Pass pass = Pass::find_front;

  GS_HD void operator()(int64_t number) const {
    if (pass != Pass::find_front && states[number] == GroupState::done) return;
    const GroupExtent extent = extents[number];
    const float radius = size.radius(extent.volume);
    Bounds seen;
    bool is_cut_away = true;
    for (int i = 0; i < 8; ++i) {
      seen.add(canvas.lens.project(extent.centers.corner(i)));
      is_cut_away = is_cut_away && cut.height_of(extent.centers.corner(i)) > 0;
    }
    if (extent.centers.empty() || is_cut_away || seen.high.z < canvas.lens.nearest) {
      states[number] = GroupState::done;
    } else if (seen.low.z > canvas.lens.nearest + 2 * radius) {
      sort(states[number], seen, radius);
    } else {
      states[number] = GroupState::front;  // it passes the eye, so `seen` does not hold it
    }
  }

 private:
  GS_HD void sort(GroupState& state, const Bounds& seen, float radius) const {
    const float reach = canvas.sphere_pixels(radius, seen.low.z) + 1;
    const glm::vec2 low = glm::vec2(seen.low) - reach;
    const glm::vec2 high = glm::vec2(seen.high) + reach;
    const glm::ivec2 tile = fronts.tile_of(seen.center());
    if (pass == Pass::find_front) {
      const bool outside =
          high.x < 0 || high.y < 0 || low.x > canvas.width || low.y > canvas.height;
      state = outside ? GroupState::done : GroupState::front;
      if (!outside) offer(fronts.at(tile.x, tile.y), CoarseTiles::word_at(seen.high.z));
    } else if (pass == Pass::mark_front) {
      const float slant = CoarseTiles::side / canvas.lens.pixels_per_metre(seen.low.z);
      if (seen.low.z - slant > Sighting{fronts.at(tile.x, tile.y)}.depth())
        state = GroupState::behind;
    } else {
      constexpr int most_tiles = 256;  // past this, its particles are tested sooner one by one
      const glm::ivec2 first = farthest.tile_of(low);
      const glm::ivec2 last = farthest.tile_of(high);
      if ((last.x - first.x + 1) * (last.y - first.y + 1) <= most_tiles &&
          farthest.are_before(first, last, seen.low.z - 1.1F * radius)) {
        state = GroupState::done;
      }
    }
  }
};

// For each particle. `find_front`, `front` and `rest` together draw exactly what `all` does.
struct SplatParticles {
  enum class Pass { all, find_front, front, rest };

  Canvas canvas;
  ParticleView particles;
  ParticleSize size;
  Plane cut;
  Pass pass = Pass::all;
  int threads = 1;
  const GroupState* states = nullptr;
  FineTiles fronts{};    // the nearest centre in each tile
  FineTiles farthest{};  // after the front is drawn

  GS_HD void operator()(int64_t i) const {
    const auto place = static_cast<int32_t>(threads == 1 ? i : i / threads);
    const GroupState state =
        pass == Pass::all ? GroupState::front : states[place / particle_group_size];
    if (state == GroupState::done || (state == GroupState::behind && pass != Pass::rest)) return;
    const glm::vec3 position = particles.position(place);
    const glm::vec3 seen = canvas.lens.project(position);
    const float radius = size.radius(particles.volume(place));
    if (particles.failed(place) || !(seen.z > canvas.lens.nearest + radius) ||
        cut.height_of(position) > -radius)
      return;
    if (pass != Pass::all) {
      uint64_t* const front = state == GroupState::front ? fronts.under(seen) : nullptr;
      if (pass == Pass::find_front) {
        if (front != nullptr) offer(*front, FineTiles::word_at(seen.z));
        return;
      }
      // A slanted face is as deep within a tile as the tile is wide.
      const float layer = 2 * radius + FineTiles::side / canvas.lens.pixels_per_metre(seen.z);
      const bool in_front = front != nullptr && seen.z - layer <= Sighting{*front}.depth();
      if (pass == Pass::front ? !in_front : in_front || is_hidden(seen, radius)) return;
    }
    canvas.sphere(seen, radius, place, share_of(i, threads));
  }

 private:
  GS_HD bool is_hidden(glm::vec3 seen, float radius) const {
    const float reach = canvas.sphere_pixels(radius, seen.z);
    return farthest.are_before(farthest.tile_of(glm::vec2(seen) - reach),
                               farthest.tile_of(glm::vec2(seen) + reach), seen.z - radius);
  }
};

}  // namespace gridscope
