// A memset, copy or kernel on named arrays: what a command or a graph node does.
#pragma once

#include "app/workspace/engine.hpp"
#include "gpu/memset/executable_graph.hpp"

namespace gridscope {

// Offsets count from the start of the allocation.
struct MemsetAction {
  std::string array;
  Memset memset;
};

struct CopyAction {
  std::string from;
  std::string to;
  Footprint source;
  Footprint destination;
};

struct KernelAction {
  KernelOp op = KernelOp::fill;
  std::string in;  // empty unless the op reads
  std::string out;
  std::string value;  // as typed, and read as the array's scalar
};

using Action = std::variant<MemsetAction, CopyAction, KernelAction>;

EventKind kind_of(const Action& action);
const std::string& written_array(const Action& action);
// With its offset counted from the array's start, as users give it.
Memset counted_from(const Array& array, Memset memset);

// The rest refuse an action that CUDA would refuse, or that does not suit its arrays as they are.

// Its arguments on one line.
std::string describe(const Workspace& workspace, const Action& action);
// Reads come first.
std::vector<Access> accesses_of(const Workspace& workspace, const Action& action);
// The mistakes that it makes on its own, whatever ran before.
std::vector<Finding> review(const Workspace& workspace, const Action& action);
// The event that running it logs, on stream 0.
Event event_of(Engine& engine, const Action& action, std::string name);
Work work_of(Engine& engine, const Action& action);

}  // namespace gridscope
