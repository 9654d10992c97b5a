// The Sanitizer library has no version number to ask for. The count of the driver's calls that it
// knows, SANITIZER_CBID_DRIVER_API_SIZE, rises with its releases, and stands in for one.
#pragma once

#include <cstdint>

namespace gridscope::record::level {

inline constexpr uint32_t cuda_12_9 = 784;
inline constexpr uint32_t cuda_13_0 = 807;
inline constexpr uint32_t cuda_13_1 = 846;
inline constexpr uint32_t cuda_13_3 = 860;  // tells volatile accesses, and a bulk store's mask
inline constexpr uint32_t cuda_13_4 = 868;  // tells dropped exchanges, and tensor-map loads
inline constexpr uint32_t cuda_13_5 = 873;  // tells how much of an asynchronous copy is zero fill

// The least that knows every call of a driver, whose version is as cuDriverGetVersion gives it.
constexpr uint32_t for_driver(int version) {
  if (version >= 13050) return cuda_13_5;
  if (version >= 13040) return cuda_13_4;
  if (version >= 13030) return cuda_13_3;
  if (version >= 13010) return cuda_13_1;
  return version >= 13000 ? cuda_13_0 : cuda_12_9;
}

}  // namespace gridscope::record::level
