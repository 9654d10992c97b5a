#include "gpu/texture/cuda_source.hpp"

#include <fmt/ranges.h>

#include <set>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

class Lines {
 public:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string indent(const std::string& text) {
  std::string indented;
  for (const std::string& line : split(text.substr(0, text.size() - 1), '\n')) {
    indented += line.empty() ? "\n" : "  " + line + "\n";
  }
  return indented;
}

// "cudaAddressModeWrap" or "CU_TR_ADDRESS_MODE_WRAP".
std::string constant(CudaApi api, std::string_view prefix, std::string name) {
  const auto end = api == CudaApi::driver ? name.end() : name.begin() + 1;
  std::transform(name.begin(), end, name.begin(), [](char c) { return c - 'a' + 'A'; });
  return std::string(prefix) + name;
}

std::string float_literal(float value) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value > 0 ? "INFINITY" : "-INFINITY";
  const std::string digits = fmt::format("{}", value);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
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

void add_bound_memory(const TextureDescription& texture, CudaApi api, Lines& lines) {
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

void add_resource(const TextureDescription& texture, CudaApi api, Lines& lines) {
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
void add_flags(const TextureDescription& texture, CudaApi api, Lines& lines) {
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

void add_border(const TextureDescription& texture, Lines& lines) {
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

void add_sampler(const TextureDescription& texture, CudaApi api, Lines& lines) {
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

std::string descriptions(const TextureDescription& texture, CudaApi api) {
  Lines lines;
  add_resource(texture, api, lines);
  lines.add("");
  add_sampler(texture, api, lines);
  return lines.text();
}

std::string array_extent(const TextureDescription& texture) {
  return fmt::format("make_cudaExtent({}, {}, {})", texture.size[0],
                     texture.rank > 1 ? texture.size[1] : 0,
                     texture.rank > 2 ? texture.size[2] : 0);
}

void add_allocation(const TextureDescription& texture, Lines& lines) {
  lines.add("{}", channels_source(texture.format));
  if (!texture.copies()) {
    lines.add("char* memory;\nCHECK(cudaMalloc(&memory, {}));", texture.span().end);
    return;
  }
  if (texture.resource == Resource::array) {
    lines.add("cudaArray_t array;");
    lines.add("CHECK(cudaMalloc3DArray(&array, &channels, {}));", array_extent(texture));
    return;
  }
  lines.add("cudaMipmappedArray_t levels;");
  lines.add("CHECK(cudaMallocMipmappedArray(&levels, &channels, {}, {}));", array_extent(texture),
            texture.levels);
}

void add_texels(const TextureDescription& texture, const Explanation& fetch, Lines& lines) {
  std::set<int64_t> written;
  lines.add("\n// Only the texels that this fetch reads, as their bits.");
  for (const Tap& tap : fetch.taps) {
    const int64_t offset_bytes = tap.is_border ? 0 : texture.offset_of_texel(tap.level, tap.texel);
    if (tap.is_border || !written.insert(offset_bytes).second) continue;
    if (texture.resource == Resource::mipmapped) {
      if (written.size() == 1) lines.add("cudaArray_t array;");
      lines.add("CHECK(cudaGetMipmappedArrayLevel(&array, levels, {}));", tap.level);
    }
    const std::string place = texture.copies()
                                  ? fmt::format("array, {}", fmt::join(tap.texel, ", "))
                                  : fmt::format("memory + {}", offset_bytes);
    lines.add("CHECK(put({}, {{{{{:#x}}}}}));  // {}", place,
              fmt::join(std::span(tap.bits).first(texture.format.lanes), ", "),
              fetch.value_of(tap)[0].text());
  }
}

std::string fetch_call(const TextureDescription& texture, const SamplePoint& point) {
  const std::string type = fmt::format("{}4", name_of(texture.result_scalar()));
  if (texture.resource == Resource::linear) {
    return fmt::format("tex1Dfetch<{}>(texture, {})", type, linear_index(point.at[0]));
  }
  const bool has_levels = texture.resource == Resource::mipmapped;
  std::string arguments = "texture";
  for (int axis = 0; axis < texture.rank; ++axis) {
    arguments += ", " + float_literal(static_cast<float>(point.at[axis]));
  }
  if (has_levels) arguments += ", " + float_literal(static_cast<float>(point.lod));
  return fmt::format("tex{}D{}<{}>({})", texture.rank, has_levels ? "Lod" : "", type, arguments);
}

constexpr const char* put_in_memory = R"(cudaError_t put(char* memory, Texel texel) {
  return cudaMemcpy(memory, &texel, sizeof texel, cudaMemcpyHostToDevice);
})";

constexpr const char* put_in_array =
    R"(cudaError_t put(cudaArray_t array, int x, int y, int z, Texel texel) {
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(&texel, sizeof texel, 1, 1);
  copy.dstArray = array;
  copy.dstPos = make_cudaPos(x, y, z);
  copy.extent = make_cudaExtent(1, 1, 1);
  copy.kind = cudaMemcpyHostToDevice;
  return cudaMemcpy3D(&copy);
})";

constexpr const char* program =
    R"cuda(// Repeats one texture fetch. Build and run: nvcc fetch.cu -o fetch && ./fetch
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>

#define CHECK(call)                                          \
  if (cudaError_t error = (call)) {{                          \
    printf("%s: %s\n", #call, cudaGetErrorString(error));    \
    return 2;                                                \
  }}

struct Texel {{
  uint{bits}_t lanes[{lanes}];
}};

{put}

__device__ {scalar}4 result;

__global__ void fetch(cudaTextureObject_t texture) {{
  result = {call};
}}

int main() {{
{setup}  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));

  fetch<<<1, 1>>>(texture);
  {scalar} value[4];
  CHECK(cudaMemcpyFromSymbol(value, result, sizeof value));
  for (int lane = 0; lane < {lanes}; ++lane) printf("{conversion} ", value[lane]);

  const uint32_t expected[] = {{{expected:#010x}}};  // from gridscope ({source})
  const bool same = memcmp(value, expected, sizeof expected) == 0;
  puts(same ? "(the same bits as in gridscope)" : "(gridscope had other bits)");
  return same ? 0 : 1;
}}
)cuda";

}  // namespace

std::string description_source(const TextureDescription& description, CudaApi api) {
  Lines lines;
  if (api == CudaApi::runtime && !description.copies()) {
    lines.add("{}", channels_source(description.format));
  }
  lines.add("{}", descriptions(description, api));
  lines.add("{} texture;", api == CudaApi::runtime ? "cudaTextureObject_t" : "CUtexObject");
  lines.add("{}(&texture, &resource, &sampler, nullptr);",
            api == CudaApi::runtime ? "cudaCreateTextureObject" : "cuTexObjectCreate");
  return lines.text();
}

std::string reproduction_source(const TextureDescription& description, const Explanation& fetch) {
  Lines setup;
  add_allocation(description, setup);
  add_texels(description, fetch, setup);
  setup.add("\n{}", descriptions(description, CudaApi::runtime));
  const Scalar result = description.result_scalar();
  const int lanes = description.format.lanes;
  return fmt::format(
      program, fmt::arg("bits", 8 * size_of(description.format.scalar)), fmt::arg("lanes", lanes),
      fmt::arg("put", description.copies() ? put_in_array : put_in_memory),
      fmt::arg("scalar", name_of(result)), fmt::arg("call", fetch_call(description, fetch.point)),
      fmt::arg("setup", indent(setup.text())),
      fmt::arg("conversion", result == Scalar::f32   ? "%.9g"
                             : result == Scalar::i32 ? "%d"
                                                     : "%u"),
      fmt::arg("expected", fmt::join(std::span(fetch.sample.value).first(lanes), ", ")),
      fmt::arg("source", fetch.source()));
}

}  // namespace gridscope
