// The selected block, followed from its coordinates down to its bytes.
#include "app/ui/grids/chain.hpp"
#include "app/ui/grids/grid_parts.hpp"

namespace gridscope {
namespace {

// Each slot that the search read, and whose key it met there.
void draw_probes(Ui& ui, const BlockGrid& grid, const BlockProbe& probe) {
  constexpr int32_t most_shown = 24;
  const auto reads = static_cast<int32_t>(probe.chain.size());
  ImGui::BeginGroup();
  for (int32_t i = std::max(0, reads - most_shown); i + 1 < reads; ++i) {
    const int32_t slot = grid.table.slot_after(probe.first_slot, i);
    const glm::ivec3 owner = block_of_key(probe.chain[i].key);
    chip(format_count(slot), theme().warning);
    ui.mark(fmt::format("probe {}", i));
    tooltip(
        fmt::format("Taken by block {}. Click to select it.", coordinates_text(owner, grid.dim)));
    if (ImGui::IsItemClicked()) select_in_focus(ui, "--block", owner, grid.dim);
    ImGui::SameLine(0, px(3));
    dim_text("→");
    same_line_if_fits(px(64));
  }
  value_and_note(format_count(probe.last_slot(grid)),
                 fmt::format("{}{} read{}", probe.header == no_header ? "empty, after " : "", reads,
                             reads == 1 ? "" : "s"));
  ImGui::EndGroup();
}

void draw_addresses(Ui& ui, const SelectionReport& report) {
  ImGui::BeginGroup();
  for (const PoolAddress& at : addresses_of(report.grid, *report.block, report.place().offset))
    draw_address(ui, at);
  ImGui::EndGroup();
}

void draw_memory_links(Ui& ui, Chain& chain, const SelectionReport& report) {
  const BlockProbe& probe = report.block->probe;
  const bool moved =
      report.previous && report.previous->active() && report.previous->probe.header != probe.header;
  chain.link("Header id", "Its place in the list of active blocks. A rebuild changes it.");
  value_and_note(format_count(probe.header),
                 moved ? "was " + format_count(report.previous->probe.header) : "");
  if (probe.slot < 0)
    return notice(Severity::error, "Its slot is outside the pool, so it has no nodes.");
  const int64_t nodes = report.grid.blocks.nodes_per_block();
  const int64_t physical = report.grid.physical_id(report.place());
  chain.link("Physical id",
             "Its place in the node pool: slot × nodes of a block + node in the block.");
  value_and_note(format_count(physical),
                 fmt::format("= {} × {}{}", format_count(probe.slot), format_count(nodes),
                             report.node ? fmt::format(" + {}", physical % nodes) : ""));
  chain.link("Address", "Where its bytes are, until the pool moves.");
  draw_addresses(ui, report);
}

void draw_chain(Ui& ui, const SelectionReport& report) {
  const BlockGrid& grid = report.grid.blocks;
  const BlockReport& block = *report.block;
  Chain chain;
  if (report.node) {
    chain.link(report.particle ? "Nearest node" : "Node", "Its signed coordinates.");
    plain_text(coordinates_text(*report.node, grid.dim));
  }
  if (grid.lists_voxels && block.probe.slot >= 0) {
    chain.link("Row", "Its row in the list of voxels, and in their features.");
    plain_text(format_count(block.probe.slot));
    chain.link("Address", "Where its features are.");
    return draw_addresses(ui, report);
  }
  chain.link("Block", "A node's coordinates divided by the block's side, rounded down.");
  const std::string coordinates = coordinates_text(block.block, grid.dim);
  if (!report.node) {
    plain_text(coordinates);
  } else if (link_text(coordinates, "Select the block itself")) {
    select_in_focus(ui, "--block", block.block, grid.dim);
  }
  if (block.change) {
    ImGui::SameLine();
    chip(name_of(*block.change), color_of(*block.change, ui.workspace().theme));
  }
  if (!has_key(block.block)) return;
  if (report.grid.tree) {
    chain.link("Leaf",
               "Where the leaf starts in the buffer. Select a voxel for the way from the root.");
    return plain_text(
        block.active() ? "byte " + format_count(block.probe.slot * vdb::alignment_bytes) : "none");
  }
  if (const auto& table = report.grid.user_table; table && block.active()) {
    chain.link("Hash slot", fmt::format("Where {} holds its key.", table->array));
    if (block.probe.user_slot < 0) return notice(Severity::error, "The table lacks this block.");
    value_and_note(format_count(block.probe.user_slot), "of " + table->array);
  } else if (!report.grid.is_table_borrowed) {
    chain.link("Virtual id",
               "The block's coordinates in one key: 21 bits an axis, x lowest, each plus 2^20.");
    plain_text(fmt::format("{:#018x}", key_of(block.block)));
    if (block.probe.chain.empty()) return;
    chain.link("Hash slot",
               "The search starts at the key's hash, and goes on until it meets the key or an "
               "empty slot.");
    draw_probes(ui, grid, block.probe);
  }
  if (block.active()) draw_memory_links(ui, chain, report);
}

class BlockPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    return selected_kind(ui) != WorldPick::Kind::nothing;
  }

  void draw(Ui& ui) override {
    const SelectionReport* report = read_selection(ui);
    if (report == nullptr) return;
    if (report->block) {
      const BlockReport& block = *report->block;
      report->voxel ? draw_tree_chain(ui, *report) : draw_chain(ui, *report);
      if (!block.active() && !report->voxel)
        hint("The block is not active, so it has no memory. It stays selected.");
      if (block.previous_owner && block.previous_owner != block.block) {
        hint(fmt::format(
            "Its slot last held block {}, whose values stay until reset_grid clears them.",
            coordinates_text(*block.previous_owner, report->grid.blocks.dim)));
      }
      if (button("Zoom to it", "Move the camera close", "Double click")) {
        ui.post(fmt::format("grid focus --pane {}", ui.focus() + 1));
      }
      ImGui::SameLine();
    }
    if (button("Deselect", "Select nothing", "Esc"))
      post_to(ui, grid_in_focus(ui), "select --none");
  }
};

}  // namespace

void add_block_panel(Parts& parts) { parts.add_panel<BlockPanel>("Block", Place::inspector); }

}  // namespace gridscope
