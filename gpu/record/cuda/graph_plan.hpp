// The nodes of a graph with their edges and parameters, as one list. The nodes of child graphs and
// of conditional bodies are in it too.
#pragma once

#include <map>

#include "gpu/record/cuda/work.hpp"

namespace gridscope::record {

// CUDA tells the bodies of a conditional node only when that is made.
struct Bodies {
  std::vector<CUgraph> graphs;
  bool is_loop = false;
};
using ConditionalBodies = std::map<CUgraphNode, Bodies>;

struct GraphPlan {
  enum class Runs { once, perhaps, any_times };
  struct Parameters {
    std::vector<std::string> arguments;
    std::optional<CUDA_MEMCPY3D> copy;
    CUevent event = nullptr;
  };
  struct Node {
    CUgraphNode handle = nullptr;
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    std::vector<std::size_t> after;  // positions, which are all earlier
    Parameters parameters;
    Runs runs = Runs::once;
    bool enabled = true;
  };

  GraphPlan() = default;
  GraphPlan(CUgraph graph, const ConditionalBodies& bodies);

  // Takes the parameters of a graph with the same edges, whose nodes go before this position.
  void update(const GraphPlan& newer, std::size_t end);
  bool has(CUgraphNodeType type) const;

  // A node that holds graphs comes straight after their nodes, and waits for them.
  std::vector<Node> nodes;
  std::map<CUgraphNode, std::size_t> positions;

 private:
  // Its roots come after `entry`. Returns what a follower of the graph must wait for.
  std::vector<std::size_t> add(CUgraph graph, const std::vector<std::size_t>& entry, Runs runs,
                               const ConditionalBodies& bodies);
};

std::vector<std::string> arguments_of(const auto& kernel) {
  CUfunction function = kernel.func;
  if (function == nullptr && cuKernelGetFunction(&function, kernel.kern) != CUDA_SUCCESS) return {};
  return read_arguments(function, kernel.kernelParams, kernel.extra);
}

}  // namespace gridscope::record
