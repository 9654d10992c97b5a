// Runs one host-device functor over a range on either back end, for loops that need no tuning.
#pragma once

#include <atomic>

#include "gpu/device/device.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {

namespace on_cuda {
// A .cu file instantiates this for each kernel: see cuda/for_each.cuh.
template <class Kernel>
void for_each(Device& device, int64_t count, const Kernel& kernel);
}  // namespace on_cuda

// Calls kernel(i) for each i in [0, count), in any order.
template <class Kernel>
void for_each(Device& device, int64_t count, const Kernel& kernel, int64_t cpu_grain = 1024) {
  if constexpr (with_cuda) {
    if (device.is_cuda()) return on_cuda::for_each(device, count, kernel);
  }
  parallel_for(count, cpu_grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) kernel(i);
  });
}

GS_HD inline void atomic_add(uint64_t& target, uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&target), value);
#else
  std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

GS_HD inline void atomic_min(uint64_t& target, uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicMin(reinterpret_cast<unsigned long long*>(&target), value);
#else
  const std::atomic_ref shared(target);
  uint64_t seen = shared.load(std::memory_order_relaxed);
  while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

}  // namespace gridscope
