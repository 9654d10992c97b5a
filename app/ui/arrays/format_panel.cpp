// How the array in view reads its bytes, changed live; and its file.
#include "app/ui/arrays/array_parts.hpp"
#include "app/ui/arrays/shown_array.hpp"
#include "app/ui/files.hpp"

namespace gridscope {
namespace {

std::string reinterpret(const Array& array, const std::string& flags) {
  return fmt::format("reinterpret {} {}", quote(array.name), flags);
}

void list_field(Ui& ui, const Array& array, const char* label, const char* flag,
                const Index& numbers, const char* unit) {
  auto typed = text_row(label, fmt::to_string(fmt::join(numbers, ", ")), unit);
  if (!typed) return;
  std::erase(*typed, ' ');
  ui.post(reinterpret(
      array, fmt::format("{}={} --offset {}", flag, quote(*typed), array.layout.offset_bytes)));
}

// Only where the layout is dense rows at one pitch; any other has its strides typed.
void pitch_slider(Ui& ui, const Array& array, int64_t allocation_bytes) {
  const Layout& layout = array.layout;
  const int row_axis = layout.rank - 1 - (array.has_channels ? 2 : 1);
  if (row_axis < 0) return;
  const int64_t pitch = layout.strides_bytes[row_axis];
  int64_t row_bytes = layout.element_bytes;
  int64_t rows = 1;
  for (int axis = layout.rank - 1; axis >= 0; --axis) {
    const int64_t usual = axis > row_axis ? row_bytes : rows * pitch;
    if (layout.strides_bytes[axis] != usual || pitch < 0) return;
    (axis > row_axis ? row_bytes : rows) *= layout.extents[axis];
  }
  if (rows < 2) return;
  const int64_t step = array.type.align_bytes();
  const int64_t most = (allocation_bytes - layout.offset_bytes - row_bytes) / (rows - 1);
  if (const auto moved = stepped_slider("Pitch, bytes", pitch, std::min(row_bytes, pitch),
                                        std::max(most / step * step, pitch), step)) {
    ui.post_latest("pitch", reinterpret(array, fmt::format("--pitch {}", *moved)));
  }
}

// For a dump whose width is not known: the rows are as many as the file then holds.
void width_slider(Ui& ui, const Array& array, int64_t allocation_bytes) {
  const Layout& layout = array.layout;
  if (layout.rank != 2 || !layout.is_dense()) return;
  const int64_t elements = (allocation_bytes - layout.offset_bytes) / layout.element_bytes;
  const int64_t most = std::min<int64_t>(elements, 4 * std::sqrt(elements));
  if (const auto width =
          stepped_slider("Width", layout.extents[1], 1, std::max(most, layout.extents[1]))) {
    ui.post_latest("width",
                   reinterpret(array, fmt::format("--shape {},{}", elements / *width, *width)));
  }
}

void offset_slider(Ui& ui, const Array& array, int64_t allocation_bytes) {
  const int64_t offset = array.layout.offset_bytes;
  const ByteRange span = array.layout.span();
  if (const auto moved =
          stepped_slider("Offset, bytes", offset, offset - span.begin,
                         offset + allocation_bytes - span.end, array.type.align_bytes())) {
    ui.post_latest("offset", reinterpret(array, fmt::format("--offset {}", *moved)));
  }
}

class FormatPanel : public Panel {
 public:
  bool applies(const Ui& ui) const override { return focused_array(ui) != nullptr; }

  void draw(Ui& ui) override {
    const Array& array = *focused_array(ui);
    const Allocation& allocation = ui.workspace().allocation_of(array);
    const Origin* origin = ui.workspace().get<ArrayState>().origins.find(array.name);
    {
      const UseDisabled lent(!allocation.owner.empty());
      if (const auto type = text_row("Type", array.type.name())) {
        ui.post(reinterpret(array, "--type " + quote(*type)));
      }
      list_field(ui, array, "Shape", "--shape", array.layout.shape(), "");
      list_field(ui, array, "Strides", "--strides", array.layout.strides(), "bytes");
      if (array.layout.count() > 0) {
        pitch_slider(ui, array, allocation.size_bytes);
        offset_slider(ui, array, allocation.size_bytes);
        if (origin != nullptr && origin->raw) width_slider(ui, array, allocation.size_bytes);
      }
    }
    fact("Allocation", format_count(allocation.size_bytes), "bytes");
    if (!array.source.empty()) {
      fact("File", array.source.filename().string());
      tooltip(array.source.string());
    }
    if (button("Export…", "Save the elements as .npy, .csv or .raw")) {
      std::string name = array.name + ".npy";
      std::ranges::replace(name, '/', '_');
      browse_to_save(ui, "Export", name, "export " + quote(array.name));
    }
    if (origin == nullptr) return;
    ImGui::SameLine();
    if (button("Reload", "Read the file again, and keep the view")) {
      ui.post("reload " + quote(array.name));
    }
  }
};

}  // namespace

void add_format_panel(Parts& parts) { parts.add_panel<FormatPanel>("Format", Place::folded); }

}  // namespace gridscope
