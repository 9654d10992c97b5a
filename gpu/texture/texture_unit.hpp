// What a kernel fetches through: the real texture unit on a card, and the model on the CPU.
#pragma once

#include "gpu/texture/model.hpp"

namespace gridscope {

// Plain data, so kernels take it by value.
struct TextureUnit {
  TexelSource source;
  uint64_t object = 0;  // a cudaTextureObject_t

  GS_HD FetchWords fetch(const SamplePoint& point) const {
#ifdef __CUDA_ARCH__
    // The instruction is the same for every result type, so float4 carries integers' bits too.
    return std::bit_cast<FetchWords>(fetch_from_hardware(point));
#else
    return model_fetch(source, point);
#endif
  }

  // For colours and plots.
  GS_HD double value_of(uint32_t word) const {
    return bits_to_double(source.texture.result_scalar(), word);
  }

#ifdef __CUDACC__
  __device__ float4 fetch_from_hardware(const SamplePoint& point) const {
    const auto x = static_cast<float>(point.at[0]);
    const auto y = static_cast<float>(point.at[1]);
    const auto z = static_cast<float>(point.at[2]);
    const auto lod = static_cast<float>(point.lod);
    const int rank = source.texture.rank;
    switch (source.texture.resource) {
      case Resource::linear:
        return tex1Dfetch<float4>(object, linear_index(point.at[0]));
      case Resource::mipmapped:
        if (rank == 1) return tex1DLod<float4>(object, x, lod);
        if (rank == 2) return tex2DLod<float4>(object, x, y, lod);
        return tex3DLod<float4>(object, x, y, z, lod);
      default:
        if (rank == 1) return tex1D<float4>(object, x);
        if (rank == 2) return tex2D<float4>(object, x, y);
        return tex3D<float4>(object, x, y, z);
    }
  }
#endif
};

}  // namespace gridscope
