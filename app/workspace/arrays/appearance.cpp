#include "app/workspace/arrays/appearance.hpp"

#include <set>

namespace gridscope {
namespace {

// An image says so. [480, 640, 3] from NumPy does not, but is one all the same.
bool ends_in_channels(const Array& array) {
  const Layout& layout = array.layout;
  if (layout.rank < 3 || array.type.lane_count() > 1) return false;
  const auto extent = [&](int from_end) { return layout.extents[layout.rank - from_end]; };
  if (extent(1) == 0 || extent(1) > max_type_lanes) return false;
  return array.has_channels || (extent(1) <= 4 && extent(2) > 4 && extent(3) > 4);
}

Slicing usual_slicing(const Array& array) {
  const Layout& layout = array.layout;
  const int rank = layout.rank - (ends_in_channels(array) ? 1 : 0);
  Slicing slicing{
      .row_axis = std::max(rank - 2, -1), .column_axis = rank - 1, .at = Index(layout.rank)};
  std::vector<int> long_axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (layout.extents[axis] > 1) long_axes.push_back(axis);
  }
  if (long_axes.size() >= 2) {
    slicing.column_axis = long_axes.back();
    slicing.row_axis = long_axes[long_axes.size() - 2];
    long_axes.resize(long_axes.size() - 2);
    constexpr int64_t most_tiled_elements = 1 << 16;
    if (layout.count() <= most_tiled_elements) slicing.tiled_axes = long_axes;
  } else if (long_axes.size() == 1 && long_axes[0] < slicing.row_axis) {
    slicing.row_axis = long_axes[0];
  }
  return slicing;
}

Appearance usual_appearance(const Workspace& workspace, const Array& array) {
  Appearance appearance{.slicing = usual_slicing(array)};
  if (array.type.is_complex()) appearance.band = magnitude_band;
  appearance.rgb = array.layout.rank >= 2 && !array.type.is_struct() &&
                   band_count(array, appearance.slicing) >= 3;
  const Origin* origin = workspace.get<ArrayState>().origins.find(array.name);
  if (origin != nullptr && !origin->channels.empty()) {
    appearance.colormap = Colormap::gray;
    appearance.reduction = Reduction::mean;
  }
  return appearance;
}

Slicing at_first_channel(const Array& array, Slicing slicing) {
  if (bands_are_channels(array, slicing)) slicing.at.back() = 0;
  return slicing;
}

}  // namespace

bool suits(const Appearance& appearance, const Array& array) {
  const Slicing& slicing = appearance.slicing;
  const int rank = array.layout.rank;
  std::multiset<int> axes(slicing.tiled_axes.begin(), slicing.tiled_axes.end());
  if (slicing.row_axis != -1) axes.insert(slicing.row_axis);
  if (slicing.column_axis != -1) axes.insert(slicing.column_axis);
  const auto is_sound = [&](int axis) { return axis >= 0 && axis < rank && axes.count(axis) == 1; };
  if (std::ssize(slicing.at) != rank || !std::ranges::all_of(axes, is_sound)) return false;
  if (appearance.band == magnitude_band) return array.type.is_complex() && !appearance.rgb;
  return appearance.band >= 0 &&
         appearance.band < band_count(array, slicing) - (appearance.rgb ? 1 : 0);
}

Appearance appearance_of(const Workspace& workspace, const Array& array) {
  Appearance appearance = usual_appearance(workspace, array);
  const auto& chosen = workspace.get<ArrayState>().appearances;
  if (const auto found = chosen.find(array.name); found != chosen.end()) {
    // Colours outlast a change of rank or type; axes and bands may not.
    const Appearance usual = std::exchange(appearance, found->second);
    if (!suits(appearance, array)) {
      appearance.slicing = usual.slicing;
      appearance.band = usual.band;
      appearance.rgb = usual.rgb;
    }
  }
  Index& at = appearance.slicing.at;
  at = selected_index(workspace, array).value_or(at);
  for (int axis = 0; axis < array.layout.rank; ++axis) {
    at[axis] = std::max<int64_t>(std::min(at[axis], array.layout.extents[axis] - 1), 0);
  }
  return appearance;
}

bool bands_are_channels(const Array& array, const Slicing& slicing) {
  return ends_in_channels(array) && slicing.is_fixed(array.layout.rank - 1);
}

int band_count(const Array& array, const Slicing& slicing) {
  if (!bands_are_channels(array, slicing)) return array.type.lane_count();
  return static_cast<int>(array.layout.extents[array.layout.rank - 1]);
}

std::string band_name(const Workspace& workspace, const Array& array, const Slicing& slicing,
                      int band) {
  if (band == magnitude_band) return "magnitude";
  if (!bands_are_channels(array, slicing)) return array.type.lane_name(band);
  const Origin* origin = workspace.get<ArrayState>().origins.find(array.name);
  const bool named =
      origin != nullptr && std::ssize(origin->channels) == band_count(array, slicing);
  return named ? origin->channels[band] : std::to_string(band);
}

std::vector<int> shown_bands(const Array& array, const Appearance& appearance) {
  const int count = band_count(array, appearance.slicing);
  const int wanted = !appearance.rgb ? 1 : count == 4 ? 4 : 3;
  std::vector<int> bands{appearance.band};
  while (std::ssize(bands) < wanted && bands.back() + 1 < count) bands.push_back(bands.back() + 1);
  return bands;
}

Component component_of_band(const Array& array, const Slicing& slicing, int band) {
  if (band == magnitude_band) return components_of(array.type).front();
  if (!bands_are_channels(array, slicing)) return components_of(array.type, band).front();
  return {array.type.scalar(), false, band * array.layout.strides_bytes[array.layout.rank - 1]};
}

Slicing line_through(const Slicing& slicing) {
  return {.column_axis = slicing.column_axis >= 0 ? slicing.column_axis : slicing.row_axis,
          .at = slicing.at};
}

CellPlane byte_plane(const Array& array, const Slicing& slicing, bool may_fold) {
  return CellPlane::of(array.layout, at_first_channel(array, slicing), may_fold);
}

CellPlane flat_plane(const Array& array, const Slicing& slicing, bool may_fold) {
  return CellPlane::of(Layout::dense(1, array.layout.shape()), at_first_channel(array, slicing),
                       may_fold);
}

std::optional<Index> counterpart(const Workspace& workspace, const Array& array, const Array& other,
                                 int64_t flat) {
  const Comparison& comparison = workspace.get<ArrayState>().comparison;
  const auto is_shown = [&](const Array& one) {
    return std::ranges::count(workspace.panes, one.name, &Pane::subject) != 0;
  };
  // In a recording, an input or another run lies beside an array to be read with it.
  const bool compared =
      (comparison.involves(array.name) && comparison.involves(other.name)) ||
      (!workspace.recording.program.empty() && workspace.panes_linked && is_shown(array) &&
       is_shown(other) && array.layout.shape() == other.layout.shape());
  if ((array.name != other.name && !compared) || flat < 0 || flat >= other.layout.count()) {
    return std::nullopt;
  }
  Index index = other.layout.index_of_flat(flat);
  index.resize(array.layout.rank);  // one may have a last axis where the other has lanes
  if (!std::ranges::equal(index, array.layout.shape(), std::less{})) return std::nullopt;
  return index;
}

std::optional<Index> selected_index(const Workspace& workspace, const Array& array) {
  const Selection& selection = workspace.selection;
  const Array* selected = selection.flat < 0 ? nullptr : workspace.arrays.find(selection.array);
  if (selected == nullptr) return std::nullopt;
  return counterpart(workspace, array, *selected, selection.flat);
}

void set_appearance(Workspace& workspace, const Array& array, const Appearance& appearance) {
  ArrayState& state = workspace.edit<ArrayState>();
  const Comparison& comparison = state.comparison;
  for (const std::string& name : {comparison.array, comparison.reference, comparison.errors}) {
    const Array* other = comparison.involves(array.name) ? workspace.arrays.find(name) : nullptr;
    if (other == nullptr || other->layout.shape() != array.layout.shape()) continue;
    Appearance own = appearance_of(workspace, *other);
    own.slicing = appearance.slicing;
    if (!suits(own, *other)) own.band = 0, own.rgb = false;
    state.appearances[name] = own;
  }
  state.appearances[array.name] = appearance;
}

void reveal_element(Workspace& workspace, const Array& array, int64_t flat) {
  constexpr double readable_pixels = 72;
  constexpr int64_t readable_when_fitted = 16;  // cells across
  workspace.selection = {array.name, flat, array.layout.offset_of_flat(flat)};
  const Appearance appearance = appearance_of(workspace, array);
  const Slicing& slicing = appearance.slicing;
  // The slice stays when the selection goes to another array.
  if (array.layout.rank > 2) set_appearance(workspace, array, appearance);
  const Comparison& comparison = workspace.get<ArrayState>().comparison;
  for (Pane& pane : workspace.panes) {
    const bool follows = comparison.involves(array.name) && comparison.involves(pane.subject);
    if (pane.subject != array.name && !follows) continue;
    if (pane.view != "array" && pane.view != "plot") continue;
    const Slicing shown = pane.view == "plot" ? line_through(slicing) : slicing;
    const CellPlane plane = flat_plane(array, shown, pane.view == "array");
    if (pane.flat.fitted && std::max(plane.columns(), plane.rows()) <= readable_when_fitted) {
      continue;
    }
    const CellRect cell = plane.cell_of(shown, shown.at);
    pane.flat = {.fitted = false,
                 .center_x = cell.left + 0.5,
                 .center_y = cell.top + 0.5,
                 .zoom = std::max(pane.flat.fitted ? 0 : pane.flat.zoom, readable_pixels)};
  }
}

}  // namespace gridscope
