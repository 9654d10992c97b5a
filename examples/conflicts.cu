// Threads of one launch that store to the same bytes, with and without something to order them.
#include <cooperative_groups.h>

#include "cases.cuh"

constexpr int blocks = 16;
constexpr int most_spins = 1 << 22;  // so that no tool can make a kernel wait for ever

__device__ int total;  // NOLINT(*-non-const-global-variables)

__global__ void count_hits(int* hits, bool fixed) {
  int* hit = hits + (threadIdx.x + blockIdx.x) % count;
  if (fixed) atomicAdd(hit, 1);
  if (!fixed) *hit += 1;
}

// Keys count from 1, and pairs of them want the same slot.
__global__ void insert(int* keys, int* places, int* used, bool fixed) {
  const int key = blockIdx.x * blockDim.x + threadIdx.x + 1;
  for (int slot = key % count;; ++slot) {
    if ((fixed ? atomicCAS(keys + slot, 0, key) : keys[slot]) != 0) continue;
    if (!fixed) keys[slot] = key;
    places[slot] = atomicAdd(used, 1);
    return;
  }
}

__global__ void add_in_one_warp(int* sum, bool fixed) {
  for (unsigned turn = 0; turn < (fixed ? 32 : 1); ++turn) {
    if (!fixed || turn == threadIdx.x) *sum += 1;
    __syncwarp();
  }
}

__global__ void report(int* found, bool fixed) { *found = fixed ? 1 : blockIdx.x; }

__global__ void add_to_variable(bool fixed) {
  if (fixed) atomicAdd(&total, 1);
  if (!fixed) total += 1;
}

__global__ void in_two_phases(int* out, bool fixed) {
  out[threadIdx.x] = 1;
  if (fixed) __syncthreads();
  out[(threadIdx.x + 32) % count] = 2;
}

// All threads read, and after a barrier all store the one result.
__global__ void agree(int* value, bool fixed) {
  const int next = *value + 1;
  if (fixed) __syncthreads();
  *value = next;
}

template <bool Fixed>
__global__ void across_the_grid(int* out) {
  out[blockIdx.x * count + threadIdx.x] = 1;
  if (Fixed) cooperative_groups::this_grid().sync();
  out[(blockIdx.x + 1) % blocks * count + threadIdx.x] = 2;
}

// The first thread of each warp adds.
template <bool Fixed>
__global__ void add_under_lock(int* sum, int* lock) {
  if (threadIdx.x % 32 != 0) return;
  for (int spin = 0; Fixed && atomicCAS(lock, 0, 1) != 0; ++spin) {
    if (spin == most_spins) return;
  }
  if (Fixed) __threadfence();
  *sum += 1;
  if (Fixed) __threadfence();
  if (Fixed) atomicExch(lock, 0);
}

// Blocks add in order, as the parts of a split matrix product do.
template <bool Fixed>
__global__ void add_in_turn(int* sums, volatile int* turn) {
  for (int spin = 0; Fixed && threadIdx.x == 0 && *turn != blockIdx.x && spin < most_spins;) ++spin;
  if (Fixed) __threadfence();
  __syncthreads();
  sums[threadIdx.x] += 1;
  if (Fixed) __threadfence();
  __syncthreads();
  if (Fixed && threadIdx.x == 0) *turn = blockIdx.x + 1;
}

// One of the two sums has lost its atomic.
__global__ void deposit(int* masses, int* momenta, bool fixed) {
  atomicAdd(masses + threadIdx.x, 1);
  if (fixed) atomicAdd(momenta + threadIdx.x, 2);
  if (!fixed) momenta[threadIdx.x] += 2;
}

// The key is claimed as it should be, but not counted so.
__global__ void count_keys(int* keys, int* counts, bool fixed) {
  const int key = threadIdx.x + 1;
  const int found = atomicCAS(keys + threadIdx.x, 0, key);
  if (found != 0 && found != key) return;
  if (fixed) atomicAdd(counts + threadIdx.x, 1);
  if (!fixed) counts[threadIdx.x] += 1;
}

// The barrier orders the clear for its own block alone.
__global__ void clear_and_add(int* sums, bool fixed) {
  int* sum = sums + (fixed ? blockIdx.x : 0);
  if (threadIdx.x == 0 && (fixed || blockIdx.x == 0)) *sum = 0;
  __syncthreads();
  atomicAdd(sum, threadIdx.x);
}

template <bool Fixed>
__global__ void add_after_barrier(int* sums) {
  __syncthreads();
  sums[Fixed ? threadIdx.x : threadIdx.x % 32] += 1;
}

// Any block's number will do for the twin.
template <bool Fixed>
__global__ void add_to_volatile(volatile int* sums) {
  sums[threadIdx.x] = Fixed ? blockIdx.x : sums[threadIdx.x] + 1;
}

// The twin's blocks take every other byte.
__global__ void paint(unsigned char* pixels, bool fixed) {
  pixels[fixed ? 2 * threadIdx.x + blockIdx.x : threadIdx.x] = blockIdx.x;
}

__global__ void add_to_shorts(short* sums, bool fixed) {
  sums[fixed ? 2 * threadIdx.x + blockIdx.x : threadIdx.x] += 1;
}

__global__ void choose(int* price, bool fixed) { *price = fixed || blockIdx.x == 0 ? 1000 : 1761; }

// Many threads find a node unvisited. The twin's all give it the same level.
template <bool Fixed>
__global__ void visit(int* levels, int level) {
  if (levels[threadIdx.x] == 0) levels[threadIdx.x] = Fixed ? level + 1 : blockIdx.x + 1;
}

// All lanes store each running total, which is correct once they have shared it.
__global__ void store_totals(int* out, bool fixed) {
  for (int round = 0; round < 8; ++round) {
    const int own = round + static_cast<int>(threadIdx.x);
    *out = fixed ? __shfl_sync(~0U, own, 31) : own;
    __syncwarp();
  }
}

// The twin learns from the atomic which block is the last. The mistake takes it from the time.
__global__ void add_and_clear(int* arrived, bool fixed) {
  if (fixed) {
    if (atomicAdd(arrived, 1) == blocks - 1) *arrived = 0;
  } else if (blockIdx.x + 1 < blocks) {
    atomicAdd(arrived, 1);
  } else {
    for (const auto start = clock64(); clock64() - start < most_spins;) continue;
    *arrived = 0;
  }
}

void grid_sync(bool fixed) {
  int* out = zeros(size_t{blocks} * count);
  void* arguments[] = {static_cast<void*>(&out)};
  CHECK(cudaLaunchCooperativeKernel(fixed ? across_the_grid<true> : across_the_grid<false>, blocks,
                                    count, arguments));
}

int main(int argc, char** argv) {
  return run_cases(
      argc, argv,
      {{"lost-update", [](bool fixed) { count_hits<<<blocks, count>>>(zeros(), fixed); }},
       {"hash-insert",
        [](bool fixed) {
          insert<<<2, count>>>(zeros(size_t{4} * count), zeros(size_t{4} * count), zeros(1), fixed);
        }},
       {"one-warp", [](bool fixed) { add_in_one_warp<<<1, 32>>>(zeros(1), fixed); }},
       {"different-values", [](bool fixed) { report<<<blocks, count>>>(zeros(1), fixed); }},
       {"variable", [](bool fixed) { add_to_variable<<<blocks, 1>>>(fixed); }},
       {"barrier", [](bool fixed) { in_two_phases<<<1, count>>>(zeros(), fixed); }},
       {"one-result", [](bool fixed) { agree<<<1, count>>>(zeros(1), fixed); }},
       {"beside-atomics", [](bool fixed) { deposit<<<blocks, count>>>(zeros(), zeros(), fixed); }},
       {"after-insert", [](bool fixed) { count_keys<<<blocks, count>>>(zeros(), zeros(), fixed); }},
       {"clear-and-add", [](bool fixed) { clear_and_add<<<blocks, count>>>(zeros(), fixed); }},
       {"after-barrier",
        [](bool fixed) {
          (fixed ? add_after_barrier<true> : add_after_barrier<false>)<<<1, count>>>(zeros());
        }},
       {"volatile",
        [](bool fixed) {
          (fixed ? add_to_volatile<true> : add_to_volatile<false>)<<<blocks, count>>>(zeros());
        }},
       {"bytes",
        [](bool fixed) { paint<<<2, count>>>(reinterpret_cast<unsigned char*>(zeros()), fixed); }},
       {"shorts",
        [](bool fixed) { add_to_shorts<<<2, count>>>(reinterpret_cast<short*>(zeros()), fixed); }},
       {"two-values", [](bool fixed) { choose<<<2, 1>>>(zeros(1), fixed); }},
       {"check-and-set",
        [](bool fixed) { (fixed ? visit<true> : visit<false>)<<<blocks, count>>>(zeros(), 3); }},
       {"whole-warp", [](bool fixed) { store_totals<<<1, 32>>>(zeros(1), fixed); }},
       {"add-and-clear", [](bool fixed) { add_and_clear<<<blocks, 1>>>(zeros(1), fixed); }},
       {"grid-sync", grid_sync},
       {"lock",
        [](bool fixed) {
          (fixed ? add_under_lock<true> : add_under_lock<false>)<<<blocks, count>>>(zeros(1),
                                                                                    zeros(1));
        }},
       {"turns", [](bool fixed) {
          (fixed ? add_in_turn<true> : add_in_turn<false>)<<<blocks, count>>>(zeros(), zeros(1));
        }}});
}
