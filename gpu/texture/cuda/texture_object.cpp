// Makes real CUDA arrays and texture objects from a description.
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"
#include "gpu/device/cuda/runtime.hpp"
#include "gpu/texture/texture.hpp"

namespace gridscope::on_cuda {
namespace {

static_assert(static_cast<int>(Address::wrap) == cudaAddressModeWrap &&
              static_cast<int>(Address::clamp) == cudaAddressModeClamp &&
              static_cast<int>(Address::mirror) == cudaAddressModeMirror &&
              static_cast<int>(Address::border) == cudaAddressModeBorder &&
              static_cast<int>(Filter::linear) == cudaFilterModeLinear &&
              static_cast<int>(ReadMode::normalized) == cudaReadModeNormalizedFloat);

cudaChannelFormatDesc channels_of(const TexelFormat& format) {
  const auto bits = [&](int lane) { return lane < format.lanes ? 8 * size_of(format.scalar) : 0; };
  const cudaChannelFormatKind kind = is_float(format.scalar) ? cudaChannelFormatKindFloat
                                     : is_signed_integer(format.scalar)
                                         ? cudaChannelFormatKindSigned
                                         : cudaChannelFormatKindUnsigned;
  return {bits(0), bits(1), bits(2), bits(3), kind};
}

// CUDA tells an array's rank by the zeros in its extent.
cudaExtent array_extent_of(const TextureDescription& texture) {
  return make_cudaExtent(texture.size[0], texture.rank > 1 ? texture.size[1] : 0,
                         texture.rank > 2 ? texture.size[2] : 0);
}

void check_array_allocation(cudaError_t status, const TextureDescription& texture) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    refuse(
        "a CUDA array of {} does not fit on the card; free some arrays, or use --resource pitch2d",
        format_bytes(texture.span().size()));
  }
  check(status, "allocating a CUDA array");
}

void copy_level(Device& device, const TextureDescription& texture, const std::byte* allocation,
                int level, cudaArray_t to) {
  const Extent size = texture.size_of_level(level);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {const_cast<std::byte*>(allocation + texture.offset_of_level(level)),
                 static_cast<std::size_t>(texture.row_pitch_bytes(level)),
                 static_cast<std::size_t>(size[0]), static_cast<std::size_t>(size[1])};
  copy.dstArray = to;
  copy.extent = make_cudaExtent(size[0], size[1], size[2]);
  copy.kind = cudaMemcpyDeviceToDevice;
  check(cudaMemcpy3DAsync(&copy, stream_of(device)), "copying texels into a CUDA array");
}

cudaResourceDesc resource_of(const TextureDescription& texture, const std::byte* allocation,
                             const TextureStorage& storage) {
  void* base = const_cast<std::byte*>(allocation + texture.offset_bytes);
  const cudaChannelFormatDesc channels = channels_of(texture.format);
  cudaResourceDesc resource{};
  switch (texture.resource) {
    case Resource::linear:
      resource.resType = cudaResourceTypeLinear;
      resource.res.linear = {base, channels, static_cast<std::size_t>(texture.span().size())};
      break;
    case Resource::pitch2d:
      resource.resType = cudaResourceTypePitch2D;
      resource.res.pitch2D = {base, channels, static_cast<std::size_t>(texture.size[0]),
                              static_cast<std::size_t>(texture.size[1]),
                              static_cast<std::size_t>(texture.pitch_bytes)};
      break;
    case Resource::array:
      resource.resType = cudaResourceTypeArray;
      resource.res.array.array = static_cast<cudaArray_t>(storage.get());
      break;
    case Resource::mipmapped:
      resource.resType = cudaResourceTypeMipmappedArray;
      resource.res.mipmap.mipmap = static_cast<cudaMipmappedArray_t>(storage.get());
      break;
  }
  return resource;
}

// The requested settings, not the effective ones: what the hardware makes of them is the question.
cudaTextureDesc settings_of(const Sampler& sampler) {
  cudaTextureDesc settings{};
  for (int axis = 0; axis < 3; ++axis) {
    settings.addressMode[axis] = static_cast<cudaTextureAddressMode>(sampler.address[axis]);
  }
  settings.filterMode = static_cast<cudaTextureFilterMode>(sampler.filter);
  settings.readMode = static_cast<cudaTextureReadMode>(sampler.read);
  std::ranges::copy(sampler.border, settings.borderColor);
  settings.normalizedCoords = sampler.normalized_coords ? 1 : 0;
  settings.mipmapFilterMode = static_cast<cudaTextureFilterMode>(sampler.mip_filter);
  settings.mipmapLevelBias = sampler.lod_bias;
  settings.minMipmapLevelClamp = sampler.min_lod;
  settings.maxMipmapLevelClamp = sampler.max_lod;
  settings.disableTrilinearOptimization = sampler.trilinear_optimization ? 0 : 1;
  return settings;
}

}  // namespace

TextureStorage make_texture_storage(Device& device, const TextureDescription& description,
                                    const std::byte* allocation) {
  if (!description.copies()) return {};
  const cudaChannelFormatDesc channels = channels_of(description.format);
  const cudaExtent extent = array_extent_of(description);
  if (description.resource == Resource::array) {
    cudaArray_t array = nullptr;
    check_array_allocation(cudaMalloc3DArray(&array, &channels, extent), description);
    TextureStorage storage(array, cudaFreeArray);
    copy_level(device, description, allocation, 0, array);
    return storage;
  }
  cudaMipmappedArray_t levels = nullptr;
  check_array_allocation(cudaMallocMipmappedArray(&levels, &channels, extent, description.levels),
                         description);
  TextureStorage storage(levels, cudaFreeMipmappedArray);
  for (int level = 0; level < description.levels; ++level) {
    cudaArray_t array = nullptr;
    check(cudaGetMipmappedArrayLevel(&array, levels, level), "finding a mip level");
    copy_level(device, description, allocation, level, array);
  }
  return storage;
}

std::shared_ptr<uint64_t> make_texture_object(Device& device, const TextureDescription& description,
                                              const std::byte* allocation,
                                              const TextureStorage& storage) {
  const cudaResourceDesc resource = resource_of(description, allocation, storage);
  const cudaTextureDesc settings = settings_of(description.sampler);
  cudaTextureObject_t object = 0;
  check(cudaCreateTextureObject(&object, &resource, &settings, nullptr), "making a texture object");
  // Unlike freeing memory, destroying an object does not wait for the kernels that use it.
  return {new uint64_t(object), [stream = stream_of(device)](const uint64_t* handle) {
            cudaStreamSynchronize(stream);
            cudaDestroyTextureObject(*handle);
            delete handle;
          }};
}

}  // namespace gridscope::on_cuda
