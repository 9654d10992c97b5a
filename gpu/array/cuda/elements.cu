// Offers the kernel of elements.hpp to CUDA.
#include "gpu/array/elements.hpp"
#include "gpu/device/cuda/for_each.cuh"

namespace gridscope {

template void on_cuda::for_each(Device&, int64_t, const CopyElementsKernel&);

}  // namespace gridscope
