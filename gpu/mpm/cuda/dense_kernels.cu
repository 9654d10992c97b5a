#include "gpu/device/cuda/for_each.cuh"
#include "gpu/mpm/dense_kernels.hpp"

namespace gridscope {

template void on_cuda::for_each(Device&, int64_t, const DenseStart&);
template void on_cuda::for_each(Device&, int64_t, const DenseScatter&);
template void on_cuda::for_each(Device&, int64_t, const DenseUpdate&);
template void on_cuda::for_each(Device&, int64_t, const DenseGather&);

}  // namespace gridscope
