// What CUDA back-end files share: checked calls, owners of handles, and the device's stream.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "gpu/device/device.hpp"

namespace gridscope::on_cuda {

// Throws an Error that names `doing` ("copying to the device"), as device_lost if it is fatal.
void check(cudaError_t status, std::string_view doing);

// Non-blocking. Capture it with cudaStreamCaptureModeThreadLocal: the window's thread calls CUDA
// too.
cudaStream_t stream_of(Device& device);

template <auto destroy>
struct Destroy {
  void operator()(auto* handle) const { destroy(handle); }
};
template <class Handle, auto destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

using StreamOwner = Owner<cudaStream_t, cudaStreamDestroy>;
using EventOwner = Owner<cudaEvent_t, cudaEventDestroy>;
using GraphOwner = Owner<cudaGraph_t, cudaGraphDestroy>;
using GraphExecOwner = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

StreamOwner make_stream();
EventOwner make_event();

std::unique_ptr<Reservation> reserve_addresses(Device& device, int64_t size_bytes);

}  // namespace gridscope::on_cuda
