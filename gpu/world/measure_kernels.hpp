// Kernels that sum up blocks and find the ranges that colour scales need.
#pragma once

#include <glm/matrix.hpp>

#include "gpu/matter/particles.hpp"
#include "gpu/world/block_grid.hpp"
#include "gpu/world/canvas.hpp"
#include "gpu/world/display.hpp"

namespace gridscope {

// The least and greatest finite values that any thread added, and which others. All bits set is
// empty.
class Extremes {
 public:
  GS_HD void add(double value) {
    if (std::isnan(value)) return offer(no_nan_, 0);
    if (std::isinf(value)) return offer(value > 0 ? no_plus_infinity_ : no_minus_infinity_, 0);
    const auto bits = std::bit_cast<uint64_t>(value);
    const uint64_t ordered = (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
    offer(low_, ordered);
    offer(inverted_high_, ~ordered);
  }
  double low() const { return low_ == blank_word ? 0 : decoded(low_); }
  double high() const { return low_ == blank_word ? 0 : decoded(~inverted_high_); }
  bool has_nan() const { return no_nan_ == 0; }
  bool has_plus_infinity() const { return no_plus_infinity_ == 0; }
  bool has_minus_infinity() const { return no_minus_infinity_ == 0; }

 private:
  static constexpr uint64_t sign_bit = uint64_t{1} << 63;
  static double decoded(uint64_t ordered) {
    return std::bit_cast<double>((ordered & sign_bit) != 0 ? ordered ^ sign_bit : ~ordered);
  }
  uint64_t low_ = blank_word;
  uint64_t inverted_high_ = blank_word;
  uint64_t no_nan_ = blank_word;
  uint64_t no_plus_infinity_ = blank_word;
  uint64_t no_minus_infinity_ = blank_word;
};

// For each part of each block, from `first_header` on. A block may have millions of nodes.
struct SummarizeBlocks {
  static constexpr int32_t part_nodes = 16;
  BlockGrid grid;
  NodeField mass;
  BlockSummary* parts;
  int32_t first_header;

  GS_HD static int32_t parts_per_block(const BlockGrid& grid) {
    return (grid.nodes_per_block() + part_nodes - 1) / part_nodes;
  }

  GS_HD void operator()(int64_t number) const {
    const int64_t slot = grid.slot_of(first_header + number / parts_per_block(grid));
    const auto first = static_cast<int32_t>(number % parts_per_block(grid)) * part_nodes;
    const int32_t end = slot < 0 ? 0 : std::min(first + part_nodes, grid.nodes_per_block());
    BlockSummary summary;
    for (int32_t i = first; i < end; ++i) {
      const NodePlace node{slot, grid.offset_at(i)};
      if (!grid.is_active(node)) continue;
      const double value = mass.value(node);
      summary.mass += value;
      summary.nodes_with_mass += value != 0 || grid.knows_activity() ? 1 : 0;
    }
    parts[number] = summary;
  }
};

// For each block, in a fixed order: the sum repeats exactly.
struct JoinSummaries {
  const BlockSummary* parts;
  int32_t parts_per_block;
  BlockSummary* summaries;
  Extremes* masses;  // may be null

  GS_HD void operator()(int64_t block) const {
    BlockSummary summary;
    for (int64_t i = block * parts_per_block; i < (block + 1) * parts_per_block; ++i) {
      summary.mass += parts[i].mass;
      summary.nodes_with_mass += parts[i].nodes_with_mass;
    }
    summaries[block] = summary;
    if (masses != nullptr) masses->add(summary.mass);
  }
};

// How many summaries summarize_blocks needs room for. Those of the blocks come first.
inline int64_t room_to_summarize(const BlockGrid& grid, int32_t count) {
  return int64_t{count} * (1 + SummarizeBlocks::parts_per_block(grid));
}
void summarize_blocks(Device& device, const BlockGrid& grid, const NodeField& mass,
                      int32_t first_header, int32_t count, BlockSummary* room,
                      Extremes* masses = nullptr);

// For each node of each block.
struct MeasureField {
  BlockGrid grid;
  NodeField field;
  Extremes* values;

  GS_HD void operator()(int64_t i) const {
    const int64_t slot = grid.slot_of(grid.listed_header(i / grid.nodes_per_block()));
    const NodePlace node{slot, grid.offset_at(i % grid.nodes_per_block())};
    if (grid.is_active(node)) values->add(field.value(node));
  }
};

// The volume that a particle has lost, in percent; negative where it is stretched.
GS_HD inline float compression_of(const ParticleView& particles, int32_t place) {
  return 100 * (1 - glm::determinant(particles.deformation(place)));
}

// For each `stride`th particle.
struct MeasureCompression {
  ParticleView particles;
  int32_t stride;
  Extremes* values;

  GS_HD void operator()(int64_t i) const {
    const auto place = static_cast<int32_t>(i * stride);
    if (!particles.failed(place)) values->add(compression_of(particles, place));
  }
};

}  // namespace gridscope
