// From arrays to grids: the block that a selected element belongs to, and a form for `grid new`.
#include "app/commands/subject.hpp"
#include "app/ui/grids/grid_parts.hpp"
#include "app/ui/grids/grid_readings.hpp"
#include "app/workspace/grids/grid_world.hpp"

namespace gridscope {
namespace {

class ElementBlockPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    const Workspace& workspace = ui.workspace();
    return grid_in_focus(ui).empty() && !grid_made_of(workspace, workspace.selection.array).empty();
  }

  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    const Selection element = workspace.selection;
    const std::string name = grid_made_of(workspace, element.array);
    const Owner* owner = owner_.get(
        ui, key_of(workspace.data_revision, element.array, element.offset_bytes),
        [=](Engine& engine) {
          return Owner{block_holding(engine, name, element), world_of(engine, name).dim()};
        });
    if (owner == nullptr) return;
    if (!owner->block) return hint("The element belongs to no active block.");
    row_label("Block");
    if (link_text(coordinates_text(*owner->block, owner->dim), "Select it in the grid")) {
      const int pane = 1 - ui.focus();
      const bool is_shown =
          pane < std::ssize(workspace.panes) && workspace.panes[pane].subject == name;
      if (!is_shown) ui.post(fmt::format("show {} --pane {}", quote(name), pane + 1));
      ui.post(fmt::format("grid select --block={} --grid {}",
                          fmt::join(&owner->block->x, &owner->block->x + owner->dim, ","),
                          quote(name)));
    }
  }

 private:
  struct Owner {
    std::optional<glm::ivec3> block;
    int dim = 3;
  };
  Query<Owner> owner_;
};

// For an array that could list blocks: rows of 2 to 4 integers.
class NewGridPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    const Array* array = ui.workspace().arrays.find(ui.focused_pane().subject);
    if (array == nullptr || array->layout.rank < 1 || array->layout.rank > 2) return false;
    const int64_t columns =
        array->type.lane_count() * (array->layout.rank == 2 ? array->layout.extents[1] : 1);
    return columns >= 2 && columns <= 4 && !array->type.is_struct() &&
           !is_float(array->type.scalar());
  }

  void draw(Ui& ui) override {
    const std::string& blocks = ui.focused_pane().subject;
    Words pools = ui.workspace().arrays.names();
    std::erase(pools, blocks);
    const Array& array = ui.workspace().arrays.at(blocks);
    const int64_t columns = array.layout.count() / std::max<int64_t>(array.layout.extents[0], 1) *
                            array.type.lane_count();
    hint(
        "If its rows are the coordinates of blocks or of voxels, choose the array that holds their "
        "values.");
    if (pools.empty()) return;
    if (std::ranges::find(pools, pool_) == pools.end()) pool_ = pools.back();
    if (const auto picked =
            choice_row("Node pool", pools, std::ranges::find(pools, pool_) - pools.begin())) {
      pool_ = pools[*picked];
    }
    const std::string flags = ask_for_columns(ui, array, columns);
    const UseDisabled undecided(flags.empty());
    if (!primary_button("Make the grid")) return;
    std::string name = "blocks";
    for (int number = 2; find_subject(ui.workspace(), name) != nullptr; ++number) {
      name = fmt::format("blocks{}", number);
    }
    ui.post(fmt::format("grid new {0} {1} --nodes {2}\nshow {0} --pane {3}", name, flags,
                        quote(pool_), ui.focus() + 1));
  }

 private:
  // Returns the flags that say what the rows are; none until that is settled.
  std::string ask_for_columns(Ui& ui, const Array& array, int64_t columns) {
    const Words blocks{"blocks: x, y", "blocks: x, y, z", "blocks: x, y, z, slot"};
    const std::array<Words, 3> voxels{
        Words{"x,y", "y,x"}, {"x,y,z", "z,y,x", "b,y,x"}, {"b,z,y,x", "b,x,y,z", "x,y,z,b"}};
    if (columns < 2) return "";
    const Words& orders = voxels.at(columns - 2);
    Words choices{blocks.at(columns - 2)};
    for (const std::string& order : orders) choices.push_back("voxels: " + order);
    // With a row of features for each row, nothing in the arrays tells blocks from voxels.
    const Layout& pool = ui.workspace().arrays.at(pool_).layout;
    const bool is_ambiguous =
        pool.rank >= 1 && pool.rank <= 2 && pool.extents[0] == array.layout.extents[0];
    if (const std::string key = key_of(array.name, pool_, columns);
        std::exchange(asked_, key) != key)
      chosen_ = is_ambiguous ? std::nullopt : std::optional(0);
    if (!chosen_) choices.emplace_back("choose…");
    const auto picked =
        choice_row("Each row is", choices, chosen_.value_or(std::ssize(choices) - 1));
    if (picked && *picked <= std::ssize(orders)) chosen_ = picked;
    if (!chosen_) {
      hint("The arrays fit several readings. spconv has b,z,y,x, and MinkowskiEngine b,x,y,z.");
      return "";
    }
    if (*chosen_ > 0)
      return fmt::format("--voxels {} --columns {}", quote(array.name), orders.at(*chosen_ - 1));
    if (const auto text = text_row("Block size", block_, "nodes", "from the shape")) block_ = *text;
    return fmt::format("--blocks {}{}", quote(array.name),
                       block_.empty() ? "" : " --block=" + quote(block_));
  }

  std::string pool_;
  std::string block_;
  std::string asked_;
  std::optional<int> chosen_;
};

}  // namespace

void add_element_block_panel(Parts& parts) {
  parts.add_panel<ElementBlockPanel>("In the grid", Place::inspector);
}

void add_new_grid_panel(Parts& parts) {
  parts.add_panel<NewGridPanel>("Read as a sparse grid", Place::folded);
}

}  // namespace gridscope
