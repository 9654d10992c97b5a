// Particles to grid for one warp, with few atomics: the way into L2 is what limits it.
// The lanes first lay their particles out in shared memory, cell after cell up each column of
// cells. Then three teams of nine lanes take a third of the particles each. A lane stands for one
// column of a stencil, and sums its three nodes in registers. When the next cell is the one above,
// it adds only its lowest node to the grid, and moves the other two down.
#pragma once

#include "gpu/grid/node.hpp"
#include "gpu/mpm/cuda/warp.cuh"
#include "gpu/mpm/physics/transfer.hpp"

namespace gridscope::on_cuda {

inline constexpr int teams = 3;
inline constexpr int turns_per_team = 11;
// One lane idles, so that both lanes of a pair load the same particle: that is twice as fast.
inline constexpr int lanes_per_team = 10;

// Nodes of a tile are given as a byte an axis. This top bit says that the next cell is above.
inline constexpr uint32_t goes_on_upward = 1U << 31;

// An odd number of 16-byte words keeps the lanes' stores in different banks.
struct StagedDeposit {
  float4 columns[9];  // by x and z: the velocity at the middle node, and the column's mass
  struct alignas(16) {
    float x, y, z;
    uint32_t home_bytes;  // the offset of its HomeBlock
  } rise;                 // of the velocity, from one node to the one above
  struct alignas(16) {
    float weights[3];
    uint32_t first_node;
  } levels;
};
static_assert(sizeof(StagedDeposit) == 11 * 16);
using StagedDeposits = StagedDeposit[teams * turns_per_team];

template <int Dim>
__device__ void stage(StagedDeposit& staged, const Deposit<Dim>& deposit, Vec<Dim> offset,
                      uint32_t header, uint32_t first_node) {
  const auto stepped = [&](Vec<Dim> from, int axis, int i) {
    return i == 0 ? from - deposit.slope[axis] : i == 1 ? from : from + deposit.slope[axis];
  };
#pragma unroll
  for (int k = 0; k < (Dim == 2 ? 1 : 3); ++k) {
    const Vec<Dim> row = Dim == 2 ? deposit.velocity : stepped(deposit.velocity, Dim - 1, k);
    const float row_mass = deposit.mass * (Dim == 2 ? 1 : spline_weight(k, offset[Dim - 1]));
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const glm::vec3 velocity = widen(stepped(row, 0, i));
      staged.columns[3 * k + i] = {velocity.x, velocity.y, velocity.z,
                                   row_mass * spline_weight(i, offset.x)};
    }
  }
  const glm::vec3 rise = widen(deposit.slope[1]);
  staged.rise = {rise.x, rise.y, rise.z, header * uint32_t{sizeof(HomeBlock)}};
  staged.levels = {
      {spline_weight(0, offset.y), spline_weight(1, offset.y), spline_weight(2, offset.y)},
      first_node};
}

template <int Dim>
__device__ uint32_t slot_in_tile(const HomeBlock* homes, uint32_t home_bytes, uint32_t node) {
  const uint32_t header_bytes = __dp4a(node & 0x040404U, 0x040201U, home_bytes);
  const uint32_t header = __ldg(reinterpret_cast<const uint32_t*>(
      reinterpret_cast<const char*>(homes->tile_headers) + header_bytes));
  return __dp4a(node & 0x030303U, 0x100401U, header * nodes_per_block(Dim));
}

__device__ inline void add_to_node(NodeMotion* node, float4 sum) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(reinterpret_cast<float4*>(node), sum);
#else
  atomicAdd(&node->momentum.x, sum.x);
  atomicAdd(&node->momentum.y, sum.y);
  atomicAdd(&node->momentum.z, sum.z);
  atomicAdd(&node->mass, sum.w);
#endif
}

__device__ inline void accumulate(float4& sum, float mass, glm::vec3 velocity) {
  sum.x += mass * velocity.x;
  sum.y += mass * velocity.y;
  sum.z += mass * velocity.z;
  sum.w += mass;
}

__device__ inline float4 scaled(float4 sum, float factor) {
  return {sum.x * factor, sum.y * factor, sum.z * factor, sum.w * factor};
}

// Bit t of `ends` says that turn t is the last of its cell or of its team. Later turns than the
// last such are summed too, and never added to anything.
template <int Dim>
__device__ void sum_columns(const StagedDeposits& staged, uint32_t ends, const HomeBlock* homes,
                            NodeMotion* nodes) {
  const int team = min(lane_id() / lanes_per_team, teams - 1);
  const int member = lane_id() - team * lanes_per_team;
  const int column = min(member, Dim == 2 ? 2 : 8);
  const uint32_t step = column % 3 | column / 3 << 16;
  ends = member == column ? ends >> team * turns_per_team : 0;
  float4 low{};
  float4 middle{};
  float4 high{};
  const StagedDeposit* deposit = staged + team * turns_per_team;
#pragma unroll 1
  for (int turn = 0; turn < turns_per_team; ++turn, ++deposit, ends >>= 1) {
    const float4 own = deposit->columns[column];
    const auto rise = deposit->rise;
    const auto levels = deposit->levels;
    const glm::vec3 velocity(own.x, own.y, own.z);
    accumulate(low, own.w * levels.weights[0], velocity - glm::vec3(rise.x, rise.y, rise.z));
    accumulate(middle, own.w * levels.weights[1], velocity);
    accumulate(high, own.w * levels.weights[2], velocity + glm::vec3(rise.x, rise.y, rise.z));
    if ((ends & 1) == 0) continue;

    const uint32_t node = levels.first_node + step;
    const uint32_t low_slot = slot_in_tile<Dim>(homes, rise.home_bytes, node);
    if ((node & goes_on_upward) == 0) {
      const uint32_t high_slot = slot_in_tile<Dim>(homes, rise.home_bytes, node + (2 << 8));
      const bool low_is_top_of_block = (node >> 8 & 0xFF) == block_side - 1;
      add_to_node(nodes + (low_is_top_of_block ? high_slot - block_side : low_slot + block_side),
                  middle);
      add_to_node(nodes + high_slot, high);
    }
    add_to_node(nodes + low_slot, low);
    // Products, since the compiler answers plain assignments with twice as many moves.
    const float kept = (node & goes_on_upward) != 0 ? 1 : 0;
    low = scaled(middle, kept);
    middle = scaled(high, kept);
    high = scaled(high, 0);
  }
}

// All lanes call this; those without a particle pass live = false.
template <int Dim>
__device__ void scatter_warp(StagedDeposits& staged, bool live, uint32_t header,
                             const TileStencil<Dim>& stencil, const Deposit<Dim>& deposit,
                             const HomeBlock* homes, NodeMotion* nodes) {
  const glm::uvec3 first = stencil.first;
  const Peers column(live ? header << 6 | first.z << 3 | first.x : ~0U);
  const int through = running_sum(live && column.rank() == 0 ? column.count() : 0);
  const Digits heights(first.y);
  const Peers cell = column.among(heights.equal_to(first.y));
  const int above = column.among(heights.greater_than(first.y)).count();
  const int turn = column.from_first(through) - above - cell.rank() - 1;

  const bool ends_team = turn == turns_per_team - 1 || turn == 2 * turns_per_team - 1;
  const bool goes_on = !ends_team && column.among(heights.equal_to(first.y + 1)).mask != 0;
  if (live) {
    stage(staged[turn], deposit, stencil.offset, header,
          first.x | first.y << 8 | first.z << 16 | (goes_on ? goes_on_upward : 0));
  }
  const uint32_t ends = warp_or(live && (cell.rank() == 0 || ends_team) ? 1U << turn : 0);
  __syncwarp();
  sum_columns<Dim>(staged, ends, homes, nodes);
  __syncwarp();
}

}  // namespace gridscope::on_cuda
