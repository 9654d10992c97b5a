// A kind of sparse grid that the inspector can show. The inspector knows each only through this.
#pragma once

#include "app/workspace/engine.hpp"
#include "gpu/world/world.hpp"

namespace gridscope {

// Where a grid that changes by steps has got to.
struct GridProgress {
  double seconds = 0;
  std::string last_step;  // what it did, in a sentence
};

struct GridKind {
  std::vector<std::string> (*names)(const Workspace&);  // oldest first
  // As it is on the device now, until the next command.
  World (*world)(Engine&, const std::string& name);
  // The first of its grids that has the array as its list of blocks, table or pool; empty if none.
  std::string (*made_of)(const Workspace&, const Array&);
  GridProgress (*progress)(const Workspace&) = nullptr;
};

// app/workspace/grid_kinds.cpp lists them. Commands prefer the grids of those that come first.
std::span<const GridKind> grid_kinds();

}  // namespace gridscope
