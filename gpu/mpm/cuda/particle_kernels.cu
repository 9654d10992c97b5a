#include "gpu/device/cuda/for_each.cuh"
#include "gpu/mpm/particle_kernels.hpp"

namespace gridscope {

template void on_cuda::for_each(Device&, int64_t, const WriteParticle&);
template void on_cuda::for_each(Device&, int64_t, const SumParticles&);
template void on_cuda::for_each(Device&, int64_t, const FoldSums&);
template void on_cuda::for_each(Device&, int64_t, const CountFaults&);

}  // namespace gridscope
