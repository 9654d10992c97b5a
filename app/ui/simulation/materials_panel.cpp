// The simulation's materials, with a slider for each number that the chosen one's model reads.
#include "app/ui/simulation/simulation_panel.hpp"
#include "app/ui/simulation/simulation_parts.hpp"
#include "gpu/matter/material_parameters.hpp"
#include "gpu/world/coloring.hpp"

namespace gridscope {
namespace {

// The usual values. One that is typed may go beyond them.
struct SliderRange {
  const char* label;
  double least;
  double most;
  SliderScale scale = SliderScale::linear;
};

// In the order of material_parameters.
constexpr auto slider_ranges = [] {
  constexpr SliderScale wide = SliderScale::logarithmic;
  return std::to_array<SliderRange>({{"Density", 10, 2e4, wide},
                                     {"Young's E", 1e3, 1e8, wide},
                                     {"Poisson's ratio", 0, 0.49},
                                     {"Breaks at", 0, 1e6, wide},
                                     {"Bulk modulus", 1e3, 1e8, wide},
                                     {"Viscosity", 1e-3, 1e3, wide},
                                     {"Friction angle", 0, 60},
                                     {"Cohesion", 0, 1, wide},
                                     {"Crushes at", 0, 0.1},
                                     {"Tears at", 0, 0.1},
                                     {"Hardening", 0, 30},
                                     {"Yield pressure", 10, 1e6, wide},
                                     {"Strength", 10, 1e6, wide},
                                     {"Softening", 0, 50}});
}();
static_assert(slider_ranges.size() == material_parameters.size());

void draw_form(Ui& ui, const Material& material, int dim) {
  const FlagForm form{ui, "sim material " + quote(material.name), dim};
  if (const auto model = choice_row("Model", material.model)) form.post("model", name_of(*model));
  for (std::size_t i = 0; i < material_parameters.size(); ++i) {
    const MaterialParameter& parameter = material_parameters.at(i);
    if (!parameter.applies_to(material.model)) continue;
    const SliderRange& range = slider_ranges.at(i);
    const std::string_view unit = parameter.unit;
    form.slider(range.label, parameter.name, material.*parameter.value, range.least, range.most,
                unit == "degrees" ? "°" : unit, range.scale);
  }
  hint("Ctrl and a click types a value. With a breaking stress of 0 it never breaks.");
}

class MaterialsPanel final : public SimulationPanel {
  std::string badge(Ui& ui) override {
    return std::to_string(moment_of(ui.workspace()).scene->materials.size());
  }

  void draw_moment(Ui& ui, const Moment& moment) override {
    const Scene& scene = *moment.scene;
    const int count = static_cast<int>(scene.materials.size());
    if (count == 0) return hint("There are none yet: `sim material` makes one.");
    chosen_ = std::min(chosen_, count - 1);
    for (int i = 0; i < count; ++i) {
      const Material& material = scene.materials[i];
      const ImVec2 dot = ImGui::GetCursorScreenPos() + ImVec2(px(6), ImGui::GetFrameHeight() / 2);
      ImGui::GetWindowDrawList()->AddCircleFilled(
          dot, px(5), with_alpha(color_of_material(scene, i, ui.workspace().theme), 255));
      ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(16));
      if (list_row(material.name, i == chosen_, name_of(material.model))) chosen_ = i;
    }
    draw_form(ui, scene.materials[chosen_], scene.dim);
  }

  int chosen_ = 0;
};

}  // namespace

void add_materials_panel(Parts& parts) {
  parts.add_panel<MaterialsPanel>("Materials", Place::folded);
}

}  // namespace gridscope
