// The CUDA side of reduce: a warp for each task, and one partial result for each block.
#pragma once

#include "gpu/array/reduce.hpp"
#include "gpu/device/cuda/runtime.hpp"

namespace gridscope::on_cuda {

inline constexpr int warp_size = 32;
inline constexpr int warps_per_block = 8;
inline constexpr int reduce_threads = warp_size * warps_per_block;

// On each multiprocessor. A kernel that waits only for memory trades registers for loads in flight.
template <class Kernel>
inline constexpr int least_resident_blocks = requires { Kernel::waits_for_memory; } ? 4 : 1;

// Calls run(task, team) for the tasks that fall to this thread's warp.
template <class Run>
__device__ void for_tasks_of_warp(TaskRange tasks, const Run& run) {
  const Team team{static_cast<int>(threadIdx.x % warp_size), warp_size};
  for (int64_t task = blockIdx.x * warps_per_block + threadIdx.x / warp_size; task < tasks.count;
       task += gridDim.x * warps_per_block) {
    run(tasks.first + task, team);
  }
}

// As many as run at once: a second wave would leave most of the card idle at the end.
template <class Function>
int resident_blocks(Device& device, TaskRange tasks, Function* kernel) {
  int per_processor = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, kernel, reduce_threads, 0),
        "sizing a reduction");
  return static_cast<int>(std::min<int64_t>(divide_up(tasks.count, warps_per_block),
                                            per_processor * device.info().processors));
}

template <class Result>
__device__ void merge_across_warp(Result& result) {
#pragma unroll 1
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    auto words = std::bit_cast<std::array<uint32_t, sizeof(Result) / 4>>(result);
    for (uint32_t& word : words) word = __shfl_xor_sync(0xFFFFFFFF, word, distance);
    result.merge(std::bit_cast<Result>(words));
  }
}

template <class Kernel, class Result>
__global__ void __launch_bounds__(reduce_threads, least_resident_blocks<Kernel>)
    reduce_kernel(TaskRange tasks, const __grid_constant__ Kernel kernel, Result* partials) {
  Result result;
  for_tasks_of_warp(tasks, [&](int64_t task, Team team) { kernel(task, team, result); });
  merge_across_warp(result);
  // Shared memory takes no initialisers, so it holds the results as bytes.
  using Bytes = std::array<std::byte, sizeof(Result)>;
  __shared__ Bytes of_warps[warps_per_block];
  if (threadIdx.x % warp_size == 0)
    of_warps[threadIdx.x / warp_size] = std::bit_cast<Bytes>(result);
  __syncthreads();
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (int warp = 1; warp < warps_per_block; ++warp) {
    result.merge(std::bit_cast<Result>(of_warps[warp]));
  }
  partials[blockIdx.x] = result;
}

template <class Kernel>
std::vector<typename Kernel::Result> partial_results(Device& device, TaskRange tasks,
                                                     const Kernel& kernel) {
  using Result = Kernel::Result;
  const int blocks = resident_blocks(device, tasks, reduce_kernel<Kernel, Result>);
  auto* partials = reinterpret_cast<Result*>(device.scratch(blocks * sizeof(Result)));
  reduce_kernel<<<blocks, reduce_threads, 0, stream_of(device)>>>(tasks, kernel, partials);
  check(cudaGetLastError(), "launching a reduction");
  return device.download_vector(partials, blocks);
}

}  // namespace gridscope::on_cuda
