// The kernels of the memory map and of history on a card.
#include "gpu/device/cuda/for_each.cuh"
#include "gpu/memset/memory_map_kernel.hpp"
#include "gpu/memset/refill.hpp"

namespace gridscope {

template void on_cuda::for_each(Device&, int64_t, const MemoryMapKernel&);
template void on_cuda::for_each(Device&, int64_t, const MapCellKernel&);
template void on_cuda::for_each(Device&, int64_t, const RefillKernel&);

}  // namespace gridscope
