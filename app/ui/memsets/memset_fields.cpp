#include "app/ui/memsets/memset_fields.hpp"

#include "app/ui/memsets/shared.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "gpu/memset/memset_value.hpp"
#include "gpu/memset/node_parameters.hpp"

namespace gridscope {

const char* label_of(MemsetField field) {
  constexpr std::array labels{"Offset", "Element size", "Width",     "Height",
                              "Pitch",  "Depth",        "Slice rows"};
  return labels.at(static_cast<std::size_t>(field));
}

std::optional<FieldEdit> memset_rows(const Array& array, const Memset& memset) {
  Memset shown = counted_from(array, memset);
  std::optional<FieldEdit> edit;
  for (const MemsetField field : fields_of(memset.call)) {
    if (const auto text = text_row(label_of(field), std::to_string(field_of(shown, field)),
                                   unit_of(field, memset.call))) {
      edit = {field, *text};
    }
  }
  return edit;
}

void draw_effect(const Array& array, const Memset& memset) {
  const Footprint footprint = memset.footprint();
  const int64_t rows = footprint.rows * footprint.slices;
  fact("Writes", count_of(footprint.size_bytes(), "byte"),
       rows > 1
           ? fmt::format("in {} of {}", count_of(rows, "row"), format_count(footprint.width_bytes))
           : "");
  {
    const UseFont font(Font::mono, small_size);
    paragraph(explain_value(memset, array.type.scalar()), theme().accent);
  }
  tooltip("The argument, the bytes in memory, and the value as the array's type");
  fact("Word", fmt::format("0x{:08X}", filled_value(memset, Scalar::u32).bits));
  fact("as int", filled_value(memset, Scalar::i32).text());
  fact("as float", filled_value(memset, Scalar::f32).text());
}

void draw_node_parameters(const Array& array, const Memset& memset) {
  const int64_t offset_bytes = counted_from(array, memset).offset_bytes;
  const std::array<std::string, memset_node_parameters.size()> values{
      offset_bytes == 0 ? "base" : fmt::format("base{:+}", offset_bytes),
      std::to_string(memset.pitch_bytes),
      fmt::format("0x{:X}", memset.value),
      std::to_string(memset.element_bytes),
      std::to_string(memset.width),
      std::to_string(memset.height)};
  subheading(fmt::format("cudaMemsetParams, {} bytes", memset_node_parameters_bytes));
  const UseFont font(Font::mono, small_size);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(2));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [type, name, offset] = memset_node_parameters.at(i);
    dim_text(fmt::format("{:>+3} {:<8} {:<11}", offset, type, name));
    ImGui::SameLine();
    plain_text(values.at(i));
  }
  ImGui::PopStyleVar();
}

}  // namespace gridscope
