// The range, histogram and colours of the array in view.
#include "app/ui/arrays/array_parts.hpp"
#include "app/ui/arrays/shown_array.hpp"
#include "app/workspace/arrays/array_picture.hpp"

namespace gridscope {
namespace {

struct Distribution {
  std::string name;
  ArrayStatistics statistics;
  ColorScale colors;
  ColorScale along;  // what the bins divide
  Histogram histogram;

  double value_at(double position) const {
    if (!along.logarithmic()) return std::lerp(along.low(), along.high(), position);
    return std::exp2(std::lerp(std::log2(along.low()), std::log2(along.high()), position));
  }
};

Distribution measure(Engine& engine, const std::string& name) {
  ArrayPicture& picture = ArrayPicture::of(engine, engine.workspace.arrays.at(name));
  return {name, picture.statistics(), picture.scale(), picture.data_scale(),
          picture.histogram(engine)};
}

std::string display(const Array& array, std::string_view flags) {
  return fmt::format("display {} {}", quote(array.name), flags);
}

void choose_lane(Ui& ui, const ShownArray& shown) {
  const auto& [array, look] = shown;
  const int count = band_count(array, look.slicing);
  if (count < 2) return;
  const char* label = bands_are_channels(array, look.slicing) ? "Channel" : "Lane";
  const auto show = [&](int64_t band, bool rgb) {
    return display(array, fmt::format("--lane={}{}", band, rgb ? " --rgb on" : ""));
  };
  const bool few = count <= 4;
  if (constexpr int most_listed = 128; count > most_listed) {
    if (const auto band = stepped_slider(label, look.band, 0, count - 1)) {
      ui.post_latest("lane", show(*band, look.rgb && *band < count - 1));
    }
  } else {
    // The first choice stands for all lanes together, where there is such a thing.
    const int first = few ? -1 : 0;
    Words names;
    if (few) names.emplace_back(array.type.is_complex() ? "magnitude" : "RGB");
    for (int band = 0; band < count; ++band) {
      names.push_back(band_name(ui.workspace(), array, look.slicing, band));
    }
    if (const auto picked = choice_row(label, names, few && look.rgb ? 0 : look.band - first)) {
      const int band = *picked + first;
      const bool all = band < 0 && !array.type.is_complex();
      ui.post(all ? show(0, true) : show(band, !few && look.rgb && band < count - 1));
    }
  }
  if (few) return;
  const UseDisabled last(look.band == count - 1);
  if (const auto rgb = switch_row("With the next two as RGB", look.rgb)) {
    ui.post(show(look.band, *rgb));
  }
}

// Heights are logarithmic, so that a single value shows beside millions.
void draw_bars(const Area& area, const Distribution& values, bool colored) {
  const std::vector<int64_t>& bins = values.histogram.bins;
  const double tallest = std::log1p(std::max<int64_t>(std::ranges::max(bins), 1));
  const float width = area.size().x / bins.size();
  ImDrawList* draw = ImGui::GetWindowDrawList();
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const float left = std::round(area.min.x + i * width);
    const float right = std::round(area.min.x + (i + 1) * width);
    const double middle = values.value_at((i + 0.5) / bins.size());
    const float floor = area.max.y - (colored ? px(7) : 0);
    if (colored)
      draw->AddRectFilled({left, floor + px(2)}, {right, area.max.y}, values.colors(middle));
    if (bins[i] == 0) continue;
    const float height = std::max<float>((floor - area.min.y) * std::log1p(bins[i]) / tallest, 2);
    const bool inside = middle >= values.colors.low() && middle <= values.colors.high();
    draw->AddRectFilled({left, floor - height}, {right - (width >= 6 ? 1 : 0), floor},
                        with_alpha(theme().dim, inside || width >= 6 ? 200 : 70));
  }
}

void draw_counts(Ui& ui, const Array& array, const ArrayStatistics& statistics) {
  const auto jump_row = [&](const char* label, const std::string& text, const char* what) {
    const UseId id(label);
    row_label(label);
    if (link_text(text, "Jump to it, and then to the next one")) {
      ui.post(fmt::format("find {} {} --shown", quote(array.name), what));
    }
    ui.mark(label);
  };
  if (statistics.finite > 0) {
    jump_row("Minimum", statistics.min.text(), "min");
    jump_row("Maximum", statistics.max.text(), "max");
    fact("Mean", fmt::format("{:.9g}", statistics.mean));
  }
  if (statistics.nan > 0) jump_row("NaN", format_count(statistics.nan), "nan");
  if (statistics.inf > 0) jump_row("Infinite", format_count(statistics.inf), "inf");
  const bool is_recording = !ui.workspace().recording.program.empty();
  if (statistics.unwritten > 0) {
    fact(is_recording ? "No value" : "Never written", format_count(statistics.unwritten));
  }
}

class ValuesPanel : public Panel {
 public:
  bool applies(const Ui& ui) const override { return pictured_array(ui) != nullptr; }

  void draw(Ui& ui) override {
    const ShownArray shown = ShownArray::of(ui.workspace(), *pictured_array(ui));
    const auto& [array, look] = shown;
    const bool cells = ui.focused_pane().view == "array";
    choose_lane(ui, shown);
    const Distribution* values =
        values_.get(ui, shown.key(ui.workspace()),
                    [name = array.name](Engine& engine) { return measure(engine, name); });
    if (values != nullptr && values->name == array.name) {
      draw_counts(ui, array, values->statistics);
      if (values->statistics.finite > 0) draw_histogram(ui, array, *values, cells && !look.rgb);
    }
    const std::string range = look.range ? fmt::format("{}", fmt::join(*look.range, ", ")) : "";
    if (auto typed = text_row("Range", range, {}, "automatic, or low, high")) {
      std::erase(*typed, ' ');
      ui.post(display(array, "--range=" + quote(typed->empty() ? "auto" : *typed)));
    }
    if (cells && !look.rgb) {
      if (const auto map = choice_row("Colours", look.colormap)) {
        ui.post(display(array, fmt::format("--colormap {}", name_of(*map))));
      }
      if (const auto reduction = choice_row("Zoomed out", look.reduction)) {
        ui.post(display(array, fmt::format("--reduce {}", name_of(*reduction))));
      }
      if (const auto on = switch_row("Blank zeros", look.blank_zeros,
                                     "Any other value then shows, however far out the view is")) {
        ui.post(display(array, *on ? "--blank-zeros on" : "--blank-zeros off"));
      }
    }
    if (const auto on = switch_row("Logarithmic scale", look.logarithmic)) {
      ui.post(display(array, *on ? "--log on" : "--log off"));
    }
  }

 private:
  void draw_histogram(Ui& ui, const Array& array, const Distribution& values, bool colored) {
    const Surface surface = take_surface("histogram", LeftDrag::is_the_views, {0, px(64)});
    const Area area{surface.area.min + ImVec2(px(4), px(4)), surface.area.max - ImVec2(px(4), 0)};
    draw_bars(area, values, colored);
    std::array ends{values.colors.low(), values.colors.high()};
    const auto x_of = [&](double value) {
      return std::lerp(area.min.x, area.max.x, values.along.position_of(value));
    };
    for (const double end : ends) {
      ImDrawList* draw = ImGui::GetWindowDrawList();
      draw->AddLine({x_of(end), area.min.y}, {x_of(end), area.max.y}, theme().accent, px(1.5F));
      draw->AddCircleFilled({x_of(end), area.min.y}, px(3.5F), theme().accent);
    }
    const float x = surface.area.min.x + surface.pointer.x;
    const double position = std::clamp((x - area.min.x) / area.size().x, 0.0F, 1.0F);
    if (surface.hovered) describe_bin(ui, values, position);
    if (!surface.held)
      dragged_end_ = std::abs(x - x_of(ends[0])) <= std::abs(x - x_of(ends[1])) ? 0 : 1;
    if (surface.double_clicked) ui.post(display(array, "--range auto"));
    if (!surface.held || !ImGui::IsMouseDragging(0, px(2))) return;
    const double value = values.value_at(position);
    if (value == ends[dragged_end_]) return;
    ends[dragged_end_] = value;
    if (ends[0] >= ends[1]) return;
    ui.post_latest("range", display(array, fmt::format("--range={},{}", ends[0], ends[1])));
  }

  static void describe_bin(Ui& ui, const Distribution& values, double position) {
    const std::vector<int64_t>& bins = values.histogram.bins;
    const double count = bins.size();
    const auto bin = static_cast<int>(std::min(position * count, count - 1));
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    ui.set_status(fmt::format(
        "{} values from {:.6g} to {:.6g}  ·  drag to set the range, double-click to reset it",
        format_count(bins[bin]), values.value_at(bin / count), values.value_at((bin + 1) / count)));
  }

  Query<Distribution> values_;
  int dragged_end_ = 0;
};

}  // namespace

void add_values_panel(Parts& parts) { parts.add_panel<ValuesPanel>("Values", Place::inspector); }

}  // namespace gridscope
