// The CUDA side of every kernel that draws or reads a world.
#include "gpu/device/cuda/for_each.cuh"
#include "gpu/world/array_worlds.hpp"
#include "gpu/world/backdrop.hpp"
#include "gpu/world/memory_picture.hpp"
#include "gpu/world/particle_painter.hpp"
#include "gpu/world/shade_kernel.hpp"
#include "gpu/world/volume_kernels.hpp"

namespace gridscope {

template void on_cuda::for_each(Device&, int64_t, const SummarizeBlocks&);
template void on_cuda::for_each(Device&, int64_t, const JoinSummaries&);
template void on_cuda::for_each(Device&, int64_t, const MeasureField&);
template void on_cuda::for_each(Device&, int64_t, const FindLargest&);
template void on_cuda::for_each(Device&, int64_t, const FindFarthest&);
template void on_cuda::for_each(Device&, int64_t, const MeasureCompression&);
template void on_cuda::for_each(Device&, int64_t, const MeasureGroups&);
template void on_cuda::for_each(Device&, int64_t, const SortGroups&);
template void on_cuda::for_each(Device&, int64_t, const SplatParticles&);
template void on_cuda::for_each(Device&, int64_t, const DrawSolidBlocks&);
template void on_cuda::for_each(Device&, int64_t, const DrawSolidNodes&);
template void on_cuda::for_each(Device&, int64_t, const DrawBlockEdges&);
template void on_cuda::for_each(Device&, int64_t, const DrawArrows&);
template void on_cuda::for_each(Device&, int64_t, const DrawBoxEdges&);
template void on_cuda::for_each(Device&, int64_t, const MeasureVolume&);
template void on_cuda::for_each(Device&, int64_t, const BinVolume&);
template void on_cuda::for_each(Device&, int64_t, const MarchSurface&);
template void on_cuda::for_each(Device&, int64_t, const MarchFog&);
template void on_cuda::for_each(Device&, int64_t, const DrawMarks&);
template void on_cuda::for_each(Device&, int64_t, const EnlargePicture&);
template void on_cuda::for_each(Device&, int64_t, const CopyVolume&);
template void on_cuda::for_each(Device&, int64_t, const MeasurePoints&);
template void on_cuda::for_each(Device&, int64_t, const SplatPoints&);
template void on_cuda::for_each(Device&, int64_t, const FollowVoxel&);
template void on_cuda::for_each(Device&, int64_t, const CountActive&);
template void on_cuda::for_each(Device&, int64_t, const DrawFacets&);
template void on_cuda::for_each(Device&, int64_t, const DrawStrokes&);
template void on_cuda::for_each(Device&, int64_t, const PaintBackdrop&);
template void on_cuda::for_each(Device&, int64_t, const ShadeWorld&);
template void on_cuda::for_each(Device&, int64_t, const TotalBlocks&);
template void on_cuda::for_each(Device&, int64_t, const CountProbes&);
template void on_cuda::for_each(Device&, int64_t, const CountKept&);
template void on_cuda::for_each(Device&, int64_t, const GatherField&);
template void on_cuda::for_each(Device&, int64_t, const GatherPatch&);
template void on_cuda::for_each(Device&, int64_t, const FindParticle&);
template void on_cuda::for_each(Device&, int64_t, const PaintHashTable&);
template void on_cuda::for_each(Device&, int64_t, const PaintNodePool&);

}  // namespace gridscope
