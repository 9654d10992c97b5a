// Graphs on a card: every node is a real node of a real executable graph.
#include "gpu/device/cuda/for_each.cuh"
#include "gpu/memset/cuda/verdict.hpp"
#include "gpu/memset/executable_graph.hpp"

namespace gridscope::on_cuda {
namespace {

cudaMemsetParams parameters_of(const MemsetWork& work) {
  const Memset& memset = work.memset;
  return {.dst = work.allocation + memset.offset_bytes,
          .pitch = static_cast<std::size_t>(memset.pitch_bytes),
          .value = memset.value,
          .elementSize = static_cast<unsigned>(memset.element_bytes),
          .width = static_cast<std::size_t>(memset.width),
          .height = static_cast<std::size_t>(memset.height)};
}

cudaMemcpy3DParms parameters_of(const CopyWork& work) {
  const auto pointer_to = [](const std::byte* allocation, const Footprint& rows) {
    return make_cudaPitchedPtr(const_cast<std::byte*>(allocation) + rows.offset_bytes,
                               rows.rows > 1 ? rows.pitch_bytes : rows.width_bytes,
                               rows.width_bytes, rows.rows);
  };
  return {.srcPtr = pointer_to(work.from_allocation, work.from),
          .dstPtr = pointer_to(work.to_allocation, work.to),
          .extent = make_cudaExtent(work.to.width_bytes, work.to.rows, 1),
          .kind = cudaMemcpyDeviceToDevice};
}

// CUDA copies the arguments that `parameters` points at when it is given them.
struct KernelLaunch {
  explicit KernelLaunch(const ElementKernel& work) : kernel(work), count(work.out_layout.count()) {
    constexpr int threads = 256;
    constexpr int64_t most_blocks = 1 << 20;
    parameters = {.func = reinterpret_cast<void*>(for_each_kernel<ElementKernel>),
                  .gridDim = std::clamp<int64_t>(divide_up(count, threads), 1, +most_blocks),
                  .blockDim = threads,
                  .kernelParams = arguments.data()};
  }
  KernelLaunch(const KernelLaunch&) = delete;

  ElementKernel kernel;
  int64_t count;
  std::array<void*, 2> arguments{&count, &kernel};
  cudaKernelNodeParams parameters{};
};

class CudaGraph final : public ExecutableGraph {
 public:
  CudaGraph(cudaStream_t stream, std::span<const WorkNode> nodes) : stream_(stream) {
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0), "creating a graph");
    graph_.reset(graph);
    for (const WorkNode& node : nodes) nodes_.push_back(add(node));
    cudaGraphExec_t executable = nullptr;
    check_verdict(cudaGraphInstantiate(&executable, graph), "cudaGraphInstantiate");
    executable_.reset(executable);
  }

  void update(int position, const Work& work) override {
    cudaGraphNode_t node = nodes_.at(position);
    if (const auto* memset = std::get_if<MemsetWork>(&work)) {
      const cudaMemsetParams parameters = parameters_of(*memset);
      check_verdict(cudaGraphExecMemsetNodeSetParams(executable_.get(), node, &parameters),
                    "cudaGraphExecMemsetNodeSetParams");
    } else if (const auto* copy = std::get_if<CopyWork>(&work)) {
      const cudaMemcpy3DParms parameters = parameters_of(*copy);
      check_verdict(cudaGraphExecMemcpyNodeSetParams(executable_.get(), node, &parameters),
                    "cudaGraphExecMemcpyNodeSetParams");
    } else {
      const KernelLaunch launch(std::get<ElementKernel>(work));
      check_verdict(cudaGraphExecKernelNodeSetParams(executable_.get(), node, &launch.parameters),
                    "cudaGraphExecKernelNodeSetParams");
    }
  }

  void set_enabled(int node, bool enabled) override {
    check(cudaGraphNodeSetEnabled(executable_.get(), nodes_.at(node), enabled ? 1 : 0),
          "enabling or disabling a node");
  }

  void launch() override {
    check(cudaGraphLaunch(executable_.get(), stream_), "launching a graph");
  }

 private:
  cudaGraphNode_t add(const WorkNode& node) const {
    std::vector<cudaGraphNode_t> after;
    after.reserve(node.after.size());
    for (const int position : node.after) after.push_back(nodes_.at(position));
    cudaGraphNode_t added = nullptr;
    const auto add_with = [&](auto* add_node, const auto& parameters, const char* name) {
      check_verdict(add_node(&added, graph_.get(), after.data(), after.size(), &parameters), name);
    };
    if (const auto* memset = std::get_if<MemsetWork>(&node.work)) {
      add_with(cudaGraphAddMemsetNode, parameters_of(*memset), "cudaGraphAddMemsetNode");
    } else if (const auto* copy = std::get_if<CopyWork>(&node.work)) {
      add_with(cudaGraphAddMemcpyNode, parameters_of(*copy), "cudaGraphAddMemcpyNode");
    } else {
      const KernelLaunch launch(std::get<ElementKernel>(node.work));
      add_with(cudaGraphAddKernelNode, launch.parameters, "cudaGraphAddKernelNode");
    }
    return added;
  }

  cudaStream_t stream_;
  GraphOwner graph_;  // updates name its nodes, so it lives as long as the executable
  GraphExecOwner executable_;
  std::vector<cudaGraphNode_t> nodes_;
};

}  // namespace

std::unique_ptr<ExecutableGraph> instantiate(Device& device, std::span<const WorkNode> nodes) {
  return std::make_unique<CudaGraph>(stream_of(device), nodes);
}

}  // namespace gridscope::on_cuda
