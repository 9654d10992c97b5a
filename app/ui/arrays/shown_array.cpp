#include "app/ui/arrays/shown_array.hpp"

#include "app/workspace/known_part.hpp"

namespace gridscope {
namespace {

// The fastest axis that a slider scrubs; -1 if there is none.
int scrubbed_axis(const ShownArray& shown) {
  const Layout& layout = shown.array.layout;
  const Slicing& slicing = shown.look.slicing;
  int axis = layout.rank - (bands_are_channels(shown.array, slicing) ? 2 : 1);
  while (axis >= 0 && (!slicing.is_fixed(axis) || layout.extents[axis] <= 1)) --axis;
  return axis;
}

std::string without_exponent_padding(std::string text) {
  std::size_t at = text.find('e');
  if (at == std::string::npos) return text;
  if (text[++at] == '+') {
    text.erase(at, 1);
  } else {
    ++at;
  }
  return text[at] == '0' ? text.erase(at, 1) : text;
}

}  // namespace

const Array* focused_array(const Ui& ui) {
  return ui.workspace().arrays.find(ui.focused_pane().subject);
}

const Array* pictured_array(const Ui& ui) {
  const std::string& view = ui.focused_pane().view;
  const Array* array = view == "array" || view == "plot" ? focused_array(ui) : nullptr;
  return array != nullptr && array->layout.count() > 0 ? array : nullptr;
}

std::string ShownArray::key(const Workspace& workspace) const {
  const Slicing& slicing = look.slicing;
  Index slice = slicing.at;
  for (int axis = 0; axis < array.layout.rank; ++axis) {
    if (!slicing.is_fixed(axis)) slice[axis] = 0;
  }
  return key_of(workspace.data_revision, int(workspace.theme), array.name, slicing.row_axis,
                slicing.column_axis, slicing.tiled_axes, slice, look.band, look.rgb,
                int(look.colormap), look.range.value_or(std::array<double, 2>{}), look.logarithmic,
                int(look.reduction), look.blank_zeros);
}

std::string ShownArray::at(const Index& index) const {
  return fmt::format("{} --at {}", quote(array.name), quote(fmt::to_string(fmt::join(index, ","))));
}

Index ShownArray::index_of_cell(int64_t flat) const {
  Index index = array.layout.index_of_flat(flat);
  if (bands_are_channels(array, look.slicing)) index.back() = std::max(look.band, 0);
  return index;
}

bool ShownArray::holds(const Slicing& slicing, const Index& index) const {
  const int rank = array.layout.rank - (bands_are_channels(array, slicing) ? 1 : 0);
  for (int axis = 0; axis < rank; ++axis) {
    if (slicing.is_fixed(axis) && index[axis] != slicing.at[axis]) return false;
  }
  return true;
}

std::string ShownArray::slice_text(const Index& index,
                                   const std::function<bool(int axis)>& fixed) const {
  Words parts;
  for (int axis = 0; axis < array.layout.rank; ++axis) {
    parts.push_back(fixed(axis) ? std::to_string(index[axis]) : ":");
  }
  if (bands_are_channels(array, look.slicing)) {
    parts.back() = look.rgb ? ":" : std::to_string(look.band);
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::optional<Index> ShownArray::hovered_elsewhere(const Ui& ui) const {
  const Workspace& workspace = ui.workspace();
  const Hover& hover = ui.hover();
  const auto through = [&](const Array* other) -> std::optional<Index> {
    if (other == nullptr || other->allocation != hover.allocation) return std::nullopt;
    const int64_t flat = ElementLocator(other->layout).locate(hover.bytes.begin).flat;
    return counterpart(workspace, array, *other, flat);
  };
  if (hover.allocation == 0) return std::nullopt;
  if (hover.allocation == array.allocation) return through(&array);
  const Comparison& comparison = workspace.get<ArrayState>().comparison;
  for (const std::string& name : {comparison.array, comparison.reference, comparison.errors}) {
    if (auto index = through(workspace.arrays.find(name))) return index;
  }
  return std::nullopt;
}

void ShownArray::point_at(Ui& ui, const Index& index, const std::string& value) const {
  const Layout& layout = array.layout;
  const int64_t offset = layout.offset_of(index);
  const bool whole_pixel = bands_are_channels(array, look.slicing) &&
                           layout.strides_bytes[layout.rank - 1] == layout.element_bytes;
  const int64_t elements = whole_pixel ? std::ssize(shown_bands(array, look)) : 1;
  ui.set_hover({array.allocation, {offset, offset + elements * layout.element_bytes}});
  ui.set_status(fmt::format("{}[{}]{}{}  ·  byte {}", array.name, fmt::join(index, ", "),
                            value.empty() ? "" : " = ", value, format_count(offset)));
}

void ShownArray::take_keys(Ui& ui) const {
  const auto find = [&](const char* what) {
    ui.post(fmt::format("find {} {} --shown", quote(array.name), what));
  };
  if (Ui::pressed(ImGuiKey_N)) find("nonfinite");
  if (Ui::pressed(ImGuiMod_Shift | ImGuiKey_N)) find("nonfinite --backwards");
  if (Ui::pressed(ImGuiKey_M)) find("max");
  if (Ui::pressed(ImGuiMod_Shift | ImGuiKey_M)) find("min");
  if (ui.workspace().get<ArrayState>().comparison.involves(array.name)) {
    if (Ui::pressed(ImGuiKey_D)) find("mismatch");
    if (Ui::pressed(ImGuiMod_Shift | ImGuiKey_D)) find("mismatch --backwards");
  }
  const int step = int{Ui::pressed(ImGuiKey_PageDown)} - int{Ui::pressed(ImGuiKey_PageUp)};
  if (const int axis = step != 0 ? scrubbed_axis(*this) : -1; axis >= 0) {
    Index index = look.slicing.at;
    index[axis] = std::clamp<int64_t>(index[axis] + step, 0, array.layout.extents[axis] - 1);
    ui.post_latest("slice", "display " + at(index));
  }
}

std::string ShownArray::band_title(const Workspace& workspace) const {
  const Comparison& comparison = workspace.get<ArrayState>().comparison;
  if (comparison.involves(array.name) && array.name == comparison.errors) {
    return std::array{"absolute error", "relative error", "error, ULP"}[int(comparison.measure)];
  }
  const std::string name = band_name(workspace, array, look.slicing, look.band);
  if (name.empty()) return "value";
  return bands_are_channels(array, look.slicing) ? "channel " + name : name;
}

void ShownArray::draw_toolbar(Ui& ui, const Slicing& slicing,
                              const ArrayStatistics& statistics) const {
  if (const int64_t count = statistics.nan + statistics.inf; count > 0) {
    const char* kind = statistics.inf == 0 ? "NaN" : statistics.nan == 0 ? "Inf" : "NaN or Inf";
    ImGui::SameLine();
    if (button(fmt::format("Next {}", kind), "Jump to the next value that is not finite", "N")) {
      ui.post(fmt::format("find {} nonfinite --shown", quote(array.name)));
    }
  }
  if (scrubbed_axis({array, {.slicing = slicing}}) < 0) return;
  ImGui::SameLine();
  ImGui::AlignTextToFramePadding();
  mono_text(slice_text(slicing.at, [&](int axis) { return slicing.is_fixed(axis); }), theme().dim);
  tooltip("The slice in view", "Page Up, Page Down");
}

std::vector<LegendEntry> special_entries(const Palette& palette,
                                         const ArrayStatistics& statistics) {
  std::vector<LegendEntry> entries;
  if (statistics.inf > 0) {
    entries.emplace_back("+Inf", palette.plus_infinity);
    entries.emplace_back("−Inf", palette.minus_infinity);
  }
  if (statistics.nan > 0) entries.emplace_back("NaN", palette.nan);
  if (statistics.unwritten > 0) {
    entries.emplace_back(no_value_label(Ui::current().workspace()), palette.unwritten);
  }
  return entries;
}

std::string fitted_number(Number number, int most) {
  std::string text = number.text();
  if (std::ssize(text) <= most) return text;
  if (!is_float(number.scalar)) return "";
  const double value = number.to_double();
  const int others = 1 + int{value < 0} + int{std::abs(value) < 1};  // point, sign, leading zero
  for (int digits = std::min(most - others, 16); digits > 0; --digits) {
    text = without_exponent_padding(fmt::format("{:.{}g}", value, digits));
    if (std::ssize(text) <= most) return text;
  }
  return "";
}

std::optional<int64_t> stepped_slider(std::string_view label, int64_t value, int64_t least,
                                      int64_t most, int64_t step) {
  const std::string name(label);
  const UseDisabled disabled(least >= most);
  row_label(label, true);
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - 2 * ImGui::GetFrameHeight() - px(4));
  std::optional<int64_t> wanted = integer_slider("##" + name, value, least, most);
  ImGui::SameLine(0, px(4));
  ImGui::PushItemFlag(ImGuiItemFlags_ButtonRepeat, true);
  if (icon_button(name + " down", Icon::minus, {})) wanted = value - 1;
  ImGui::SameLine(0, 0);
  if (icon_button(name + " up", Icon::plus, {})) wanted = value + step;
  ImGui::PopItemFlag();
  if (!wanted || least > most) return std::nullopt;
  const int64_t snapped = std::clamp(*wanted / step * step, least, most);
  return snapped != value ? std::optional(snapped) : std::nullopt;
}

}  // namespace gridscope
