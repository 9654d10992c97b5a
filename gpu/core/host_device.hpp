// Marks arithmetic that both back ends compile, and says which back ends this build has.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define GS_HD __host__ __device__
#else
#define GS_HD
#endif

namespace gridscope {

// Guard calls into on_cuda with `if constexpr (with_cuda)`; they then need no definition.
inline constexpr bool with_cuda = GRIDSCOPE_WITH_CUDA != 0;

// For a >= 0 and b > 0.
GS_HD constexpr int64_t divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }
GS_HD constexpr int64_t round_up(int64_t a, int64_t multiple) {
  return divide_up(a, multiple) * multiple;
}

}  // namespace gridscope
