#include "app/ui/simulation/simulation_panel.hpp"

#include <glm/common.hpp>

namespace gridscope {

bool SimulationPanel::applies(const Ui& ui) const {
  const Workspace& workspace = ui.workspace();
  const auto shows_simulation = [&](const Pane& pane) {
    const Array* const array = workspace.arrays.find(pane.subject);
    return pane.subject == simulation_name ||
           (array != nullptr && workspace.allocation_of(*array).owner == simulation_name);
  };
  return find_moment(workspace) && std::ranges::any_of(workspace.panes, shows_simulation);
}

void FlagForm::post(std::string_view flag, std::string_view value) const {
  const std::string start = fmt::format("{} --{}", command, flag);
  ui.post_latest(start, fmt::format("{}={}", start, value));
}

void FlagForm::slider(std::string_view label, std::string_view flag, double value, double least,
                      double most, std::string_view unit, SliderScale scale) const {
  // A blank unit keeps the sliders of a form equally long.
  const auto moved = real_slider(label, value, least, most, unit.empty() ? " " : unit, scale);
  if (moved) post(flag, fmt::format("{:.8g}", *moved));
}

void FlagForm::vector(std::string_view label, std::string_view flag, glm::dvec3 value, double speed,
                      std::string_view unit, double least) const {
  std::vector<double> shown{value.x, value.y, value.z};
  shown.resize(dim);
  if (auto moved = reals_row(label, std::move(shown), speed, unit.empty() ? " " : unit)) {
    moved->resize(3);
    const glm::dvec3 given(moved->at(0), moved->at(1), moved->at(2));
    post(flag, vector_argument(glm::max(given, least), dim));
  }
}

std::string vector_argument(glm::dvec3 vector, int dim) {
  return dim == 2 ? fmt::format("{:.8g},{:.8g}", vector.x, vector.y)
                  : fmt::format("{:.8g},{:.8g},{:.8g}", vector.x, vector.y, vector.z);
}

std::string duration_text(double seconds) {
  if (seconds >= 0.9995 || seconds < 1e-9) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                              : fmt::format("{:.3g} µs", seconds * 1e6);
}

}  // namespace gridscope
