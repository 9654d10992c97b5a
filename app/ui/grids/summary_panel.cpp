// A grid as a whole: its blocks, what changed, and how full its table and pool are.
#include "app/ui/grids/grid_parts.hpp"
#include "app/ui/grids/grid_readings.hpp"

namespace gridscope {
namespace {

void draw_changes(const BlockChanges& changes, ThemeName theme) {
  row_label("Last substep");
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

class GridSummaryPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override { return !grid_in_focus(ui).empty(); }

  void draw(Ui& ui) override {
    const GridFacts* facts = read_facts(ui);
    if (facts == nullptr) return;
    const BlockGrid& grid = facts->grid.blocks;
    const GridField& mass = facts->grid.fields.front();
    fact("Active blocks", format_count(grid.count),
         fmt::format("· {} with {}", format_count(facts->totals.blocks_with_mass), mass.name));
    if (facts->changes) {
      draw_changes(*facts->changes, ui.workspace().theme);
    } else {
      fact("Block size", fmt::to_string(fmt::join(&grid.side.x, &grid.side.x + grid.dim, " × ")),
           "nodes");
    }
    fact("Total " + mass.name, fmt::format("{:.6g}", facts->totals.mass), mass.unit);
    fact("Hash table", fmt::format("{:.0f}%", 100 * facts->census.load(grid)),
         fmt::format("of {} slots", format_count(grid.table.capacity)));
    draw_probe_lengths(facts->census);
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
