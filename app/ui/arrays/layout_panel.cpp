// The fields and padding of one element, and how a warp's reads of the array fall on sectors.
#include <set>

#include "app/ui/arrays/array_parts.hpp"
#include "app/ui/arrays/shown_array.hpp"
#include "gpu/array/sectors.hpp"

namespace gridscope {
namespace {

void put_centered(const Area& box, const std::string& text, Rgba ink) {
  const ImVec2 size = text_size(text);
  if (size.x > box.size().x - px(4)) return;
  Ui::current().note_text(text);
  ImGui::GetWindowDrawList()->AddText(box.center() - size / 2, ink, text.c_str());
}

void draw_hatching(const Area& box, const Pattern& pattern) {
  ImDrawList* draw = ImGui::GetWindowDrawList();
  draw->PushClipRect(box.min, box.max, true);
  draw->AddRectFilled(box.min, box.max, pattern.base);
  for (int x = 0; x < box.width() + box.height(); x += 8) {
    draw->AddLine(box.min + ImVec2(x, 0), {box.min.x + x - box.height(), box.max.y}, pattern.ink);
  }
  draw->PopClipRect();
}

// Returns the part that was clicked.
std::optional<int> draw_element(Ui& ui, const Type& type, const std::vector<TypePart>& parts,
                                int chosen) {
  const Palette palette = ui.workspace().palette();
  const Surface surface = take_surface("element", LeftDrag::is_the_views, {0, px(62)});
  const Area bar{surface.area.min, surface.area.max - ImVec2(0, px(20))};
  const auto x_of = [&](int64_t byte) {
    return std::round(std::lerp(bar.min.x, bar.max.x, float(byte) / type.size_bytes()));
  };
  const UseFont font(Font::body, small_size);
  ImDrawList* draw = ImGui::GetWindowDrawList();
  float free_x = bar.min.x;
  const auto number = [&](int64_t byte) {
    const std::string text = std::to_string(byte);
    const float x = std::min(x_of(byte), bar.max.x - text_size(text).x);
    if (x < free_x) return;
    draw->AddText({x, bar.max.y + px(3)}, theme().dim, text.c_str());
    free_x = x + text_size(text).x + px(6);
  };
  draw_hatching(bar, palette.padding);
  std::optional<int> clicked;
  for (int i = 0; i < std::ssize(parts); ++i) {
    const auto& [name, spelled, bytes] = parts[i];
    const Area box{{x_of(bytes.begin), bar.min.y}, {x_of(bytes.end) - 1, bar.max.y}};
    const Rgba color =
        mix(palette.category(i), theme().panel, chosen < 0 || chosen == i ? 0 : 0.6F);
    draw->AddRectFilled(box.min, box.max, color);
    const ImVec2 half(0, name.empty() ? 0 : box.size().y * 0.4F);
    put_centered({box.min, box.max - half}, name, ink_on(color));
    put_centered({box.min + half, box.max}, spelled, with_alpha(ink_on(color), 190));
    number(bytes.begin);
    number(bytes.end);
    if (ui.record) ui.mark("field " + name, box);
    if (!surface.hovered || !ImGui::IsMouseHoveringRect(box.min, box.max)) continue;
    ui.set_status(fmt::format("{}{}{}: {} bytes at offset {}", spelled, name.empty() ? "" : " ",
                              name, bytes.size(), bytes.begin));
    if (surface.clicked) clicked = i;
  }
  number(type.size_bytes());
  return clicked;
}

// Each line of 128 bytes that the warp touches, as four sectors.
void draw_lines(const Ui& ui, const WarpRead& read, Rgba color) {
  constexpr std::size_t most_lines = 64;
  std::set<int64_t> lines;
  for (const ByteRange& range : read.threads) {
    for (int64_t line = range.begin / cache_line_bytes;
         line * cache_line_bytes < range.end && lines.size() < most_lines; ++line) {
      lines.insert(line);
    }
  }
  const float room = ImGui::GetContentRegionAvail().x;
  const int across = lines.size() <= 2 ? 1 : lines.size() <= 6 ? 2 : lines.size() <= 16 ? 4 : 8;
  const ImVec2 size(std::floor((room - (across - 1) * px(8)) / across), px(across < 4 ? 18 : 12));
  ImDrawList* draw = ImGui::GetWindowDrawList();
  int place = 0;
  for (const int64_t line : lines) {
    if (place++ % across != 0) ImGui::SameLine(0, px(8));
    ImGui::Dummy(size);
    const ImVec2 corner = ImGui::GetItemRectMin();
    const int64_t start = line * cache_line_bytes;
    tooltip(fmt::format("The 128-byte line at byte {}", format_count(start)));
    const auto fill = [&](int64_t begin, int64_t end, Rgba ink, float gap) {
      const auto x_of = [&](int64_t byte) { return size.x * (byte - start) / cache_line_bytes; };
      const float right = std::max(x_of(end) - gap, x_of(begin) + 1);
      draw->AddRectFilled(corner + ImVec2(x_of(begin), 0), corner + ImVec2(right, size.y), ink);
    };
    for (int64_t sector = start; sector < start + cache_line_bytes; sector += sector_bytes) {
      const auto reaches = [&](ByteRange range) {
        return range.begin < sector + sector_bytes && range.end > sector;
      };
      const bool moved = std::ranges::any_of(read.threads, reaches);
      fill(sector, sector + sector_bytes, moved ? theme().faint : ui.workspace().palette().inactive,
           px(2));
      for (const ByteRange& range : read.threads) {
        if (!reaches(range)) continue;
        const int64_t end = std::min(range.end, sector + sector_bytes);
        fill(std::max(range.begin, sector), end, color,
             end == sector + sector_bytes ? px(2)
             : across == 1                ? 1
                                          : 0);
      }
    }
  }
}

class LayoutPanel : public Panel {
 public:
  bool applies(const Ui& ui) const override { return focused_array(ui) != nullptr; }

  void draw(Ui& ui) override {
    const Array& array = *focused_array(ui);
    const std::vector<TypePart> parts = parts_of(array.type);
    const std::string key = key_of(array.name, array.type.name(), array.layout.rank);
    if (std::exchange(key_, key) != key) {
      part_ = -1;
      axis_ = std::max(array.layout.rank - (array.has_channels ? 2 : 1), 0);
    }
    ImGui::BeginChild("element", {ImGui::GetContentRegionAvail().x * 0.42F, 0});
    draw_type(ui, array.type, parts);
    ImGui::EndChild();
    ImGui::SameLine(0, px(22));
    ImGui::BeginChild("warp");
    if (array.layout.count() > 0) draw_warp(ui, array, parts);
    ImGui::EndChild();
  }

 private:
  void draw_type(Ui& ui, const Type& type, const std::vector<TypePart>& parts) {
    int64_t padding_bytes = type.size_bytes();
    for (const Lane& lane : type.lanes()) padding_bytes -= size_of(lane.scalar);
    ImGui::AlignTextToFramePadding();
    strong_text(type.is_struct() ? "struct" : type.name());
    ImGui::SameLine();
    dim_text(fmt::format("size {}, aligned to {}{}", format_count(type.size_bytes()),
                         type.align_bytes(),
                         padding_bytes > 0 ? fmt::format(", {} of padding", padding_bytes) : ""));
    if (const auto clicked = draw_element(ui, type, parts, part_)) {
      part_ = *clicked == part_ ? -1 : *clicked;
    }
    hint(parts.size() > 1 ? "Offsets are bytes. Click a field to see a warp read only that."
                          : "Offsets are bytes.");
  }

  void draw_warp(Ui& ui, const Array& array, const std::vector<TypePart>& parts) {
    const Layout& layout = array.layout;
    // Warps start at multiples of 32: this is the one that reads the selected element.
    Index first = selected_index(ui.workspace(), array).value_or(Index(layout.rank));
    if (layout.rank > 0) first[axis_] -= first[axis_] % warp_threads;
    const WarpRead read = warp_read(
        layout, first, axis_, part_ < 0 ? ByteRange{0, layout.element_bytes} : parts[part_].bytes);
    ImGui::AlignTextToFramePadding();
    strong_text(fmt::format("A warp reads {}", part_ < 0 ? "whole elements" : parts[part_].name));
    if (layout.rank > 1) {
      Words axes;
      for (int axis = 0; axis < layout.rank; ++axis) axes.push_back(std::to_string(axis));
      ImGui::SameLine();
      dim_text("along axis");
      ImGui::SameLine();
      axis_ = segmented("Warp axis", axes, axis_).value_or(axis_);
    }
    ImGui::SameLine();
    chip("model", theme().note);
    paragraph(fmt::format(
        "{} threads from [{}] want {} bytes, which lie in {} sectors of 32: {:.3g}% is used.",
        read.threads.size(), fmt::join(first, ", "), format_count(read.wanted_bytes),
        format_count(read.sectors), 100 * read.efficiency()));
    const Rgba color = part_ < 0 ? theme().accent : ui.workspace().palette().category(part_);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(5));
    draw_lines(ui, read, color);
    ImGui::PopStyleVar();
    const UseFont font(Font::body, small_size);
    legend_item({"wanted", color});
    ImGui::SameLine(0, px(14));
    legend_item({"moved with it", theme().faint});
    ImGui::SameLine(0, px(14));
    legend_item({"not touched", ui.workspace().palette().inactive});
  }

  std::string key_;
  int part_ = -1;  // -1 for the whole element
  int axis_ = 0;
};

}  // namespace

void add_layout_panel(Parts& parts) { parts.add_panel<LayoutPanel>("Layout", Place::lower); }

}  // namespace gridscope
