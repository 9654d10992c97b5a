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
    hint("If its rows are the coordinates of blocks, choose the array that holds their nodes.");
    if (pools.empty()) return;
    if (std::ranges::find(pools, pool_) == pools.end()) pool_ = pools.back();
    if (const auto picked =
            choice_row("Node pool", pools, std::ranges::find(pools, pool_) - pools.begin())) {
      pool_ = pools[*picked];
    }
    if (const auto text = text_row("Block size", block_, "nodes", "from the shape")) block_ = *text;
    if (!primary_button("Make the grid")) return;
    std::string name = "blocks";
    for (int number = 2; find_subject(ui.workspace(), name) != nullptr; ++number) {
      name = fmt::format("blocks{}", number);
    }
    ui.post(fmt::format("grid new {0} --blocks {1} --nodes {2}{3}\nshow {0} --pane {4}", name,
                        quote(blocks), quote(pool_),
                        block_.empty() ? "" : " --block=" + quote(block_), ui.focus() + 1));
  }

 private:
  std::string pool_;
  std::string block_;
};

}  // namespace

void add_element_block_panel(Parts& parts) {
  parts.add_panel<ElementBlockPanel>("In the grid", Place::inspector);
}

void add_new_grid_panel(Parts& parts) {
  parts.add_panel<NewGridPanel>("Read as a sparse grid", Place::folded);
}

}  // namespace gridscope
