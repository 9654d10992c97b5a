// Particles to grid for one warp. Its lanes first lay their particles out in shared memory, in the
// order of their cells. Then each lane stands for one node of a stencil, sums over the particles of
// a cell in registers, and makes one atomic add for them all.
#pragma once

#include "gpu/mpm/cuda/warp.cuh"
#include "gpu/mpm/physics/transfer.hpp"

namespace gridscope::on_cuda {

// The slot in the pool of one of a tile's nodes.
template <int Dim>
__device__ uint32_t slot_in_tile(const HomeBlock& home, glm::ivec3 node) {
  // Both headers of a row come in one load, which the three nodes of the row share.
  const int2 row =
      __ldg(reinterpret_cast<const int2*>(home.tile_headers) + (node.y >> 2) + 2 * (node.z >> 2));
  return (node.x < block_side ? row.x : row.y) * nodes_per_block(Dim) + index_in_block(node);
}

__device__ inline void add_to_node(NodeMotion* node, float4 value) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(reinterpret_cast<float4*>(node), value);
#else
  atomicAdd(&node->momentum.x, value.x);
  atomicAdd(&node->momentum.y, value.y);
  atomicAdd(&node->momentum.z, value.z);
  atomicAdd(&node->mass, value.w);
#endif
}

// A deposit factored so that a node needs two loads: its velocity is the sum of those of its column
// (x and y) and its layer (z), and its mass the product of their weights, which are in w.
// An odd number of 16-byte words keeps the lanes' stores in different banks.
struct StagedDeposit {
  float4 columns[9];
  float4 layers[3];
  struct alignas(16) Run {
    uint32_t header;
    uint32_t first_node;  // of the stencil in its tile, a byte an axis
    int length;           // how many particles share the cell
  } run;
};
static_assert(sizeof(StagedDeposit) == 13 * 16);

template <int Dim>
__device__ void stage(StagedDeposit& staged, const Deposit<Dim>& deposit, Vec<Dim> offset) {
  const auto stepped = [&](Vec<Dim> from, int axis, int i) {
    return i == 0 ? from - deposit.slope[axis] : i == 1 ? from : from + deposit.slope[axis];
  };
  const auto packed = [](Vec<Dim> velocity, float weight) {
    const glm::vec3 wide = widen(velocity);
    return float4{wide.x, wide.y, wide.z, weight};
  };
#pragma unroll
  for (int j = 0; j < 3; ++j) {
    const Vec<Dim> row = stepped(deposit.velocity, 1, j);
    const float row_mass = deposit.mass * spline_weight(j, offset.y);
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      staged.columns[3 * j + i] = packed(stepped(row, 0, i), row_mass * spline_weight(i, offset.x));
    }
    if constexpr (Dim == 3) {
      staged.layers[j] = packed(stepped(Vec<3>(0), 2, j), spline_weight(j, offset.z));
    }
  }
}

__device__ inline void accumulate(float4& total, float4 column, float4 layer) {
  const float mass = column.w * layer.w;
  total.x += mass * (column.x + layer.x);
  total.y += mass * (column.y + layer.y);
  total.z += mass * (column.z + layer.z);
  total.w += mass;
}

__device__ inline glm::ivec3 unpack(uint32_t node) {
  return {node & 0xFF, node >> 8 & 0xFF, node >> 16};
}

// All lanes call this; those without a particle pass live = false.
template <int Dim>
__device__ void scatter_warp(StagedDeposit* staged, bool live, uint32_t header,
                             const TileStencil<Dim>& stencil, const Deposit<Dim>& deposit,
                             const HomeBlock* homes, NodeMotion* nodes) {
  const glm::ivec3 first = stencil.first;
  const Peers peers(live ? header << 9 | first.z << 6 | first.y << 3 | first.x : ~0U);
  const int through = running_sum(live && peers.rank() == 0 ? peers.count() : 0);
  const int count = __popc(__ballot_sync(all_lanes, live));
  const int turn = peers.from_first(through) - peers.count() + peers.rank();
  if (live) {
    stage(staged[turn], deposit, stencil.offset);
    *reinterpret_cast<int4*>(&staged[turn].run) = {
        (int)header, first.z << 16 | first.y << 8 | first.x, peers.count() - peers.rank(), 0};
  }
  __syncwarp();

  // Ten lanes to a layer, so that the two lanes of a pair load the same layer: that is faster.
  const int column = lane_id() % 10;
  const int layer = lane_id() / 10;
  if (column < 9 && layer < 3) {
    const uint32_t step = column % 3 | column / 3 << 8 | (Dim == 3 ? layer << 16 : 0);
    for (int begin = 0; begin < count && (Dim == 3 || layer == 0);) {
      const StagedDeposit::Run run = staged[begin].run;
      const uint32_t slot = slot_in_tile<Dim>(homes[run.header], unpack(run.first_node + step));
      float4 total{};
      const StagedDeposit* each = staged + begin;
      begin += run.length;
      const auto add = [&](const StagedDeposit& one) {
        accumulate(total, one.columns[column],
                   Dim == 3 ? one.layers[layer] : float4{-0.F, -0.F, -0.F, 1});
      };
      int left = run.length;
#pragma unroll 1
      for (; left >= 4; left -= 4, each += 4) {
        add(each[0]);
        add(each[1]);
        add(each[2]);
        add(each[3]);
      }
      if (left & 2) {
        add(each[0]);
        add(each[1]);
        each += 2;
      }
      if (left & 1) add(each[0]);
      add_to_node(nodes + slot, total);
    }
  }
  __syncwarp();
}

}  // namespace gridscope::on_cuda
