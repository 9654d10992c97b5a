// Graphs and memsets as text for other tools: Graphviz's DOT, and CUDA C++.
#pragma once

#include "app/workspace/memsets/graph.hpp"

namespace gridscope {

// Disabled nodes are dashed, and races are red lines without arrows.
std::string dot_source(const Workspace& workspace, const Graph& graph);

// A source file with one function, which takes a pointer to the first element of each array.
std::string cuda_source(const Workspace& workspace, const Graph& graph);
std::string cuda_source(const Workspace& workspace, const MemsetAction& action);

}  // namespace gridscope
