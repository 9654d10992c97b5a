#include <implot.h>

#include "app/ui/textures/pages.hpp"

namespace gridscope {
namespace {

constexpr std::array path_titles{"plain loads", "linear", "pitch2d", "array"};

void plot_speeds(const AccessBenchmark& result, const Palette& palette, float width) {
  if (!ImPlot::BeginPlot("speeds", {width, -1}, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs))
    return;
  double fastest = 0;
  for (const auto& path : result.gigabytes_per_second) {
    fastest = std::max(fastest, std::ranges::max(path));
  }
  constexpr std::array orders{"along rows", "down columns", "at random"};
  ImPlot::SetupAxes(nullptr, "GB/s", ImPlotAxisFlags_NoGridLines);
  ImPlot::SetupAxesLimits(-0.5, 2.5, 0, fastest * 1.18, ImPlotCond_Always);
  ImPlot::SetupAxisTicks(ImAxis_X1, 0, 2, orders.size(), orders.data());
  constexpr double bar = 0.2;
  for (int path = 0; path < std::ssize(path_titles); ++path) {
    const auto& speeds = result.gigabytes_per_second[path];
    const double shift = (path - 1.5) * bar;
    ImPlot::SetNextFillStyle(ImColor(palette.category(path)));
    ImPlot::SetNextLineStyle({}, 0);
    ImPlot::PlotBars(path_titles[path], speeds.data(), speeds.size(), bar * 0.9, shift);
    for (int order = 0; order < std::ssize(speeds); ++order) {
      const std::string label = fmt::format("{:.{}f}", speeds[order], speeds[order] < 10 ? 2 : 0);
      ImPlot::PlotText(label.c_str(), order + shift, speeds[order], {0, -px(9)});
    }
  }
  ImPlot::EndPlot();
}

void measure_button(Ui& ui) {
  if (primary_button("Measure", "Reads a square of floats in each way, and times it")) {
    ui.post("texture-bench");
  }
}

}  // namespace

void draw_speed_page(Ui& ui) {
  const AccessBenchmark& result = ui.workspace().get<Textures>().benchmark;
  if (result.side == 0) {
    paragraph(
        "Compares plain loads with linear, pitched and array textures, for threads that read "
        "along rows, down columns and at random.");
    return measure_button(ui);
  }
  const Palette palette = ui.workspace().palette();
  const UseFont font(Font::body, small_size + 0.5F);
  plot_speeds(result, palette, std::max(ImGui::GetContentRegionAvail().x - px(240), px(80)));
  ImGui::SameLine();
  if (ImGui::BeginChild("about")) {
    for (int path = 0; path < std::ssize(path_titles); ++path) {
      if (path % 2 == 1) ImGui::SameLine(px(110));
      legend_item({path_titles[path], palette.category(path)});
    }
    hint(fmt::format(
        "{0} × {0} floats on {1}.{2}", result.side, result.device,
        result.from_hardware ? "" : " These are the model's speeds, not a texture unit's."));
    measure_button(ui);
  }
  ImGui::EndChild();
}

}  // namespace gridscope
