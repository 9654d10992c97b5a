// What is measured once of a volume's values: their range as a whole and in coarse cells, by which
// rays skip empty space, and where some are not finite.
#pragma once

#include "gpu/world/grid_source.hpp"
#include "gpu/world/looks.hpp"
#include "gpu/world/scratch.hpp"
#include "gpu/world/volume_sampler.hpp"

namespace gridscope {

// Cubes of nodes, x fastest. Each has the range of the nodes in it and next to it.
struct RangeCells {
  // All bits set is empty. The words order as the floats do.
  struct Cell {
    uint32_t low;
    uint32_t inverted_high;

    GS_HD bool empty() const { return low == ~0U; }
    GS_HD glm::vec2 range() const { return {float_of(low), float_of(~inverted_high)}; }
  };

  Cell* cells = nullptr;
  glm::ivec3 first{0};  // node
  glm::ivec3 count{0};
  int32_t shift = 0;  // a cell has 2^shift nodes a side

  GS_HD int64_t total() const { return int64_t{count.x} * count.y * count.z; }
  GS_HD Cell& at(glm::ivec3 cell) const {
    return cells[cell.x + count.x * (cell.y + count.y * cell.z)];
  }
  GS_HD glm::ivec3 cell_of(glm::ivec3 node) const {
    return glm::clamp((node - first) >> shift, glm::ivec3(0), count - 1);
  }

  // For the nodes from `low` to `high`.
  GS_HD void add(glm::ivec3 low, glm::ivec3 high, glm::vec2 range) const {
    low = cell_of(low - 1);
    high = cell_of(high + 1);
    for (int z = low.z; z <= high.z; ++z) {
      for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) {
          lower(at({x, y, z}).low, word_of(range.x));
          lower(at({x, y, z}).inverted_high, ~word_of(range.y));
        }
      }
    }
  }

 private:
  static constexpr uint32_t sign_bit = 1U << 31;
  GS_HD static uint32_t word_of(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
  }
  GS_HD static float float_of(uint32_t word) {
    return std::bit_cast<float>((word & sign_bit) != 0 ? word ^ sign_bit : ~word);
  }
  GS_HD static void lower(uint32_t& target, uint32_t word) {
#ifdef __CUDA_ARCH__
    if (word < target) atomicMin(&target, word);
#else
    const std::atomic_ref shared(target);
    uint32_t seen = shared.load(std::memory_order_relaxed);
    while (word < seen && !shared.compare_exchange_weak(seen, word, std::memory_order_relaxed)) {
    }
#endif
  }
};

inline constexpr int volume_bins = 64;

// A node that is NaN or infinite. Each part of a volume that has any gets one mark.
struct BadNode {
  glm::ivec3 node{0};
  float value = 0;
};

struct VolumeSummary {
  Extremes active;  // the range of the active nodes
  double background = 0;
  bool is_level_set = false;  // by its class, or because it passes smoothly through zero
  std::array<uint64_t, volume_bins> histogram{};  // over that range, of a sample of the nodes
  std::vector<BadNode> marks;

  bool is_signed() const { return active.low() < 0 && active.high() > 0; }
};

// What MeasureVolume fills in. All bits set is empty.
struct VolumeTally {
  static constexpr int parts = 8;  // along an axis, each with its own mark
  Extremes active;
  Extremes steps;  // between neighbours along x
  // The least number of a bad node among the listed ones, or past those of a bad tile.
  std::array<uint64_t, std::size_t{parts} * parts * parts> bad_nodes;

  GS_HD uint64_t& bad_node(const RangeCells& cells, glm::ivec3 node) {
    const glm::ivec3 part = cells.cell_of(node) * int{parts} / cells.count;
    return bad_nodes[part.x + parts * (part.y + parts * part.z)];
  }
};

// For each piece of up to 4³ nodes of each listed block, and then for each active tile.
struct MeasureVolume {
  VolumeField volume;
  const ActiveTile* tiles;
  RangeCells cells;
  VolumeTally* tally;

  GS_HD glm::ivec3 pieces() const { return (volume.grid.side + 3) / 4; }
  GS_HD int64_t pieces_per_block() const { return int64_t{pieces().x} * pieces().y * pieces().z; }
  GS_HD int64_t piece_count() const {
    return volume.grid.listed_nodes() / volume.grid.nodes_per_block() * pieces_per_block();
  }

  GS_HD void operator()(int64_t i) const {
    if (i >= piece_count()) return measure_tile(i - piece_count());
    const BlockGrid& grid = volume.grid;
    const auto position = static_cast<int32_t>(i / pieces_per_block());
    const auto piece = static_cast<int32_t>(i - position * pieces_per_block());
    const int32_t header = grid.listed_header(position);
    const glm::ivec3 corner =
        grid.dense != nullptr ? glm::ivec3(0) : block_of_key(grid.keys[header]) * grid.side;
    const glm::ivec3 low = 4 * NodeBox{pieces()}.offset_at(piece);
    const NodeBox box{glm::min(grid.side - low, 4)};
    constexpr glm::vec2 none(infinitely_far, -infinitely_far);
    glm::vec2 all = none;
    glm::vec2 active = none;
    float steepest = 0;
    float before = no_sample;
    for (int32_t number = 0; number < box.count(); ++number) {
      const NodePlace node{grid.slot_of(header), low + box.offset_at(number)};
      const float value = volume.value(node);
      const bool is_active = grid.is_active(node);
      if (std::isfinite(value)) {
        all = widened(all, value);
        if (is_active) active = widened(active, value);
      } else if (is_active) {
        tally->active.add(value);
        offer(tally->bad_node(cells, corner + node.offset),
              int64_t{position} * grid.nodes_per_block() + grid.number_of(node.offset));
      }
      const float filled = value != 0 || grid.knows_activity() ? value : no_sample;
      if (node.offset.x != low.x && std::abs(filled - before) > steepest)
        steepest = std::abs(filled - before);
      before = filled;
    }
    if (all.x <= all.y) cells.add(corner + low, corner + low + box.extent - 1, all);
    if (active.x > active.y) return;
    tally->active.add(active.x);
    tally->active.add(active.y);
    tally->steps.add(steepest);
  }

 private:
  struct NodeBox {
    glm::ivec3 extent;

    GS_HD int32_t count() const { return extent.x * extent.y * extent.z; }
    GS_HD glm::ivec3 offset_at(int32_t number) const {
      if (extent == glm::ivec3(4)) return glm::ivec3(number, number >> 2, number >> 4) & 3;
      return {number % extent.x, number / extent.x % extent.y, number / (extent.x * extent.y)};
    }
  };

  GS_HD static glm::vec2 widened(glm::vec2 range, float value) {
    return {std::min(range.x, value), std::max(range.y, value)};
  }

  GS_HD void measure_tile(int64_t number) const {
    const ActiveTile tile = tiles[number];
    const float value = volume.value({.tile = volume.grid.tree.bytes + tile.value_bytes});
    tally->active.add(value);
    if (std::isfinite(value))
      return cells.add(tile.first, tile.first + tile.side - 1, glm::vec2(value));
    offer(tally->bad_node(cells, tile.first), volume.grid.listed_nodes() + number);
  }
};

// For each sample: every listed node, or as many as there are samples, at random.
struct BinVolume {
  VolumeField volume;
  int64_t samples;
  double low;
  double bins_per_unit;
  uint64_t* bins;

  GS_HD void operator()(int64_t i) const {
    const BlockGrid& grid = volume.grid;
    const int64_t number = samples == grid.listed_nodes() ? i : scrambled(i) % grid.listed_nodes();
    const NodePlace node{grid.slot_of(grid.listed_header(number / grid.nodes_per_block())),
                         grid.offset_at(number % grid.nodes_per_block())};
    const float value = volume.value(node);
    if (!std::isfinite(value) || !grid.is_active(node)) return;
    atomic_add(
        bins[static_cast<int>(std::clamp((value - low) * bins_per_unit, 0.0, volume_bins - 1.0))],
        1);
  }
};

// It keeps its working memory between measurements, so use it with one device.
class MeasuredVolume {
 public:
  // It does nothing more than take up the pointers if `version` is as before, and not empty.
  void measure(Device& device, const GridSource& grid, const GridField& field, const Bounds& stage,
               const std::string& version);

  const VolumeField& field() const { return field_; }
  const RangeCells& cells() const { return cells_; }
  const VolumeSummary& summary() const { return summary_; }

 private:
  void find_marks(Device& device, const GridSource& grid, const VolumeTally& tally);
  void count_bins(Device& device);
  void bind_texture(Device& device);

  std::string version_;
  VolumeField field_;
  RangeCells cells_;
  VolumeSummary summary_;
  Scratch<RangeCells::Cell> cell_memory_;
  Scratch<ActiveTile> tiles_;
  Scratch<VolumeTally> tally_;
  Scratch<uint64_t> bins_;
  std::shared_ptr<void> texels_;
  std::shared_ptr<uint64_t> texture_;  // after its texels, so that it goes first
};

}  // namespace gridscope
