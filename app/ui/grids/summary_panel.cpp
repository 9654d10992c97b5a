// A grid as a whole: its blocks, what changed, and how full its table and pool are.
#include "app/ui/grids/grid_parts.hpp"
#include "app/ui/grids/grid_readings.hpp"

namespace gridscope {
namespace {

void draw_changes(const BlockChanges& changes, ThemeName theme, bool is_solvers) {
  row_label(is_solvers ? "Last substep" : "Last step");
  for (const auto& [change, count] : {std::pair(BlockChange::added, changes.added),
                                      std::pair(BlockChange::freed, changes.freed)}) {
    if (change == BlockChange::freed) ImGui::SameLine();
    chip(fmt::format("{} {}", format_count(count), name_of(change)),
         color_of(count > 0 ? change : BlockChange::inactive, theme));
  }
}

void draw_probe_lengths(const ProbeCensus& census) {
  std::string lengths = "Reads to find a block";
  for (int i = 0; i < probe_length_bins; ++i) {
    if (census.blocks.at(i) == 0) continue;
    lengths += fmt::format("\n{}{}: {} blocks", i + 1, i + 1 == probe_length_bins ? " or more" : "",
                           format_count(census.blocks.at(i)));
  }
  fact("Probes", fmt::format("{:.2f}", census.mean_reads()),
       fmt::format("on average, {} at most", census.longest));
  tooltip(lengths);
}

void draw_active_voxels(const GridFacts& facts) {
  const int dim = facts.grid.blocks.dim;
  fact("Active voxels", format_count(facts.active.count));
  if (facts.active.count > 0)
    fact("Indices", fmt::format("{} to {}", coordinates_text(facts.active.low, dim),
                                coordinates_text(facts.active.high, dim)));
}

void draw_tree(const GridFacts& facts) {
  const VdbFacts& tree = *facts.grid.tree;
  fact("Values", tree.kind,
       tree.grid_class == vdb::GridClass::unknown ? ""
                                                  : fmt::format("· {}", name_of(tree.grid_class)));
  draw_active_voxels(facts);
  fact("Nodes", fmt::format("{} upper, {} lower, {} leaves",
                            format_count(std::ssize(tree.boxes[vdb::upper])),
                            format_count(std::ssize(tree.boxes[vdb::lower])),
                            format_count(facts.grid.blocks.count)));
  if (!tree.tiles.empty()) fact("Active tiles", format_count(std::ssize(tree.tiles)));
  const auto& size = tree.voxel_size;
  const bool is_cubic = size[0] == size[1] && size[0] == size[2];
  fact("Voxel size",
       is_cubic ? fmt::format("{:.6g}", size[0]) : fmt::format("{:.4g}", fmt::join(size, " × ")),
       is_cubic ? "" : "· drawn as cubes");
}

void draw_voxel_list(Ui& ui, const GridFacts& facts) {
  const std::string name = grid_in_focus(ui);
  const UserGrid* grid = ui.workspace().get<GridState>().grids.find(name);
  draw_active_voxels(facts);
  if (grid == nullptr) return;
  const GridParts& parts = grid->parts;
  if (const auto typed = text_row("Columns", fmt::to_string(fmt::join(parts.columns, ","))))
    post_to(ui, name, "set --columns=" + quote(*typed));
  if (parts.columns.find('b') == std::string::npos) return;
  if (const auto typed = text_row("Batch", std::to_string(parts.batch)))
    post_to(ui, name, "set --batch=" + quote(*typed));
}

void draw_blocks(const GridFacts& facts) {
  const BlockGrid& grid = facts.grid.blocks;
  const GridField& mass = facts.grid.fields.front();
  fact("Active blocks", format_count(grid.count),
       fmt::format("· {} with {}", format_count(facts.totals.blocks_with_mass), mass.name));
  if (facts.grid.is_table_borrowed)
    fact("Block size", fmt::to_string(fmt::join(&grid.side.x, &grid.side.x + grid.dim, " × ")),
         "nodes");
  fact("Total " + mass.name, fmt::format("{:.6g}", facts.totals.mass), mass.unit);
  if (const auto& table = facts.grid.user_table) {
    fact("Hash table", fmt::format("{:.0f}%", 100.0 * table->keys / table->capacity),
         fmt::format("of {} slots in {}", format_count(table->capacity), table->array));
    fact("Clusters", format_count(table->clusters),
         fmt::format("· {} keys at most", format_count(table->longest_cluster)));
  } else if (!facts.grid.is_table_borrowed) {
    fact("Hash table", fmt::format("{:.0f}%", 100 * facts.census.load(grid)),
         fmt::format("of {} slots", format_count(grid.table.capacity)));
    draw_probe_lengths(facts.census);
  }
}

class GridSummaryPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override { return !grid_in_focus(ui).empty(); }

  void draw(Ui& ui) override {
    const GridFacts* facts = read_facts(ui);
    if (facts == nullptr) return;
    if (facts->grid.tree) {
      draw_tree(*facts);
    } else if (facts->grid.blocks.lists_voxels) {
      draw_voxel_list(ui, *facts);
    } else {
      draw_blocks(*facts);
    }
    if (facts->changes)
      draw_changes(*facts->changes, ui.workspace().theme, grid_in_focus(ui) == solver_grid);
    if (selected_kind(ui) == WorldPick::Kind::nothing) {
      hint(
          "Click anything in the view to follow it into memory. Ctrl and a click picks its block.");
    }
  }
};

}  // namespace

void add_grid_summary_panel(Parts& parts) {
  parts.add_panel<GridSummaryPanel>("Grid", Place::inspector);
}

}  // namespace gridscope
