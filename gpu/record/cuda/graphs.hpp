// The program's graph instances. Their edges and arguments are read when they are made or updated,
// because the graphs that they came from may be gone by the time of a launch.
#pragma once

#include <map>

#include "gpu/record/cuda/api_calls.hpp"

namespace gridscope::record {

// What the driver told of while it carried out a call.
struct Note {
  enum class Kind { work, allocated, freed, context_done, context_gone, other_node };
  Kind kind = Kind::work;
  Work work;
  Allocated made;
  CUcontext context = nullptr;
  CUfunction kernel = nullptr;
  CUgraphNode node = nullptr;
  CUgraphNodeType node_type = CU_GRAPH_NODE_TYPE_EMPTY;
  bool patch_failed = false;  // a kernel that should have run with hooks, and could not
};

class Graphs {
 public:
  // Follows a successful call.
  void follow(const ApiCall& call);
  // Puts a launch's nodes in order, and gives their work its arguments and its place.
  void complete(CUgraphExec handle, std::vector<Note>& notes);

  // It has nodes, such as those for events, that may order it with other streams.
  bool meets_other_streams(CUgraphExec handle) { return instances_[handle].meets_other_streams; }

 private:
  struct Node {
    std::size_t rank = 0;  // each comes after those that it depends on
    std::vector<CUgraphNode> after;
    std::vector<std::string> arguments;
    std::optional<CUDA_MEMCPY3D> copy;
    bool enabled = true;
  };
  struct Instance {
    GraphPlace place;
    std::vector<CUgraphNode> listed;
    std::map<CUgraphNode, Node> nodes;
    std::map<CUgraphNode, Node> inner;  // of child graphs, without their edges
    bool meets_other_streams = false;
  };

  void instantiate(CUgraphExec handle, CUgraph graph);
  static CUgraphNodeType read_parameters(CUgraphNode handle, Node& node);
  static void read_children(CUgraphNode handle, Instance& instance);

  std::map<CUgraphExec, Instance> instances_;
  uint32_t made_ = 0;
};

}  // namespace gridscope::record
