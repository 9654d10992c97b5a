// Particles to grid for one warp. Its lanes first lay their particles out in shared memory, in the
// order of their cells. Then three teams of nine lanes take a third of the particles each. A lane
// stands for one column of a stencil, sums over the particles of a cell in registers, and makes one
// atomic add a node for them all.
#pragma once

#include "gpu/grid/node.hpp"
#include "gpu/mpm/cuda/warp.cuh"
#include "gpu/mpm/physics/transfer.hpp"

namespace gridscope::on_cuda {

inline constexpr int teams = 3;
inline constexpr int turns_per_team = 11;
// One lane idles, so that both lanes of a pair load the same particle: that is twice as fast.
inline constexpr int lanes_per_team = 10;

// An odd number of 16-byte words keeps the lanes' stores in different banks.
struct StagedDeposit {
  float4 columns[9];  // by x and y: the velocity of the middle layer, and the column's mass
  struct alignas(16) {
    float x, y, z;
    uint32_t home_bytes;  // the offset of its HomeBlock
  } slope;                // along z
  struct alignas(16) {
    float weights[3];
    uint32_t first_node;  // of the stencil in its tile, a byte an axis
  } layers;
};
static_assert(sizeof(StagedDeposit) == 11 * 16);
using StagedDeposits = StagedDeposit[teams * turns_per_team];

template <int Dim>
__device__ void stage(StagedDeposit& staged, const Deposit<Dim>& deposit,
                      const TileStencil<Dim>& stencil, uint32_t header) {
  const auto stepped = [&](Vec<Dim> from, int axis, int i) {
    return i == 0 ? from - deposit.slope[axis] : i == 1 ? from : from + deposit.slope[axis];
  };
  const glm::vec3 offset = widen(stencil.offset);
#pragma unroll
  for (int j = 0; j < 3; ++j) {
    const Vec<Dim> row = stepped(deposit.velocity, 1, j);
    const float row_mass = deposit.mass * spline_weight(j, offset.y);
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const glm::vec3 velocity = widen(stepped(row, 0, i));
      staged.columns[3 * j + i] = {velocity.x, velocity.y, velocity.z,
                                   row_mass * spline_weight(i, offset.x)};
    }
  }
  const glm::vec3 slope = widen(deposit.slope[Dim - 1]);
  staged.slope = {slope.x, slope.y, slope.z, header * uint32_t{sizeof(HomeBlock)}};
  const glm::uvec3 first = stencil.first;
  staged.layers = {
      {spline_weight(0, offset.z), spline_weight(1, offset.z), spline_weight(2, offset.z)},
      first.x | first.y << 8 | first.z << 16};
}

// The slot in the pool of a tile's node, which is given as a byte an axis.
template <int Dim>
__device__ uint32_t slot_in_tile(const HomeBlock* homes, uint32_t home_bytes, uint32_t node) {
  const uint32_t header_bytes = __dp4a(node & 0x040404U, 0x040201U, home_bytes);
  const uint32_t header = __ldg(reinterpret_cast<const uint32_t*>(
      reinterpret_cast<const char*>(homes->tile_headers) + header_bytes));
  return __dp4a(node & 0x030303U, 0x100401U, header * nodes_per_block(Dim));
}

// Adds the sum to the node, and leaves it zero.
__device__ inline void flush(float4& sum, NodeMotion* node) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(reinterpret_cast<float4*>(node), sum);
#else
  atomicAdd(&node->momentum.x, sum.x);
  atomicAdd(&node->momentum.y, sum.y);
  atomicAdd(&node->momentum.z, sum.z);
  atomicAdd(&node->mass, sum.w);
#endif
  // Given constant zeros, the compiler copies every sum at every turn.
  sum = {sum.x - sum.x, sum.y - sum.y, sum.z - sum.z, sum.w - sum.w};
}

__device__ inline void accumulate(float4& sum, float mass, glm::vec3 velocity) {
  sum.x += mass * velocity.x;
  sum.y += mass * velocity.y;
  sum.z += mass * velocity.z;
  sum.w += mass;
}

// Bit t of `ends` says that turn t is the last of its cell. Turns after the last such are not used.
template <int Dim>
__device__ void sum_columns(const StagedDeposits& staged, uint32_t ends, const HomeBlock* homes,
                            NodeMotion* nodes) {
  const int team = min(lane_id() / lanes_per_team, teams - 1);
  const int member = lane_id() - team * lanes_per_team;
  const int column = min(member, 8);
  const uint32_t step = column % 3 | column / 3 << 8;
  ends = member == column ? ends >> team * turns_per_team : 0;
  float4 sums[3] = {};
#pragma unroll
  for (int turn = 0; turn < turns_per_team; ++turn) {
    const StagedDeposit& deposit = staged[team * turns_per_team + turn];
    const float4 own = deposit.columns[column];
    const auto slope = deposit.slope;
    const auto layers = deposit.layers;
    const glm::vec3 velocity(own.x, own.y, own.z);
    if constexpr (Dim == 2) {
      accumulate(sums[0], own.w, velocity);
    } else {
      const glm::vec3 rise(slope.x, slope.y, slope.z);
      accumulate(sums[0], own.w * layers.weights[0], velocity - rise);
      accumulate(sums[1], own.w * layers.weights[1], velocity);
      accumulate(sums[2], own.w * layers.weights[2], velocity + rise);
    }
    if ((ends >> turn & 1) == 0) continue;
    const uint32_t node = layers.first_node + step;
    const uint32_t low = slot_in_tile<Dim>(homes, slope.home_bytes, node);
    if constexpr (Dim == 3) {
      const uint32_t high = slot_in_tile<Dim>(homes, slope.home_bytes, node + (2 << 16));
      constexpr int layer = block_side * block_side;
      flush(sums[1], nodes + (node >> 16 == block_side - 1 ? high - layer : low + layer));
      flush(sums[2], nodes + high);
    }
    flush(sums[0], nodes + low);
  }
}

// All lanes call this; those without a particle pass live = false.
template <int Dim>
__device__ void scatter_warp(StagedDeposits& staged, bool live, uint32_t header,
                             const TileStencil<Dim>& stencil, const Deposit<Dim>& deposit,
                             const HomeBlock* homes, NodeMotion* nodes) {
  const glm::ivec3 first = stencil.first;
  const Peers peers(live ? header << 9 | first.z << 6 | first.y << 3 | first.x : ~0U);
  const int through = running_sum(live && peers.rank() == 0 ? peers.count() : 0);
  const int turn = peers.from_first(through) - 1 - peers.rank();
  if (live) stage(staged[turn], deposit, stencil, header);
  const bool is_end =
      peers.rank() == 0 || turn == turns_per_team - 1 || turn == 2 * turns_per_team - 1;
  const uint32_t ends = warp_or(live && is_end ? 1U << turn : 0);
  __syncwarp();
  sum_columns<Dim>(staged, ends, homes, nodes);
  __syncwarp();
}

}  // namespace gridscope::on_cuda
