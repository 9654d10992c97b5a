#include "app/ui/grids/chain.hpp"

namespace gridscope {
namespace {

// The byte, and the sum that gives it.
void draw_tree_byte(Ui& ui, const GridSource& grid, int64_t offset_bytes, const std::string& note) {
  const NodePool& pool = grid.pools.front();
  const int64_t in_allocation = grid.blocks.tree.bytes - pool.allocation + offset_bytes;
  ImGui::BeginGroup();
  const Array* array = ui.workspace().arrays.find(pool.array);
  if (link_text("byte " + format_count(offset_bytes),
                fmt::format("Show this byte of {}", pool.array)) &&
      array != nullptr) {
    ui.post(fmt::format("show {0} --view memory --pane {1}\nmap {0} --reveal {2}\npanel Hex",
                        quote(pool.array), 2 - ui.focus(), in_allocation));
  }
  if (!note.empty()) hint(note);
  ImGui::EndGroup();
}

std::string entry_text(int level, glm::ivec3 voxel) {
  const int32_t entry = vdb::entry_of(level, voxel);
  const int side = 1 << vdb::entry_bits(level);
  return fmt::format("{} {} = ({} × {} + {}) × {} + {}", level == vdb::leaf ? "voxel" : "entry",
                     format_count(entry), entry / side / side, side, entry / side % side, side,
                     entry % side);
}

// How the value's offset follows from that of its node, where it is a plain sum.
std::string value_sum(const GridSource& grid, const vdb::Path& path, glm::ivec3 voxel) {
  const int level = path.depth - 1;
  if (level < 0) return path.root_tile < 0 ? "the root's background" : "in the root's tile";
  const vdb::NodeSizes& sizes = grid.blocks.tree.sizes;
  const FieldBytes& values = grid.mass().bytes;
  if (level == vdb::leaf && values.packing != vdb::Packing::plain) {
    return values.packing == vdb::Packing::quantised
               ? "a code, times the leaf's quantum, plus its minimum"
           : values.packing >= vdb::Packing::index
               ? "the leaf's first index, plus the voxels that count before this one"
               : "one bit of it";
  }
  return fmt::format("= {} + {} + {} × {}", format_count(path.nodes_bytes.at(level)),
                     format_count(sizes.tables_at.at(level)),
                     format_count(vdb::entry_of(level, voxel)),
                     level == vdb::leaf ? values.node_strides_bytes[2] : sizes.entry_bytes);
}

}  // namespace

void value_and_note(const std::string& value, const std::string& note) {
  ImGui::BeginGroup();
  plain_text(value);
  if (!note.empty()) {
    same_line_if_fits(text_size(note).x);
    paragraph(note, theme().dim);
  }
  ImGui::EndGroup();
}

void draw_address(Ui& ui, const PoolAddress& at) {
  const Array* array = ui.workspace().arrays.find(at.array);
  if (array == nullptr) return;
  ImGui::BeginGroup();
  const bool is_solvers = grid_in_focus(ui) == solver_grid;
  if (link_text(is_solvers ? at.array.substr(at.array.rfind('.') + 1) : at.array,
                fmt::format("Show these bytes of {} in the array view", at.array))) {
    const int64_t flat = ElementLocator(array->layout).locate(at.offset_bytes).flat;
    ui.post(fmt::format("show {0} --pane {1}\njump {0} --at={2}", quote(at.array), 2 - ui.focus(),
                        fmt::join(array->layout.index_of_flat(std::max<int64_t>(flat, 0)), ",")));
  }
  const std::string offset = fmt::format("+ {} B", format_count(at.offset_bytes));
  same_line_if_fits(text_size(offset).x);
  plain_text(offset);
  // Addresses differ from run to run, as timings do.
  if (ui.shows_timings()) dim_text(fmt::format("= {:#x}", at.address));
  ImGui::EndGroup();
}

void draw_tree_chain(Ui& ui, const SelectionReport& report) {
  const GridSource& grid = report.grid;
  const glm::ivec3 voxel = *report.node;
  const vdb::Path& path = report.voxel->found.path;
  Chain chain;
  chain.link("Voxel", "Its signed index. The grid's transform gives its place in the world.");
  value_and_note(coordinates_text(voxel, 3), "at " + vector_text(grid.tree->position_of(voxel), 3));
  if (const int64_t root = grid.blocks.tree.root_bytes; root >= 0) {
    chain.link("Root",
               "A list of tiles, which is searched for the voxel's key: its index over 4096.");
    draw_tree_byte(
        ui, grid, root,
        fmt::format("{} for key {}",
                    path.root_tile < 0 ? "no tile" : fmt::format("tile {}", path.root_tile),
                    coordinates_text(voxel >> 12, 3)));
  }
  constexpr std::array labels{"Upper node", "Lower node", "Leaf"};
  constexpr std::array tips{"32³ entries. Bits 7 to 11 of x, y and z choose one.",
                            "16³ entries. Bits 3 to 6 of x, y and z choose one.",
                            "8³ voxels. The lowest 3 bits of x, y and z choose one."};
  for (int level = 0; level < path.depth; ++level) {
    chain.link(labels.at(level), tips.at(level));
    draw_tree_byte(ui, grid, path.nodes_bytes.at(level), entry_text(level, voxel));
  }
  if (report.voxel->values.empty())
    return notice(Severity::error,
                  "The next offset is damaged, so the voxel has no value. See Findings.");
  if (const int level = path.depth - 1; level >= 0) {
    const int32_t entry = vdb::entry_of(level, voxel);
    chain.link("Mask bit",
               "Whether the voxel is active, or in a node above the leaves its whole tile.");
    draw_tree_byte(ui, grid, path.nodes_bytes.at(level) + vdb::active_mask_at(level) + entry / 8,
                   fmt::format("bit {} is {}", entry % 8, path.is_active ? 1 : 0));
  }
  chain.link("Address", "Where its value is, from the start of the buffer.");
  draw_tree_byte(ui, grid, report.voxel->found.value_bytes, value_sum(grid, path, voxel));
  for (std::size_t i = 0; i < grid.fields.size(); ++i) {
    chain.link(i == 0 ? "Value" : grid.fields[i].name, "As the grid's type reads those bytes.");
    value_and_note(value_text(grid.fields[i], report.voxel->values[i], 0),
                   i != 0 ? ""
                          : fmt::format("{}, {}", path.is_active ? "active" : "inactive",
                                        report.voxel->holder()));
  }
}

}  // namespace gridscope
