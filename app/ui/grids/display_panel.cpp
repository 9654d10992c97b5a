// How a grid is drawn: what colours its particles, blocks and nodes, and where it is cut.
#include "app/ui/grids/grid_parts.hpp"
#include "app/ui/grids/grid_readings.hpp"
#include "app/ui/grids/grid_toolbar.hpp"

namespace gridscope {
namespace {

void set(Ui& ui, std::string_view flag, const std::string& value) {
  post_to(ui, grid_in_focus(ui), fmt::format("display {}={}", flag, quote(value)));
}

template <NamedEnum E>
void enum_row(Ui& ui, std::string_view label, std::string_view flag, E chosen, int left_out = 0) {
  const auto names = names_of(chosen);
  if (const auto picked = choice_row(label, {names.begin(), names.end() - left_out}, int(chosen))) {
    set(ui, flag, names.at(*picked));
  }
}

void field_row(Ui& ui, std::string_view label, std::string_view flag, Words names,
               const std::string& chosen) {
  names.insert(names.begin(), "off");
  const std::string shown = chosen.empty() ? "off" : chosen;
  if (std::ranges::find(names, shown) == names.end()) names.push_back(shown);
  if (const auto picked =
          choice_row(label, names, std::ranges::find(names, shown) - names.begin())) {
    set(ui, flag, names[*picked]);
  }
}

Words names_with_lanes(const GridSource& grid) {
  Words names;
  for (const GridField& field : grid.fields) {
    names.push_back(field.name);
    const int lanes = field.values.bytes.lanes;
    constexpr int most_lanes = 1024;
    for (int lane = 0; lanes > 1 && lane < std::min(lanes, most_lanes); ++lane) {
      const bool is_vector = lanes <= 4 && !grid.blocks.lists_voxels;
      names.push_back(is_vector ? field.name + '.' + "xyzw"[lane]
                                : fmt::format("{}.{}", field.name, lane));
    }
  }
  return names;
}

void slice_rows(Ui& ui, const GridFacts& facts, const WorldDisplay& shown) {
  enum_row(ui, "Slice", "--slice", shown.slice);
  if (shown.slice == SliceAxis::off) return;
  const int axis = int(shown.slice) - 1;
  const BlockGrid& grid = facts.grid.blocks;
  if (const auto node =
          integer_slider("At node", shown.slice_node, grid.node_near(facts.stage.low)[axis],
                         grid.node_near(facts.stage.high)[axis])) {
    ui.post_latest("slice", fmt::format("grid display --slice-at={} --grid {}", *node,
                                        quote(grid_in_focus(ui))));
  }
}

class GridDisplayPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override { return !grid_in_focus(ui).empty(); }

  void draw(Ui& ui) override {
    const GridFacts* facts = read_facts(ui);
    if (facts == nullptr) return;
    const WorldDisplay shown = ui.workspace().get<GridState>().display_of(grid_in_focus(ui));
    const bool is_simulated = grid_in_focus(ui) == solver_grid;
    if (is_simulated) enum_row(ui, "Particles", "--particles", shown.particles);
    if (facts->grid.tree) enum_row(ui, "Levels", "--levels", shown.volume.levels);
    enum_row(ui, "Blocks", "--blocks", shown.blocks,
             facts->changes || shown.blocks == BlockColoring::change ? 0 : 1);
    if (shown.blocks != BlockColoring::off) {
      enum_row(ui, "Block style", "--block-style", shown.block_style);
    }
    field_row(ui, facts->grid.blocks.lists_voxels ? "Feature" : "Nodes", "--nodes",
              names_with_lanes(facts->grid), shown.nodes);
    if (const Words vectors = field_names(facts->grid, true); !vectors.empty()) {
      field_row(ui, "Arrows", "--arrows", vectors, shown.arrows);
    }
    const bool is_3d = facts->grid.blocks.dim == 3;
    if (is_3d) slice_rows(ui, *facts, shown);
    const auto on_off = [&](std::string_view label, std::string_view flag, bool on) {
      if (const auto wanted = switch_row(label, on)) set(ui, flag, *wanted ? "on" : "off");
    };
    if (is_simulated) on_off("Colliders", "--colliders", shown.colliders);
    if (is_3d) on_off("Shadows", "--shadows", shown.shadows);
  }
};

}  // namespace

void add_grid_display_panel(Parts& parts) {
  parts.add_panel<GridDisplayPanel>("Grid display", Place::inspector);
}

}  // namespace gridscope
