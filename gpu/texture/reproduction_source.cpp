// Writes the whole program that repeats a fetch.
#include <fmt/ranges.h>

#include <set>

#include "gpu/core/text.hpp"
#include "gpu/texture/source_text.hpp"

namespace gridscope {
namespace {

std::string indent(const std::string& text) {
  std::string indented;
  for (const std::string& line : split(text.substr(0, text.size() - 1), '\n')) {
    indented += line.empty() ? "\n" : "  " + line + "\n";
  }
  return indented;
}

void add_allocation(const TextureDescription& texture, SourceLines& lines) {
  add_runtime_storage(texture, lines, true);
  if (texture.copies()) return;
  lines.add("char* memory;\nCHECK(cudaMalloc(&memory, {}));", texture.span().end);
}

void add_texels(const TextureDescription& texture, const Explanation& fetch, SourceLines& lines) {
  std::set<int64_t> written;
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
    std::vector<std::string> values;
    for (const Number& lane : fetch.value_of(tap)) values.push_back(lane.text());
    lines.add("CHECK(put({}, {{{{{:#x}}}}}));  // {}", place,
              fmt::join(std::span(tap.bits).first(texture.format.lanes), ", "),
              fmt::join(values, ", "));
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

__device__ {scalar}4 results[{count}];

__global__ void fetch(cudaTextureObject_t texture) {{
{calls}}}

int main() {{
{setup}  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));

  fetch<<<1, 1>>>(texture);
  {scalar} values[{count}][4];
  CHECK(cudaMemcpyFromSymbol(values, results, sizeof values));

  const uint32_t expected[][{lanes}] = {{{expected}}};  // from gridscope ({source})
  bool same = true;
  for (int i = 0; i < {count}; ++i) {{
    for (int lane = 0; lane < {lanes}; ++lane) printf("{conversion} ", values[i][lane]);
    same = same && memcmp(values[i], expected[i], sizeof expected[i]) == 0;
  }}
  puts(same ? "(the same bits as in gridscope)" : "(gridscope had other bits)");
  return same ? 0 : 1;
}}
)cuda";

}  // namespace

std::string reproduction_source(const TextureDescription& description,
                                std::span<const Explanation> fetches) {
  const int lanes = description.format.lanes;
  SourceLines setup;
  SourceLines calls;
  std::vector<std::string> expected;
  add_allocation(description, setup);
  setup.add("\n// Only the texels that are read, as their bits.");
  for (const Explanation& fetch : fetches) {
    add_texels(description, fetch, setup);
    calls.add("  results[{}] = {};", expected.size(), fetch_call(description, fetch.point));
    expected.push_back(
        fmt::format("{{{:#010x}}}", fmt::join(std::span(fetch.sample.value).first(lanes), ", ")));
  }
  setup.add("\n{}", descriptions_source(description, CudaApi::runtime));
  const Scalar result = description.result_scalar();
  return fmt::format(
      program, fmt::arg("bits", 8 * size_of(description.format.scalar)), fmt::arg("lanes", lanes),
      fmt::arg("put", description.copies() ? put_in_array : put_in_memory),
      fmt::arg("scalar", name_of(result)), fmt::arg("count", fetches.size()),
      fmt::arg("calls", calls.text()), fmt::arg("setup", indent(setup.text())),
      fmt::arg("conversion", result == Scalar::f32   ? "%.9g"
                             : result == Scalar::i32 ? "%d"
                                                     : "%u"),
      fmt::arg("expected", fmt::join(expected, ", ")), fmt::arg("source", fetches[0].source()));
}

}  // namespace gridscope
