// Offers to CUDA the kernels that summarise and paint cells.
#include "gpu/array/painter_kernels.hpp"
#include "gpu/device/cuda/for_each.cuh"

namespace gridscope::on_cuda {

template void for_each(Device&, int64_t, const PyramidKernel&);
template void for_each(Device&, int64_t, const CellsKernel&);
template void for_each(Device&, int64_t, const RingsKernel&);
template void for_each(Device&, int64_t, const ValuesKernel&);
template void for_each(Device&, int64_t, const ColumnsKernel&);

}  // namespace gridscope::on_cuda
