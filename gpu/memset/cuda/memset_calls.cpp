// The runtime's and the driver's memset calls, each in its own units.
#include <cuda.h>

#include "gpu/core/text.hpp"
#include "gpu/memset/cuda/verdict.hpp"
#include "gpu/memset/executable_graph.hpp"
#include "gpu/memset/node_parameters.hpp"

namespace gridscope::on_cuda {
namespace {

static_assert(sizeof(cudaMemsetParams) == memset_node_parameters_bytes);
static_assert(std::ranges::equal(
    std::array<int, 6>{offsetof(cudaMemsetParams, dst), offsetof(cudaMemsetParams, pitch),
                       offsetof(cudaMemsetParams, value), offsetof(cudaMemsetParams, elementSize),
                       offsetof(cudaMemsetParams, width), offsetof(cudaMemsetParams, height)},
    memset_node_parameters, {}, {}, &NodeParameter::offset_bytes));

// The program starts without libcuda, so the runtime finds the driver's functions for it.
template <class Function>
cudaError_t call_driver(const char* name, auto... arguments) {
  constexpr unsigned interface_version = 12000;
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, interface_version, cudaEnableDefault),
        fmt::format("looking up {}", name));
  // The two interfaces number their errors alike.
  return static_cast<cudaError_t>(reinterpret_cast<Function*>(function)(arguments...));
}

cudaError_t make_call(std::byte* at, const Memset& memset, cudaStream_t stream) {
  const auto address = reinterpret_cast<CUdeviceptr>(at);
  const auto& [call, offset_bytes, value, element_bytes, width, height, pitch_bytes, depth,
               slice_rows] = memset;
  const auto as_int = static_cast<int>(value);
  switch (call) {
    case MemsetCall::flat:
      return cudaMemsetAsync(at, as_int, width, stream);
    case MemsetCall::pitched:
      return cudaMemset2DAsync(at, pitch_bytes, as_int, width, height, stream);
    case MemsetCall::volume:
      return cudaMemset3DAsync(make_cudaPitchedPtr(at, pitch_bytes, width, slice_rows), as_int,
                               make_cudaExtent(width, height, depth), stream);
    case MemsetCall::d16:
      return call_driver<decltype(cuMemsetD16Async)>("cuMemsetD16Async", address, value, width,
                                                     stream);
    case MemsetCall::d32:
      return call_driver<decltype(cuMemsetD32Async)>("cuMemsetD32Async", address, value, width,
                                                     stream);
    case MemsetCall::d2d16:
      return call_driver<decltype(cuMemsetD2D16Async)>("cuMemsetD2D16Async", address, pitch_bytes,
                                                       value, width, height, stream);
    default:
      return call_driver<decltype(cuMemsetD2D32Async)>("cuMemsetD2D32Async", address, pitch_bytes,
                                                       value, width, height, stream);
  }
}

}  // namespace

void run_memset(Device& device, std::byte* allocation, const Memset& memset) {
  if (memset.call == MemsetCall::node) {
    const WorkNode node{MemsetWork{allocation, memset}};
    return on_cuda::instantiate(device, {&node, 1})->launch();
  }
  check_verdict(make_call(allocation + memset.offset_bytes, memset, stream_of(device)),
                name_of(memset.call));
}

}  // namespace gridscope::on_cuda
