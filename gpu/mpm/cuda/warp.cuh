// Loops over a launch, and sums and extremes across a whole warp.
#pragma once

#include <cstdint>

namespace gridscope::on_cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xFFFFFFFF;

__device__ inline int lane_id() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int32_t thread_in_launch() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int32_t threads_in_launch() { return gridDim.x * blockDim.x; }

// A pointer that was read from memory could point anywhere, which makes every access slower.
template <class T>
__device__ T* in_global_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// The sum over the lanes up to this one, itself included.
__device__ inline int running_sum(int value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int earlier = __shfl_up_sync(all_lanes, value, distance);
    if (lane_id() >= distance) value += earlier;
  }
  return value;
}

__device__ inline uint32_t warp_or(uint32_t bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(all_lanes, bits);
#else
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    bits |= __shfl_xor_sync(all_lanes, bits, distance);
  }
  return bits;
#endif
}

__device__ inline float warp_max(float value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    value = fmaxf(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

// Floats that are not negative order as their bits do. Most warps have nothing to add, and a read
// is cheaper than an atomic on an address that all share.
__device__ inline void raise_to_warp_max(float& target, float value) {
  value = warp_max(value);
  if (lane_id() == 0 && value > __ldcg(&target)) {
    atomicMax(reinterpret_cast<int*>(&target), __float_as_int(value));
  }
}
__device__ inline void lower_to_warp_min(float& target, float value) {
  value = fmaxf(-warp_max(-value), 0);
  if (lane_id() == 0 && value < __ldcg(&target)) {
    atomicMin(reinterpret_cast<int*>(&target), __float_as_int(value));
  }
}

// The lanes of a warp that hold the same key.
struct Peers {
  unsigned mask;

  template <class Key>
  __device__ explicit Peers(Key key) : mask(__match_any_sync(all_lanes, key)) {}
  __device__ Peers among(unsigned lanes) const {
    Peers fewer = *this;
    fewer.mask &= lanes;
    return fewer;
  }
  __device__ int count() const { return __popc(mask); }
  __device__ int rank() const { return __popc(mask & ((1U << lane_id()) - 1)); }
  __device__ int from_first(int value) const {
    return __shfl_sync(all_lanes, value, __ffs(mask) - 1);
  }
};

// A number from 0 to 7 of every lane. Comparisons give masks of lanes.
class Digits {
 public:
  __device__ explicit Digits(unsigned own) {
#pragma unroll
    for (int bit = 0; bit < bits; ++bit) planes_[bit] = __ballot_sync(all_lanes, own >> bit & 1);
  }
  __device__ unsigned equal_to(unsigned value) const {
    unsigned lanes = all_lanes;
#pragma unroll
    for (int bit = 0; bit < bits; ++bit) lanes &= ~(planes_[bit] ^ spread(value, bit));
    return lanes;
  }
  // A higher bit that differs overrules the lower ones.
  __device__ unsigned greater_than(unsigned value) const {
    unsigned lanes = 0;
#pragma unroll
    for (int bit = 0; bit < bits; ++bit) {
      const unsigned differs = planes_[bit] ^ spread(value, bit);
      lanes = (differs & planes_[bit]) | (~differs & lanes);
    }
    return lanes;
  }

 private:
  static constexpr int bits = 3;
  __device__ static unsigned spread(unsigned value, int bit) { return 0 - (value >> bit & 1); }

  unsigned planes_[bits];
};

}  // namespace gridscope::on_cuda
