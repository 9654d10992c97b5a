#include "app/ui/shell/capture_transport.hpp"

#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/grids/grid_steps.hpp"

namespace gridscope {
namespace {

// Where the user has been, as the commands that go there again.
struct Trail {
  std::vector<std::string> visits;
  std::size_t position = 0;
  Ticket travel = 0;  // the last move that this file asked for
  bool is_returning = false;
  bool is_playing = false;
  double next_frame_seconds = 0;
  std::weak_ptr<const Event> timeline;
};

std::string visit_of(const Workspace& workspace) {
  std::string lines = fmt::format("seek {}", workspace.cursor);
  for (std::size_t i = 0; i < workspace.panes.size(); ++i) {
    const Pane& pane = workspace.panes[i];
    if (!pane.subject.empty())
      lines += fmt::format("\nshow {} --view {} --pane {}", quote(pane.subject), pane.view, i + 1);
  }
  return lines;
}

void note_visit(Ui& ui, Trail& trail) {
  constexpr std::size_t most_visits = 200;
  if (trail.timeline.lock() != ui.workspace().timeline())
    trail = {.timeline = ui.workspace().timeline()};
  if (trail.is_playing || ImGui::IsAnyMouseDown() || !ui.is_done(trail.travel)) return;
  std::string visit = visit_of(ui.workspace());
  if (std::exchange(trail.is_returning, false)) trail.visits.at(trail.position) = visit;
  if (!trail.visits.empty() && trail.visits[trail.position] == visit) return;
  trail.visits.resize(std::min(trail.visits.size(), trail.position + 1));
  if (trail.visits.size() == most_visits) trail.visits.erase(trail.visits.begin());
  trail.position = trail.visits.size();
  trail.visits.push_back(std::move(visit));
}

// The next event that writes the array or the grid in view, or with none in view the next event; 0
// at the end.
EventId next_frame(const Ui& ui) {
  const Workspace& workspace = ui.workspace();
  const std::string& name = ui.focused_pane().subject;
  if (const UserGrid* grid = workspace.get<GridState>().grids.find(name))
    return next_step(workspace, *grid);
  if (const Array* array = workspace.arrays.find(name)) return next_write(workspace, *array);
  return workspace.cursor < workspace.present() ? workspace.cursor + 1 : 0;
}

void toggle_playing(Ui& ui, Trail& trail) {
  trail.is_playing = !trail.is_playing;
  if (!trail.is_playing || next_frame(ui) != 0) return;
  const Workspace& workspace = ui.workspace();
  const UserGrid* grid = workspace.get<GridState>().grids.find(ui.focused_pane().subject);
  const Array* array = workspace.arrays.find(ui.focused_pane().subject);
  trail.travel = ui.post(fmt::format("seek {}", grid != nullptr    ? first_step(workspace, *grid)
                                                : array != nullptr ? first_step(workspace, *array)
                                                                   : 1));
}

void play(Ui& ui, Trail& trail) {
  // The files of a series are often few, and would flash by.
  const double frame_seconds =
      ui.workspace().present() < 60 && ui.workspace().recording.program.empty() ? 0.2 : 1.0 / 30;
  ui.redraw();
  if (!ui.is_done(trail.travel) || ImGui::GetTime() < trail.next_frame_seconds) return;
  trail.next_frame_seconds = ImGui::GetTime() + frame_seconds;
  const EventId next = next_frame(ui);
  trail.is_playing = next != 0;
  if (next != 0) trail.travel = ui.post_latest("play", fmt::format("seek {}", next));
}

}  // namespace

void draw_capture_transport(Ui& ui) {
  auto& trail = ui.shared<Trail>();
  note_visit(ui, trail);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() / 2 - px(170)));
  for (const int step : {-1, 1}) {
    const bool can = trail.position + step < trail.visits.size();
    const UseDisabled disabled(!can);
    const bool clicked =
        step < 0 ? icon_button("Go back", Icon::left, "Back to where you were", "Alt+Left")
                 : icon_button("Go forward", Icon::right, "Forward again", "Alt+Right");
    ImGui::SameLine(0, px(3));
    if (!can || !(clicked || Ui::pressed(ImGuiMod_Alt |
                                         (step < 0 ? ImGuiKey_LeftArrow : ImGuiKey_RightArrow))))
      continue;
    trail.position += step;
    const std::string& visit = trail.visits[trail.position];
    const bool closes_pane = ui.workspace().panes.size() == 2 && !visit.ends_with("--pane 2");
    trail.travel = ui.post(closes_pane ? "hide\n" + visit : visit);
    trail.is_returning = true;
  }
  if (icon_button("Play", trail.is_playing ? Icon::pause : Icon::play,
                  trail.is_playing ? "Pause" : "Play the writes to the array in view", "Space",
                  true) ||
      Ui::pressed(ImGuiKey_Space))
    toggle_playing(ui, trail);
  if (trail.is_playing) play(ui, trail);
  ImGui::SameLine(0, px(8));
  if (button("First NaN", "Seek to where the first NaN of the whole run is computed"))
    ui.post("first --where nan");
  ImGui::SameLine(0, px(12));
  dim_text(fmt::format("event {} of {}", format_count(ui.workspace().cursor),
                       format_count(ui.workspace().present())));
}

}  // namespace gridscope
