// The simulation's colliders: add one, move it, change its boundary, or remove it.
#include <glm/geometric.hpp>

#include "app/ui/simulation/simulation_panel.hpp"
#include "app/ui/simulation/simulation_parts.hpp"

namespace gridscope {
namespace {

// The size of the scene, which new colliders and drags are in proportion to.
double extent_of(const Moment& moment) {
  const double visited = moment.visited_min.x > moment.visited_max.x
                             ? 0
                             : glm::distance(moment.visited_min, moment.visited_max);
  return std::max(visited, 16 * moment.scene->cell_width);
}

void draw_form(Ui& ui, const Collider& collider, const Moment& moment) {
  const FlagForm form{ui, "sim collider set " + quote(collider.name), moment.scene->dim};
  const double cell = moment.scene->cell_width;
  const double speed = cell / 4;
  form.vector("Position", "position", collider.position_at(moment.clock().time), speed, "m");
  form.vector("Velocity", "velocity", collider.velocity, 0.01, "m/s");
  if (collider.shape == ColliderShape::plane) {
    form.vector("Normal", "normal", collider.normal, 0.005, "");
  } else if (collider.shape == ColliderShape::box) {
    form.vector("Size", "size", collider.size, speed, "m", cell / 4);
  } else if (collider.shape == ColliderShape::sphere) {
    form.slider("Radius", "radius", collider.radius, cell, 128 * cell, "m",
                SliderScale::logarithmic);
  }
  if (const auto boundary = choice_row("Boundary", collider.boundary)) {
    form.post("boundary", name_of(*boundary));
  }
  if (collider.boundary == Boundary::friction) {
    form.slider("Friction", "friction", collider.friction, 0, 2, "");
  }
  if (button("Remove")) ui.post("sim collider remove " + quote(collider.name));
}

// A floor goes below the particles, and the others above them, so that none starts inside.
bool draw_adding(Ui& ui, const Moment& moment) {
  const int dim = moment.scene->dim;
  const ParticleStatistics& sums = moment.statistics;
  const double radius = extent_of(moment) / 12;
  const glm::dvec3 below(sums.center_of_mass.x, sums.min.y - radius, sums.center_of_mass.z);
  const glm::dvec3 above(below.x, sums.max.y + 2 * radius, below.z);
  const auto listed = [&](glm::dvec3 vector) { return vector_argument(vector, dim); };
  std::string line;
  row_label("Add", true);
  if (button("Plane", "A floor below the particles")) {
    line = fmt::format("sim plane --point={} --normal={}", listed(below), listed({0, 1, 0}));
  }
  ImGui::SameLine();
  if (button("Box", "A box above the particles")) {
    line = fmt::format("sim collider box --min={} --max={}", listed(above - radius),
                       listed(above + radius));
  }
  ImGui::SameLine();
  if (button("Sphere", "A sphere above the particles")) {
    line = fmt::format("sim collider sphere --center={} --radius {:.3g}", listed(above), radius);
  }
  if (!line.empty()) ui.post(line + " --boundary friction");
  return !line.empty();
}

class CollidersPanel final : public SimulationPanel {
  std::string badge(Ui& ui) override {
    return std::to_string(moment_of(ui.workspace()).scene->colliders.size());
  }

  void draw_moment(Ui& ui, const Moment& moment) override {
    const std::vector<Collider>& colliders = moment.scene->colliders;
    if (draw_adding(ui, moment)) chosen_ = colliders.size();
    if (colliders.empty()) return;
    const std::size_t shown = std::min(chosen_, colliders.size() - 1);
    for (std::size_t i = 0; i < colliders.size(); ++i) {
      const Collider& collider = colliders[i];
      const std::string detail =
          fmt::format("{} · {}", name_of(collider.shape), name_of(collider.boundary));
      if (list_row(collider.name, i == shown, detail)) chosen_ = i;
    }
    draw_form(ui, colliders[shown], moment);
  }

  std::size_t chosen_ = 0;  // one past the last while a new one is on its way
};

}  // namespace

void add_colliders_panel(Parts& parts) {
  parts.add_panel<CollidersPanel>("Colliders", Place::folded);
}

}  // namespace gridscope
