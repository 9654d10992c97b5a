// An instantiated graph of memset, copy and kernel nodes: a cudaGraphExec_t, or the CPU's model.
#pragma once

#include <span>
#include <variant>

#include "gpu/memset/element_kernel.hpp"
#include "gpu/memset/memset.hpp"

namespace gridscope {

struct MemsetWork {
  std::byte* allocation = nullptr;
  Memset memset;
};

// The footprints have one slice, the same width and the same number of rows.
struct CopyWork {
  const std::byte* from_allocation = nullptr;
  Footprint from;
  std::byte* to_allocation = nullptr;
  Footprint to;

  bool operator==(const CopyWork&) const = default;
};

using Work = std::variant<MemsetWork, CopyWork, ElementKernel>;

struct WorkNode {
  Work work;
  std::vector<int> after;  // positions of other nodes
};

// Refuses, with the rule, an update that CUDA would refuse in an instantiated graph.
void check_update(const Work& instantiated, const Work& next);

// Nodes are known by their position. The memory must outlive it.
class ExecutableGraph {
 public:
  virtual ~ExecutableGraph() = default;
  // The work must pass check_update.
  virtual void update(int node, const Work& work) = 0;
  // A disabled node does nothing, and still orders the nodes around it.
  virtual void set_enabled(int node, bool enabled) = 0;
  virtual void launch() = 0;
};

// Each node comes after those that it depends on, and its work is valid.
std::unique_ptr<ExecutableGraph> instantiate(Device& device, std::span<const WorkNode> nodes);

namespace on_cpu {
std::unique_ptr<ExecutableGraph> instantiate(Device& device, std::span<const WorkNode> nodes);
}

namespace on_cuda {
// What CUDA refuses, here or in an update, throws an Error for bad input.
std::unique_ptr<ExecutableGraph> instantiate(Device& device, std::span<const WorkNode> nodes);
}  // namespace on_cuda

}  // namespace gridscope
