#include "gpu/device/cuda/runtime.hpp"

#include <algorithm>

#include "gpu/core/error.hpp"

namespace gridscope::on_cuda {
namespace {

// After these the context is unusable until the process ends.
bool is_fatal(cudaError_t status) {
  constexpr std::array fatal{
      cudaErrorIllegalAddress,      cudaErrorLaunchTimeout,      cudaErrorAssert,
      cudaErrorHardwareStackError,  cudaErrorIllegalInstruction, cudaErrorMisalignedAddress,
      cudaErrorInvalidAddressSpace, cudaErrorInvalidPc,          cudaErrorLaunchFailure,
      cudaErrorECCUncorrectable,    cudaErrorContextIsDestroyed};
  return std::ranges::find(fatal, status) != fatal.end();
}

}  // namespace

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that the next launch is not blamed for it
  throw Error(is_fatal(status) ? ErrorKind::device_lost : ErrorKind::device,
              fmt::format("CUDA failed while {}: {} ({}, {})", doing, cudaGetErrorString(status),
                          cudaGetErrorName(status), static_cast<int>(status)));
}

StreamOwner make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return StreamOwner(stream);
}

EventOwner make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating an event");
  return EventOwner(event);
}

}  // namespace gridscope::on_cuda
