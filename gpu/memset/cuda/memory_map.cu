// The memory map's kernel on a card.
#include "gpu/device/cuda/for_each.cuh"
#include "gpu/memset/memory_map_kernel.hpp"

namespace gridscope {

template void on_cuda::for_each(Device&, int64_t, const MemoryMapKernel&);

}  // namespace gridscope
