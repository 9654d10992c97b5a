// How a field is drawn in 3D, for a grid and for an array; and how an array's points are.
#include "app/ui/arrays/shown_array.hpp"
#include "app/ui/grids/grid_parts.hpp"
#include "app/ui/grids/grid_readings.hpp"
#include "app/ui/grids/transfer_editor.hpp"
#include "app/workspace/grids/array_in_space.hpp"
#include "app/workspace/grids/grid_picture.hpp"

namespace gridscope {
namespace {

struct VolumeFacts {
  std::string subject;
  VolumeLook look;
  int dim = 3;
  std::array<double, 6> extent{};  // as --clip gives it
};

VolumeFacts facts_in(Engine& engine, const Pane& pane) {
  VolumeFacts facts{pane.subject, volume_in(engine, pane)};
  const World world = world_in(engine, pane);
  const BlockGrid& grid = world.grid.blocks;
  facts.dim = grid.dim;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_dense = grid.dense != nullptr;
    facts.extent.at(axis) = is_dense ? 0 : grid.node_near(world.stage.low)[axis];
    facts.extent.at(3 + axis) =
        is_dense ? grid.side[axis] - 1 : grid.node_near(world.stage.high)[axis];
  }
  return facts;
}

void clip_rows(Ui& ui, const Pane& pane, const VolumeDisplay& shown,
               const std::array<double, 6>& extent) {
  const auto flag = [](const std::array<double, 6>& ends) {
    return fmt::format("--clip={}", fmt::join(ends, ","));
  };
  if (const auto on =
          switch_row("Clip", shown.clip.has_value(), "Draw only the nodes within a box"))
    post_display(ui, pane, *on ? flag(extent) : "--clip off");
  for (int axis = 0; shown.clip && axis < 3; ++axis) {
    std::array<double, 6> ends = *shown.clip;
    const auto moved =
        reals_row(fmt::format("{} from, to", "xyz"[axis]), {ends.at(axis), ends.at(3 + axis)},
                  std::max((extent.at(3 + axis) - extent.at(axis)) / 200, 0.2));
    if (!moved) continue;
    ends.at(axis) = std::min(moved->at(0), ends.at(3 + axis));
    ends.at(3 + axis) = std::max(moved->at(1), ends.at(axis));
    post_display(ui, pane, flag(ends), "clip");
  }
}

void color_rows(Ui& ui, const Pane& pane, const WorldDisplay& shown) {
  if (auto typed =
          text_row("Range", shown.range ? fmt::to_string(fmt::join(*shown.range, ", ")) : "", {},
                   "automatic, or low, high")) {
    std::erase(*typed, ' ');
    post_display(ui, pane, "--range=" + quote(typed->empty() ? "auto" : *typed));
  }
  if (const auto map = choice_row("Colours", shown.colormap.value_or(Colormap::viridis)))
    post_display(ui, pane, fmt::format("--colormap {}", name_of(*map)));
}

// The slice, and which volume is shown of an array that has several.
void array_rows(Ui& ui, const Pane& pane, const WorldDisplay& shown) {
  const auto& [array, look] =
      ShownArray::of(ui.workspace(), ui.workspace().arrays.at(pane.subject));
  const auto axes = volume_axes(array);
  if (!axes) return;
  if (const auto axis = choice_row("Slice", shown.slice))
    post_display(ui, pane, fmt::format("--slice {}", name_of(*axis)));
  if (shown.slice != SliceAxis::off) {
    if (const auto at = stepped_slider("At", shown.slice_node, 0,
                                       array.layout.extents[axes->at(int(shown.slice) - 1)] - 1))
      post_display(ui, pane, fmt::format("--slice-at {}", *at), "slice");
  }
  const int last = array.layout.rank - (bands_are_channels(array, look.slicing) ? 1 : 0);
  for (int axis = 0; axis < last; ++axis) {
    if (std::ranges::count(*axes, axis) != 0) continue;
    Index at = look.slicing.at;
    const auto moved =
        stepped_slider(fmt::format("Axis {}", axis), at[axis], 0, array.layout.extents[axis] - 1);
    at[axis] = moved.value_or(at[axis]);
    if (moved) post_display(ui, pane, fmt::format("--at {}", fmt::join(at, ",")), "volume at");
  }
  if (const int count = band_count(array, look.slicing); count > 1) {
    if (const auto band = stepped_slider("Lane", std::max(look.band, 0), 0, count - 1))
      post_display(ui, pane, fmt::format("--lane {}", *band), "lane");
  }
}

class VolumePanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    const Pane& pane = ui.focused_pane();
    const UserGrid* grid = ui.workspace().get<GridState>().grids.find(pane.subject);
    if (pane.view == name_of(GridViewKind::compare)) return false;
    if (grid != nullptr) return grid->parts.options.dim == 3;
    return pane.view == name_of(GridViewKind::volume) ||
           (pane.subject == solver_grid && !display_in(ui.workspace(), pane).nodes.empty());
  }

  void draw(Ui& ui) override {
    const Pane pane = ui.focused_pane();
    const WorldDisplay shown = display_in(ui.workspace(), pane);
    const std::string part =
        is_in_space(pane) ? ShownArray::of(ui.workspace(), ui.workspace().arrays.at(pane.subject))
                                .key(ui.workspace())
                          : "";
    const VolumeFacts* facts = facts_.get(
        ui,
        key_of(ui.workspace().data_revision, pane.subject, shown, part, int(ui.workspace().theme)),
        [pane](Engine& engine) { return facts_in(engine, pane); });
    if (facts == nullptr || facts->subject != pane.subject) return;
    if (facts->dim == 2) return hint("A surface or fog needs three dimensions.");
    const VolumeLook& look = facts->look;
    std::vector styles{VolumeStyle::surface, VolumeStyle::threshold, VolumeStyle::fog};
    if (!is_in_space(pane)) styles.insert(styles.begin(), VolumeStyle::off);
    Words names;
    for (const VolumeStyle style : styles) names.emplace_back(name_of(style));
    if (const auto picked = segmented("Volume style", names,
                                      std::ranges::find(styles, look.style) - styles.begin()))
      post_display(ui, pane, "--volume " + names[*picked]);
    if (look.is_shown()) draw_style(ui, pane, look, shown);
    if (is_in_space(pane)) array_rows(ui, pane, shown);
    clip_rows(ui, pane, shown.volume, facts->extent);
  }

 private:
  void draw_style(Ui& ui, const Pane& pane, const VolumeLook& look, const WorldDisplay& shown) {
    if (const auto flag = editor_.draw(look)) post_display(ui, pane, *flag, "transfer");
    const bool is_surface = look.style == VolumeStyle::surface;
    if (look.style == VolumeStyle::fog) {
      hint("Drag the points to set the opacity. A click adds one, and a right click removes it.");
    } else if (const auto typed =
                   text_row(is_surface ? "Surface at" : "At least",
                            fmt::format("{:.6g}", is_surface ? look.iso : look.threshold))) {
      post_display(ui, pane,
                   fmt::format("--{}={}", is_surface ? "iso" : "threshold",
                               quote(typed->empty() ? "auto" : *typed)));
    }
    if (!is_surface) color_rows(ui, pane, shown);
    if (!look.summary.marks.empty())
      hint("Diamonds mark values that are not finite, through all that is in front. Click one.");
  }

  Query<VolumeFacts> facts_;
  TransferEditor editor_;
};

class PointsPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    return ui.focused_pane().view == name_of(GridViewKind::points);
  }

  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    const Pane pane = ui.focused_pane();
    const Array& array = workspace.arrays.at(pane.subject);
    const WorldDisplay shown = display_in(workspace, pane);
    fact("Count", format_count(array.layout.extents[0]));
    const auto choose = [&](const char* label, const char* flag, const Words& names,
                            const std::string& chosen) {
      const auto found = std::ranges::find(names, chosen);
      if (const auto picked =
              choice_row(label, names, found == names.end() ? 0 : found - names.begin()))
        post_display(ui, pane, fmt::format("{}={}", flag, quote(names[*picked])));
    };
    choose("Position", "--position", position_choices(workspace, array), shown.points.position);
    if (const std::string key = key_of(workspace.data_revision, array.name);
        std::exchange(listed_, key) != key) {
      colors_ = color_choices(workspace, array);
      colors_.insert(colors_.begin(), "off");
    }
    choose("Colour by", "--color-by", colors_, shown.points.color_by);
    if (!shown.points.color_by.empty()) color_rows(ui, pane, shown);
    if (const auto size =
            real_slider("Size", shown.points.size, 0.1, 10, {}, SliderScale::logarithmic))
      post_display(ui, pane, fmt::format("--point-size {:.3g}", std::clamp(*size, 0.01, 100.0)),
                   "point size");
  }

 private:
  std::string listed_;
  Words colors_;
};

}  // namespace

void add_volume_panels(Parts& parts) {
  parts.add_panel<VolumePanel>("Volume", Place::inspector);
  parts.add_panel<PointsPanel>("Points", Place::inspector);
}

}  // namespace gridscope
