// The program's graph instances, and the stream captures that make them.
//
// A launch names each node by its handle in the graph that the instance was made from. Once that
// graph is destroyed it names others, which nothing explains. So the graph is kept back from
// destruction for as long as an instance of it lives.
#pragma once

#include <set>
#include <thread>

#include "gpu/record/cuda/graph_plan.hpp"
#include "gpu/record/cuda/note.hpp"

namespace gridscope::record {

class Graphs {
 public:
  // A launch's nodes that are no work, and order it with other streams or the host.
  struct Meetings {
    uint32_t graph = 0;
    std::vector<NodeRecord> records;
    std::vector<NodeRecord> host_functions;  // with no event yet
    std::vector<uint64_t> waits;
    bool has_lost_edges = false;
  };

  void enter(const ApiCall& call);
  void follow(const ApiCall& call, bool succeeded);
  bool is_anyone_capturing() const { return !captures_.empty(); }
  uint32_t capture_of_this_thread() const;  // 0 if it is making none
  // After work was captured on the stream.
  void note_captured(CUstream stream, uint32_t stack);

  const GraphPlan& plan_of(CUgraphExec handle) { return instances_[handle].plan; }
  // Puts a launch's nodes in order, and gives their work its parameters and its place.
  Meetings complete(CUgraphExec handle, std::vector<Note>& notes);

 private:
  struct Instance {
    GraphPlace place;
    GraphPlan plan;
    CUgraph source = nullptr;
  };
  struct Capture {
    std::thread::id thread;
    CUstream stream;
    uint32_t number;
  };

  struct Origin {
    uint32_t stack;
    uint32_t captured;
  };

  void follow_graph(const ApiCall& call);
  void follow_update(const ApiCall& call, Instance& instance);
  void end_capture(const ApiCall& call, bool succeeded);
  void drop(CUgraphExec handle);

  std::map<CUgraphExec, Instance> instances_;
  std::multiset<CUgraph> sources_;
  std::set<CUgraph> kept_back_;
  ConditionalBodies bodies_;
  std::vector<Capture> captures_;
  std::map<CUgraph, uint32_t> captured_;
  std::map<CUgraphNode, Origin> origins_;
  uint32_t nodes_captured_ = 0;
  uint32_t made_ = 0;
  uint32_t captures_made_ = 0;
};

}  // namespace gridscope::record
