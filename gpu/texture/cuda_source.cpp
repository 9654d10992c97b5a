#include "gpu/texture/cuda_source.hpp"

#include <fmt/ranges.h>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"
#include "gpu/texture/source_text.hpp"

namespace gridscope {
namespace {

// "cudaAddressModeWrap" or "CU_TR_ADDRESS_MODE_WRAP".
std::string constant(CudaApi api, std::string_view prefix, std::string name) {
  const auto end = api == CudaApi::driver ? name.end() : name.begin() + 1;
  std::transform(name.begin(), end, name.begin(), [](char c) { return c - 'a' + 'A'; });
  return std::string(prefix) + name;
}

std::string channels_source(const TexelFormat& format) {
  std::array<int, 4> bits{};
  std::fill_n(bits.begin(), format.lanes, 8 * size_of(format.scalar));
  return fmt::format("cudaChannelFormatDesc channels =\n    {{{}, cudaChannelFormatKind{}}};",
                     fmt::join(bits, ", "),
                     is_float(format.scalar)            ? "Float"
                     : is_signed_integer(format.scalar) ? "Signed"
                                                        : "Unsigned");
}

std::string driver_format(Scalar scalar) {
  if (is_float(scalar)) return scalar == Scalar::f16 ? "HALF" : "FLOAT";
  return fmt::format("{}SIGNED_INT{}", is_signed_integer(scalar) ? "" : "UN", 8 * size_of(scalar));
}

void add_bound_memory(const TextureDescription& texture, CudaApi api, SourceLines& lines) {
  const bool is_linear = texture.resource == Resource::linear;
  const std::string field = is_linear ? "resource.res.linear" : "resource.res.pitch2D";
  lines.add("{}.devPtr = memory + {};", field, texture.offset_bytes);
  if (api == CudaApi::runtime) {
    lines.add("{}.desc = channels;", field);
  } else {
    lines.add("{}.format = CU_AD_FORMAT_{};", field, driver_format(texture.format.scalar));
    lines.add("{}.numChannels = {};", field, texture.format.lanes);
  }
  if (is_linear) {
    lines.add("{}.sizeInBytes = {};  // {} x {}", field, texture.span().size(), texture.size[0],
              texture.format.size_bytes());
    return;
  }
  lines.add("{}.width = {};  // texels", field, texture.size[0]);
  lines.add("{}.height = {};", field, texture.size[1]);
  lines.add("{}.pitchInBytes = {};", field, texture.pitch_bytes);
}

void add_resource(const TextureDescription& texture, CudaApi api, SourceLines& lines) {
  constexpr std::array runtime_kinds{"Linear", "Pitch2D", "Array", "MipmappedArray"};
  constexpr std::array driver_kinds{"LINEAR", "PITCH2D", "ARRAY", "MIPMAPPED_ARRAY"};
  const auto kind = static_cast<std::size_t>(texture.resource);
  const bool is_runtime = api == CudaApi::runtime;
  lines.add("{} resource = {{}};", is_runtime ? "cudaResourceDesc" : "CUDA_RESOURCE_DESC");
  lines.add("resource.resType = {}{};", is_runtime ? "cudaResourceType" : "CU_RESOURCE_TYPE_",
            (is_runtime ? runtime_kinds : driver_kinds)[kind]);
  if (texture.resource == Resource::array) {
    lines.add("resource.res.array.{} = array;", is_runtime ? "array" : "hArray");
  } else if (texture.resource == Resource::mipmapped) {
    lines.add("resource.res.mipmap.{} = levels;", is_runtime ? "mipmap" : "hMipmappedArray");
  } else {
    add_bound_memory(texture, api, lines);
  }
}

// The driver reads integers as floats unless told otherwise; the runtime does the reverse.
void add_flags(const TextureDescription& texture, CudaApi api, SourceLines& lines) {
  const Sampler& sampler = texture.sampler;
  if (api == CudaApi::runtime) {
    lines.add("sampler.readMode = cudaReadMode{};",
              sampler.read == ReadMode::element ? "ElementType" : "NormalizedFloat");
    lines.add("sampler.normalizedCoords = {:d};", sampler.normalized_coords);
    if (!sampler.trilinear_optimization) lines.add("sampler.disableTrilinearOptimization = 1;");
    return;
  }
  if (!texture.returns_floats()) lines.add("sampler.flags |= CU_TRSF_READ_AS_INTEGER;");
  if (sampler.normalized_coords) lines.add("sampler.flags |= CU_TRSF_NORMALIZED_COORDINATES;");
  if (!sampler.trilinear_optimization) {
    lines.add("sampler.flags |= CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION;");
  }
}

void add_border(const TextureDescription& texture, SourceLines& lines) {
  const auto& border = texture.sampler.border;
  if (std::bit_cast<FetchWords>(border) == FetchWords{}) return;
  if (!texture.returns_floats()) {
    lines.add("const int border[4] = {{{}}};  // as bits, not as floats",
              fmt::join(std::bit_cast<std::array<int32_t, 4>>(border), ", "));
    lines.add("memcpy(sampler.borderColor, border, sizeof border);");
    return;
  }
  for (int lane = 0; lane < texture.format.lanes; ++lane) {
    lines.add("sampler.borderColor[{}] = {};", lane, float_literal(border[lane]));
  }
}

void add_sampler(const TextureDescription& texture, CudaApi api, SourceLines& lines) {
  const Sampler& sampler = texture.sampler;
  const bool is_runtime = api == CudaApi::runtime;
  const char* address = is_runtime ? "cudaAddressMode" : "CU_TR_ADDRESS_MODE_";
  const char* filter = is_runtime ? "cudaFilterMode" : "CU_TR_FILTER_MODE_";
  lines.add("{} sampler = {{}};", is_runtime ? "cudaTextureDesc" : "CUDA_TEXTURE_DESC");
  for (int axis = 0; axis < std::max(texture.rank, 2); ++axis) {
    lines.add("sampler.addressMode[{}] = {};", axis,
              constant(api, address, name_of(sampler.address[axis])));
  }
  lines.add("sampler.filterMode = {};", constant(api, filter, name_of(sampler.filter)));
  add_flags(texture, api, lines);
  add_border(texture, lines);
  if (texture.resource != Resource::mipmapped) return;
  lines.add("sampler.mipmapFilterMode = {};", constant(api, filter, name_of(sampler.mip_filter)));
  lines.add("sampler.mipmapLevelBias = {};", float_literal(sampler.lod_bias));
  lines.add("sampler.minMipmapLevelClamp = {};", float_literal(sampler.min_lod));
  lines.add("sampler.maxMipmapLevelClamp = {};", float_literal(sampler.max_lod));
}

// CUDA tells an array's rank by the zeros in its extent.
Extent array_extent(const TextureDescription& texture) {
  Extent extent{};
  std::copy_n(texture.size.begin(), texture.rank, extent.begin());
  return extent;
}

void add_runtime_array(const TextureDescription& texture, SourceLines& lines, bool is_checked) {
  const bool has_levels = texture.resource == Resource::mipmapped;
  const std::string call =
      has_levels
          ? fmt::format("cudaMallocMipmappedArray(&levels, &channels, extent, {})", texture.levels)
          : "cudaMalloc3DArray(&array, &channels, extent)";
  lines.add("cudaExtent extent = {{{}}};", fmt::join(array_extent(texture), ", "));
  lines.add("{};", has_levels ? "cudaMipmappedArray_t levels" : "cudaArray_t array");
  lines.add("{};", is_checked ? fmt::format("CHECK({})", call) : call);
}

void add_driver_array(const TextureDescription& texture, SourceLines& lines) {
  lines.add("CUDA_ARRAY3D_DESCRIPTOR shape =\n    {{{}, CU_AD_FORMAT_{}, {}}};",
            fmt::join(array_extent(texture), ", "), driver_format(texture.format.scalar),
            texture.format.lanes);
  if (texture.resource == Resource::array) {
    lines.add("CUarray array;\ncuArray3DCreate(&array, &shape);");
  } else {
    lines.add("CUmipmappedArray levels;\ncuMipmappedArrayCreate(&levels, &shape, {});",
              texture.levels);
  }
}

}  // namespace

void add_runtime_storage(const TextureDescription& texture, SourceLines& lines, bool is_checked) {
  lines.add("{}", channels_source(texture.format));
  if (texture.copies()) add_runtime_array(texture, lines, is_checked);
}

std::string descriptions_source(const TextureDescription& texture, CudaApi api) {
  SourceLines lines;
  add_resource(texture, api, lines);
  lines.add("");
  add_sampler(texture, api, lines);
  return lines.text();
}

std::string description_source(const TextureDescription& description, CudaApi api) {
  SourceLines lines;
  if (api == CudaApi::runtime) add_runtime_storage(description, lines, false);
  if (api == CudaApi::driver && description.copies()) add_driver_array(description, lines);
  lines.add("{}", descriptions_source(description, api));
  lines.add("{} texture;", api == CudaApi::runtime ? "cudaTextureObject_t" : "CUtexObject");
  lines.add("{}(&texture, &resource, &sampler, nullptr);",
            api == CudaApi::runtime ? "cudaCreateTextureObject" : "cuTexObjectCreate");
  return lines.text();
}

}  // namespace gridscope
