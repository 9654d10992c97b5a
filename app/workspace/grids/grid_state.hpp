// What the workspace knows of sparse grids: users' own, how each is drawn, and what is selected.
#pragma once

#include <ranges>

#include "app/workspace/workspace.hpp"
#include "gpu/world/display.hpp"
#include "gpu/world/user_pool.hpp"
#include "gpu/world/user_table.hpp"
#include "gpu/world/world_pick.hpp"

namespace gridscope {

// The name of the simulation's grid.
inline constexpr const char* solver_grid = "grid";
// The names of the arrays that make up its two halves start with these.
inline constexpr std::string_view next_grid_prefix = "grid.next.";
inline constexpr std::string_view previous_grid_prefix = "grid.previous.";

enum class GridMakeup { blocks, voxels, nanovdb };
constexpr auto names_of(GridMakeup) { return std::array{"blocks", "voxels", "nanovdb"}; }

// Which arrays make a grid, and how they are read.
struct GridParts {
  GridMakeup makeup = GridMakeup::blocks;
  // The coordinates of its blocks or voxels, or its NanoVDB buffer. Empty where a table has them.
  std::string blocks;
  std::vector<std::string> nodes;  // the pool; or several, each with some of the fields
  PoolOptions options;
  double cell_width = 1;
  std::string columns;  // of voxels, as list_of_voxels takes them
  int64_t batch = 0;
  std::string hash;  // the keys of the user's own table, and its values; either may be empty
  std::string hash_slots;
  KeyFormat keys;

  void read_as_voxels(std::string letters) {
    makeup = GridMakeup::voxels;
    columns = std::move(letters);
    options.dim = columns.find('z') == std::string::npos ? 2 : 3;
  }
  // With `with_nodes` all of them, and else those that say where its blocks are.
  std::vector<std::string> arrays(bool with_nodes = true) const {
    std::vector<std::string> names{blocks, hash, hash_slots};
    std::erase(names, "");
    if (with_nodes) names.insert(names.end(), nodes.begin(), nodes.end());
    return names;
  }
  bool operator==(const GridParts&) const = default;
};

// A recorded program has shown the grid, perhaps in other arrays than before.
struct GridStep {
  EventId event = 0;
  std::string blocks;
  std::vector<std::string> nodes;
};

// Arrays, read as a grid. It follows what is written to them.
struct UserGrid {
  static constexpr const char* kind = "grid";
  std::string name;
  GridParts parts;
  SharedList<GridStep> steps;     // by rising event; only a recording has any
  bool owns_buffer = false;       // `open` made both, so `free` takes both
  std::vector<Finding> findings;  // of the arrays as they are now

  // How many steps have been taken by then.
  int64_t steps_until(EventId event) const {
    return count_while(steps.size(), [&](int64_t i) { return steps[i].event <= event; });
  }
  GridParts parts_at(EventId event) const {
    GridParts then = parts;
    if (steps.empty()) return then;
    const GridStep& step = steps[std::max<int64_t>(steps_until(event), 1) - 1];
    then.blocks = step.blocks;
    then.nodes = step.nodes;
    return then;
  }
  bool uses(const std::string& array) const {
    return std::ranges::count(parts.arrays(), array) != 0 ||
           std::ranges::any_of(steps, [&](const GridStep& step) {
             return step.blocks == array || std::ranges::count(step.nodes, array) != 0;
           });
  }

  // How it is drawn until the user says.
  WorldDisplay first_display(const std::string& field) const {
    return {.blocks =
                parts.makeup == GridMakeup::blocks ? BlockColoring::occupancy : BlockColoring::off,
            .nodes = field,
            .shadows = parts.makeup != GridMakeup::nanovdb,
            .volume = {.style = VolumeStyle::automatic}};
  }
};

// By coordinates or by a particle's id, which is why it follows its subject through time.
struct GridSelection {
  std::string grid;
  WorldPick what;
};

struct GridState {
  Catalog<UserGrid> grids;
  std::map<std::string, WorldDisplay> displays;  // of grids, and of arrays as volumes or points
  GridSelection selection;

  WorldDisplay display_of(const std::string& grid) const {
    const auto found = displays.find(grid);
    return found == displays.end() ? WorldDisplay{} : found->second;
  }
  WorldDisplay display_of_array(const std::string& array) const {
    return displays.contains(array)
               ? displays.at(array)
               : WorldDisplay{.shadows = false, .volume = {.style = VolumeStyle::automatic}};
  }
  WorldPick selected_in(const std::string& grid) const {
    return selection.grid == grid ? selection.what : WorldPick{};
  }
};

}  // namespace gridscope
