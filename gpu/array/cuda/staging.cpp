#include "gpu/array/staging.hpp"

#include <cuda_runtime.h>

namespace gridscope::on_cuda {

Buffer allocate_pinned(int64_t size_bytes) {
  void* data = nullptr;
  if (cudaMallocHost(&data, size_bytes) != cudaSuccess) {
    cudaGetLastError();
    return {};
  }
  return {data, size_bytes, [](void* pinned) { cudaFreeHost(pinned); }};
}

}  // namespace gridscope::on_cuda
