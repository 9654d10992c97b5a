// The simulation as a whole: its particles, gravity and time step.
#include "app/ui/simulation/simulation_panel.hpp"
#include "app/ui/simulation/simulation_parts.hpp"

namespace gridscope {
namespace {

void draw_counts(const Moment& moment) {
  const ParticleStatistics& sums = moment.statistics;
  fact("Particles", format_count(sums.particles), "in " + format_bytes(moment.device_bytes));
  if (sums.broken > 0) fact("Broken", format_count(sums.broken));
  if (sums.failed > 0) fact("Set aside", format_count(sums.failed), "", theme().error);
  const SimulationClock& clock = moment.clock();
  if (clock.rebuilds > 1) {
    fact("Rebuilds", format_count(clock.rebuilds),
         fmt::format("one in {:.0f} substeps",
                     static_cast<double>(clock.substeps) / clock.rebuilds));
  }
}

void draw_time_step(const FlagForm& form, const Moment& moment) {
  const Scene& scene = *moment.scene;
  const double bound = moment.clock().stable_dt;
  if (const auto choice = choice_row("Time step", {"adaptive", "fixed"}, scene.dt > 0 ? 1 : 0)) {
    // Speeds may still rise, so a fixed step starts at half of the bound.
    const double fixed = bound > 0 ? std::min(bound / 2, scene.frame_seconds) : 1e-4;
    form.post("dt", fmt::format("{:.2g}", *choice == 1 ? fixed : 0));
  }
  if (scene.dt > 0) form.slider("dt", "dt", scene.dt, 1e-6, 1e-2, "s", SliderScale::logarithmic);
  if (bound > 0) {
    fact("Stable up to", duration_text(bound), "", scene.dt > bound ? theme().warning : 0);
  }
  form.slider("Frame", "frame", scene.frame_seconds, 1e-4, 0.1, "s", SliderScale::logarithmic);
  tooltip("The time that one frame simulates. Less gives slow motion, and quicker frames.");
}

class SettingsPanel final : public SimulationPanel {
  void draw_moment(Ui& ui, const Moment& moment) override {
    const FlagForm form{ui, "sim set", moment.scene->dim};
    draw_counts(moment);
    form.vector("Gravity", "gravity", moment.scene->gravity, 0.1, "m/s²");
    draw_time_step(form, moment);
  }
};

}  // namespace

void add_settings_panel(Parts& parts) {
  parts.add_panel<SettingsPanel>("Simulation", Place::inspector);
}

}  // namespace gridscope
