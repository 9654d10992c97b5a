// Tells CUDA's refusal of an argument from a failure of the device.
#pragma once

#include "gpu/core/error.hpp"
#include "gpu/device/cuda/runtime.hpp"

namespace gridscope::on_cuda {

// `call` is the function that returned `status`.
inline void check_verdict(cudaError_t status, std::string_view call) {
  if (status == cudaErrorInvalidValue || status == cudaErrorInvalidPitchValue) {
    cudaGetLastError();
    refuse("{} refused these arguments with {}", call, cudaGetErrorName(status));
  }
  check(status, fmt::format("calling {}", call));
}

}  // namespace gridscope::on_cuda
