// Statistics and histograms on CUDA.
#include "gpu/array/cuda/reduce.cuh"
#include "gpu/array/statistics_kernels.hpp"
#include "gpu/device/for_each.hpp"

namespace gridscope::on_cuda {
namespace {

// Most values of real data share a few bins, so each block counts in shared memory first.
__global__ void histogram_kernel(TaskRange tasks, const __grid_constant__ HistogramKernel kernel,
                                 uint64_t* slots) {
  __shared__ unsigned own[HistogramKernel::slots];
  for (unsigned slot = threadIdx.x; slot < HistogramKernel::slots; slot += blockDim.x)
    own[slot] = 0;
  __syncthreads();
  for_tasks_of_warp(tasks, [&](int64_t task, Team team) {
    kernel(task, team, [&](int slot) { atomicAdd(&own[slot], 1U); });
  });
  __syncthreads();
  for (unsigned slot = threadIdx.x; slot < HistogramKernel::slots; slot += blockDim.x) {
    atomic_add(slots[slot], own[slot]);
  }
}

}  // namespace

void count_in_bins(Device& device, TaskRange tasks, const HistogramKernel& kernel,
                   uint64_t* slots) {
  const int blocks = resident_blocks(device, tasks, histogram_kernel);
  histogram_kernel<<<blocks, reduce_threads, 0, stream_of(device)>>>(tasks, kernel, slots);
  check(cudaGetLastError(), "launching a histogram");
}

template std::vector<ValueTally> partial_results(Device&, TaskRange, const TallyKernel&);
template std::vector<ValueTally> partial_results(Device&, TaskRange,
                                                 const FloatTallyKernel<Scalar::f32>&);
template std::vector<ValueTally> partial_results(Device&, TaskRange,
                                                 const FloatTallyKernel<Scalar::f16>&);
template std::vector<ValueTally> partial_results(Device&, TaskRange,
                                                 const FloatTallyKernel<Scalar::bf16>&);
template std::vector<ValueTally> partial_results(Device&, TaskRange,
                                                 const FloatTallyKernel<Scalar::u8>&);
template std::vector<ExactSum> partial_results(Device&, TaskRange, const ExactSumKernel&);

}  // namespace gridscope::on_cuda
