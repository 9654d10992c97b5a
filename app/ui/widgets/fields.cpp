#include "app/ui/widgets/fields.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/ui/widgets/controls.hpp"
#include "app/ui/widgets/text.hpp"

namespace gridscope {
namespace {

// The workspace is a frame or more behind the control that is being used, so that one goes on
// showing its own value.
template <class T>
struct Held {
  ImGuiID control = 0;
  T value{};
};

// `edit` draws one ImGui item for the value, and says whether to return it.
template <class T, class Edit>
std::optional<T> form_row(std::string_view label, T value, std::string_view unit,
                          const Edit& edit) {
  const UseId id(label);
  if (label.starts_with("##")) {
    label.remove_prefix(2);
  } else {
    row_label(label, true);
    const float after = unit.empty() ? 0 : std::max(text_size(unit).x, px(34)) + px(6);
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - after);
  }
  auto& held = Ui::current().shared<Held<T>>();
  const ImGuiID control = ImGui::GetID("");
  if (held.control == control) value = held.value;
  const bool changed = edit(value);
  if (ImGui::IsItemActive()) {
    held = {control, value};
  } else if (held.control == control) {
    held = {};
  }
  Ui::current().mark(label);
  if (!unit.empty()) {
    ImGui::SameLine(0, px(6));
    dim_text(unit);
  }
  return changed ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace

std::optional<std::string> text_row(std::string_view label, const std::string& value,
                                    std::string_view unit, const char* placeholder) {
  Ui::current().note_text(value);
  return form_row(label, value, unit, [&](std::string& text) {
    ImGui::InputTextWithHint("", placeholder, &text, ImGuiInputTextFlags_AutoSelectAll);
    return ImGui::IsItemDeactivatedAfterEdit() && text != value;
  });
}

std::optional<int64_t> integer_slider(std::string_view label, int64_t value, int64_t least,
                                      int64_t most, std::string_view unit) {
  return form_row(label, value, unit, [&](int64_t& number) {
    return ImGui::SliderScalar("", ImGuiDataType_S64, &number, &least, &most, nullptr,
                               ImGuiSliderFlags_AlwaysClamp);
  });
}

std::optional<double> real_slider(std::string_view label, double value, double least, double most,
                                  std::string_view unit, SliderScale scale) {
  return form_row(label, value, unit, [&](double& number) {
    return ImGui::SliderScalar("", ImGuiDataType_Double, &number, &least, &most, "%.4g",
                               scale == SliderScale::linear ? 0 : ImGuiSliderFlags_Logarithmic);
  });
}

std::optional<std::vector<double>> reals_row(std::string_view label, std::vector<double> values,
                                             double speed, std::string_view unit) {
  return form_row(label, std::move(values), unit, [&](std::vector<double>& numbers) {
    return ImGui::DragScalarN("", ImGuiDataType_Double, numbers.data(), numbers.size(), speed,
                              nullptr, nullptr, "%.6g");
  });
}

}  // namespace gridscope
