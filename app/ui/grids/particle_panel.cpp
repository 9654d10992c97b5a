// The selected particle: its state, and the nodes that it touches with their weights.
#include "app/ui/grids/grid_parts.hpp"
#include "app/ui/grids/grid_readings.hpp"

namespace gridscope {
namespace {

std::string matrix_text(const glm::mat3& matrix, int dim) {
  std::string text;
  for (int row = 0; row < dim; ++row) {
    text +=
        (row > 0 ? "\n" : "") + vector_text({matrix[0][row], matrix[1][row], matrix[2][row]}, dim);
  }
  return text;
}

// Squares of 3 × 3 with y up, one for each z.
void draw_stencil(Ui& ui, const std::vector<StencilNode>& stencil, int dim) {
  subheading(dim == 2 ? "Stencil weights, %" : "Stencil weights, %, by layer of z");
  const float gap = px(8);
  const ImVec2 cell(std::floor(std::min((ImGui::GetContentRegionAvail().x - 2 * gap) / 9, px(44))),
                    px(21));
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  for (int i = 0; i < std::ssize(stencil); ++i) {
    const StencilNode& tap = stencil[i];
    const UseId id(i);
    const int layer = i / 9;
    const int row = 2 - i / 3 % 3;
    const ImVec2 at = corner + ImVec2(layer * (3 * cell.x + gap) + i % 3 * cell.x, row * cell.y);
    ImGui::SetCursorScreenPos(at);
    if (ImGui::InvisibleButton("tap", {std::max(cell.x, 1.0F), cell.y})) {
      select_in_focus(ui, "--node", tap.node, dim);
    }
    ui.mark(fmt::format("stencil {}", i));
    tooltip(fmt::format("Node {}: weight {}", coordinates_text(tap.node, dim), tap.weight));
    const Rgba ground = mix(theme().raised, theme().accent, 1.3F * std::sqrt(tap.weight));
    ImGui::GetWindowDrawList()->AddRectFilled(at, at + cell - ImVec2(1, 1), ground, px(2));
    draw_cell_text({at, at + cell}, fmt::format("{:4.1f}", 100 * tap.weight), ink_on(ground));
  }
  ImGui::SetCursorScreenPos(corner);
  ImGui::Dummy({1, 3 * cell.y});
}

class ParticlePanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    return selected_kind(ui) == WorldPick::Kind::particle;
  }

  void draw(Ui& ui) override {
    const SelectionReport* report = read_selection(ui);
    if (report == nullptr) return;
    if (!report->particle) return hint("The particle does not exist at this time.");
    const ParticleReport& particle = *report->particle;
    const ParticleRecord& record = particle.record;
    const int dim = report->grid.blocks.dim;
    fact("Id", format_count(particle.id),
         fmt::format("{}{} · {:.3g} kg", particle.material,
                     record.tag.broken != 0 ? ", broken" : "", particle.mass));
    tooltip(fmt::format("The id never changes. Its place in memory is now {}, under block {}.",
                        format_count(record.place),
                        particle.home ? coordinates_text(*particle.home, dim) : "none"));
    if (record.tag.failed != 0) {
      notice(Severity::error, "It was set aside: it turned non-finite, or ran out of the world.");
    }
    fact("Position", vector_text(record.position, dim), "m");
    fact("Velocity", vector_text(record.velocity, dim), "m/s");
    fact("Compression", fmt::format("{:.3g}", particle.compression), "% of its volume");
    tooltip(fmt::format("Deformation F\n{}\n\nVelocity gradient, 1/s\n{}\n\nPlastic state {:.4g}",
                        matrix_text(record.deformation, dim),
                        matrix_text(record.velocity_gradient, dim), record.plastic));
    if (!particle.stencil.empty()) draw_stencil(ui, particle.stencil, dim);
  }
};

}  // namespace

void add_particle_panel(Parts& parts) {
  parts.add_panel<ParticlePanel>("Particle", Place::inspector);
}

}  // namespace gridscope
