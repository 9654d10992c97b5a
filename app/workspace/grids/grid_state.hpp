// What the workspace knows of sparse grids: users' own, how each is drawn, and what is selected.
#pragma once

#include "app/workspace/workspace.hpp"
#include "gpu/world/display.hpp"
#include "gpu/world/user_pool.hpp"
#include "gpu/world/world_pick.hpp"

namespace gridscope {

// The name of the simulation's grid.
inline constexpr const char* solver_grid = "grid";
// The names of the arrays that make up its two halves start with these.
inline constexpr std::string_view next_grid_prefix = "grid.next.";
inline constexpr std::string_view previous_grid_prefix = "grid.previous.";

// Arrays, read as a grid. It follows what is written to them.
struct UserGrid {
  static constexpr const char* kind = "grid";
  std::string name;
  std::string blocks;              // the array of block coordinates
  std::vector<std::string> nodes;  // the pool; or several, each with some of the fields
  PoolOptions options;
  double cell_width = 1;
  std::vector<Finding> findings;  // of the arrays as they are now

  bool uses(const std::string& array) const {
    return blocks == array || std::ranges::find(nodes, array) != nodes.end();
  }
};

// By coordinates or by a particle's id, which is why it follows its subject through time.
struct GridSelection {
  std::string grid;
  WorldPick what;
};

struct GridState {
  Catalog<UserGrid> grids;
  std::map<std::string, WorldDisplay> displays;
  GridSelection selection;

  WorldDisplay display_of(const std::string& grid) const {
    const auto found = displays.find(grid);
    return found == displays.end() ? WorldDisplay{} : found->second;
  }
  WorldPick selected_in(const std::string& grid) const {
    return selection.grid == grid ? selection.what : WorldPick{};
  }
};

}  // namespace gridscope
