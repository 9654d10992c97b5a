#include <fmt/ranges.h>

#include <cctype>
#include <cmath>

#include "app/workspace/memsets/graph_export.hpp"

namespace gridscope {
namespace {

constexpr const char* check_macro = R"(
#define CHECK(call) \
  if (const cudaError_t status = (call); status != cudaSuccess) return status
)";

// Users' names go into the code only as letters, digits and underscores.
std::string identifier(std::string_view prefix, std::string_view name) {
  std::string result(prefix);
  for (const unsigned char c : name) {
    result += c < 128 && std::isalnum(c) != 0 ? static_cast<char>(c) : '_';
  }
  return result;
}

// Short floats and bools are only ever filled, so their bits will do.
const char* c_type_of(Scalar scalar) {
  if (is_float8(scalar)) scalar = Scalar::u8;
  constexpr std::array names{
      "signed char", "unsigned char",      "short",          "unsigned short", "int",   "unsigned",
      "long long",   "unsigned long long", "unsigned short", "unsigned short", "float", "double",
      "bool"};
  return names.at(static_cast<std::size_t>(scalar));
}

std::string literal_of(Number number) {
  const bool is_f32 = number.scalar == Scalar::f32;
  if (!is_f32 && number.scalar != Scalar::f64) {
    const bool plain = !is_float(number.scalar) && std::abs(number.to_double()) < 0x1p31;
    return plain ? number.text()
                 : fmt::format("static_cast<{}>(0x{:X}ULL)", c_type_of(number.scalar), number.bits);
  }
  if (!std::isfinite(number.to_double())) {
    return fmt::format("{}(0x{:X})", is_f32 ? "__uint_as_float" : "__longlong_as_double",
                       number.bits);
  }
  const std::string text = number.text();
  return text + (text.find_first_of(".e") == std::string::npos ? ".0" : "") + (is_f32 ? "f" : "");
}

// The byte offset of element i from element 0.
std::string offset_expression(const Layout& layout) {
  if (layout.is_dense() || layout.count() == 0) return fmt::format("i * {}", layout.element_bytes);
  std::vector<std::string> terms;
  int64_t inner = layout.count();
  for (int axis = 0; axis < layout.rank; ++axis) {
    inner /= layout.extents[axis];
    terms.push_back(
        fmt::format("i / {} % {} * {}", inner, layout.extents[axis], layout.strides_bytes[axis]));
  }
  return fmt::to_string(fmt::join(terms, " + "));
}

class Writer {
 public:
  explicit Writer(const Workspace& workspace) : workspace_(workspace) {}

  std::string graph_file(const Graph& graph) {
    std::string body;
    std::string disabling;
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      const GraphNode& node = graph.nodes[i];
      accesses_of(workspace_, node.current());
      const std::string kernel = identifier(fmt::format("kernel{}_", i), node.name);
      const auto [type, fields] = std::visit(
          [&](const auto& action) { return parameters(action, kernel); }, node.current());
      body += fmt::format("\n  {{  // {}\n{}", identifier("", node.name), fields);
      if (!node.after.empty()) {
        body += fmt::format("    const cudaGraphNode_t after[] = {{nodes[{}]}};\n",
                            fmt::join(node.after, "], nodes["));
      }
      body +=
          fmt::format("    CHECK(cudaGraphAdd{}Node(&nodes[{}], graph, {}, {}, &params));\n  }}\n",
                      type, i, node.after.empty() ? "nullptr" : "after", node.after.size());
      if (node.enabled) continue;
      disabling += fmt::format("  CHECK(cudaGraphNodeSetEnabled(instance, nodes[{}], 0));\n", i);
    }
    return fmt::format(R"(#include <cuda_runtime.h>
{}{}
cudaError_t {}({}) {{
  cudaGraph_t graph;
  cudaGraphNode_t nodes[{}];
  CHECK(cudaGraphCreate(&graph, 0));
{}
  cudaGraphExec_t instance;
  CHECK(cudaGraphInstantiate(&instance, graph, 0));
{}  CHECK(cudaGraphLaunch(instance, stream));
  CHECK(cudaGraphExecDestroy(instance));
  return cudaGraphDestroy(graph);
}}
)",
                       check_macro, kernels_, identifier("launch_", graph.name),
                       signature("cudaStream_t"), std::max<std::size_t>(graph.nodes.size(), 1),
                       body, disabling);
  }

  std::string call_file(const MemsetAction& action) {
    const Memset& memset = action.memset;
    const bool of_driver = memset.call >= MemsetCall::d16;
    std::string at = address(action.array, memset.offset_bytes);
    if (of_driver) at = fmt::format("reinterpret_cast<CUdeviceptr>({})", at);
    const std::string value = fmt::format("0x{:X}", memset.masked_value());
    const std::array arguments{
        fmt::format("{}, {}, /*count*/ {}", at, value, memset.width),
        fmt::format("{}, /*pitch*/ {}, {},\n      /*width*/ {}, /*height*/ {}", at,
                    memset.pitch_bytes, value, memset.width, memset.height),
        fmt::format("make_cudaPitchedPtr({}, /*pitch*/ {}, {}, /*slice rows*/ {}),\n      {}, "
                    "make_cudaExtent({}, {}, {})",
                    at, memset.pitch_bytes, memset.width, memset.slice_rows, value, memset.width,
                    memset.height, memset.depth)};
    const CallForm form = form_of(memset.call);
    return fmt::format("#include <{}>\n\n// {}\n{} {}({}) {{\n  return {}Async({}, stream);\n}}\n",
                       of_driver ? "cuda.h" : "cuda_runtime.h", form.units,
                       of_driver ? "CUresult" : "cudaError_t", identifier("set_", action.array),
                       signature(of_driver ? "CUstream" : "cudaStream_t"), name_of(memset.call),
                       arguments.at(form.dimensions - 1));
  }

 private:
  struct Parameters {
    const char* node_type;
    std::string fields;
  };

  std::string signature(const char* stream_type) const {
    std::string text;
    for (const auto& [array, parameter] : pointers_) text += fmt::format("void* {}, ", parameter);
    return text + stream_type + " stream";
  }

  std::string pointer(const std::string& array) {
    using Entry = decltype(pointers_)::value_type;
    if (const auto known = std::ranges::find(pointers_, array, &Entry::first);
        known != pointers_.end()) {
      return known->second;
    }
    std::string parameter = identifier("d_", array);
    while (std::ranges::count(pointers_, parameter, &Entry::second) > 0) parameter += '2';
    return pointers_.emplace_back(array, parameter).second;
  }

  std::string address(const std::string& array, int64_t offset_bytes) {
    const int64_t from_first = offset_bytes - workspace_.arrays.at(array).layout.offset_bytes;
    if (from_first == 0) return pointer(array);
    return fmt::format("static_cast<char*>({}) + {}", pointer(array), from_first);
  }

  Parameters parameters(const MemsetAction& action, const std::string& /*kernel*/) {
    const Memset& memset = action.memset;
    return {"Memset", fmt::format(R"(    cudaMemsetParams params = {{}};
    params.dst = {};
    params.pitch = {};  // bytes
    params.value = 0x{:X};
    params.elementSize = {};
    params.width = {};  // elements
    params.height = {};
)",
                                  address(action.array, memset.offset_bytes), memset.pitch_bytes,
                                  memset.value, memset.element_bytes, memset.width, memset.height)};
  }

  Parameters parameters(const CopyAction& action, const std::string& /*kernel*/) {
    const auto pitched = [&](const std::string& array, const Footprint& rows) {
      return fmt::format("make_cudaPitchedPtr({}, {}, {}, {})", address(array, rows.offset_bytes),
                         rows.rows > 1 ? rows.pitch_bytes : rows.width_bytes, rows.width_bytes,
                         rows.rows);
    };
    const std::string source = pitched(action.from, action.source);
    return {"Memcpy", fmt::format(R"(    cudaMemcpy3DParms params = {{}};
    params.srcPtr = {};
    params.dstPtr = {};
    params.extent = make_cudaExtent({}, {}, 1);  // bytes, rows, slices
    params.kind = cudaMemcpyDeviceToDevice;
)",
                                  source, pitched(action.to, action.destination),
                                  action.source.width_bytes, action.source.rows)};
  }

  void define_kernel(const KernelAction& action, const std::string& kernel) {
    const Array& out = workspace_.arrays.at(action.out);
    const char* type = c_type_of(out.type.scalar());
    const int lanes = out.type.lane_count();
    const bool reads = reads_input(action.op);
    const std::string from =
        reads ? fmt::format("    auto* from = reinterpret_cast<const {}*>(in + {});\n", type,
                            offset_expression(workspace_.arrays.at(action.in).layout))
              : "";
    const std::array<std::string, 4> operands{
        "", fmt::format("static_cast<{}>(i * {} + lane) + ", type, lanes), "from[lane] + ",
        "from[lane] * "};
    kernels_ += fmt::format(R"(
__global__ void {}({}char* out) {{
  const long long i = blockIdx.x * 256LL + threadIdx.x;
  if (i < {}) {{
{}    auto* to = reinterpret_cast<{}*>(out + {});
    for (int lane = 0; lane < {}; ++lane) to[lane] = {}{};
  }}
}}
)",
                            kernel, reads ? "const char* in, " : "", out.layout.count(), from, type,
                            offset_expression(out.layout), lanes,
                            operands.at(static_cast<std::size_t>(action.op)),
                            literal_of(Number::parse(out.type.scalar(), action.value)));
  }

  Parameters parameters(const KernelAction& action, const std::string& kernel) {
    define_kernel(action, kernel);
    const std::string in = reads_input(action.op) ? "&" + pointer(action.in) + ", " : "";
    const int64_t count = workspace_.arrays.at(action.out).layout.count();
    return {"Kernel", fmt::format(R"(    void* arguments[] = {{{}&{}}};
    cudaKernelNodeParams params = {{}};
    params.func = reinterpret_cast<void*>({});
    params.gridDim = {};
    params.blockDim = 256;
    params.kernelParams = arguments;
)",
                                  in, pointer(action.out), kernel,
                                  std::max<int64_t>(divide_up(count, 256), 1))};
  }

  const Workspace& workspace_;
  std::vector<std::pair<std::string, std::string>> pointers_;  // arrays, and their parameters
  std::string kernels_;
};

}  // namespace

std::string cuda_source(const Workspace& workspace, const Graph& graph) {
  return Writer(workspace).graph_file(graph);
}

std::string cuda_source(const Workspace& workspace, const MemsetAction& action) {
  if (action.memset.call != MemsetCall::node) return Writer(workspace).call_file(action);
  return cuda_source(workspace, Graph{.name = "memset", .nodes = {{action.array, action}}});
}

}  // namespace gridscope
