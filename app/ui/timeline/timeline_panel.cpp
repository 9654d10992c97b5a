// The lower panel of events: a strip to scrub, and their list. A frame costs what the screen does.
#include "app/ui/memsets/shared.hpp"
#include "app/ui/shell/layout.hpp"
#include "app/ui/timeline/timeline_parts.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace gridscope {
namespace {

struct HistoryUse {
  int64_t used_bytes = 0;
  int64_t budget_bytes = 0;
  int64_t losses = 0;
};

std::string ordering_of(const Event& event) {
  constexpr std::size_t most_named = 4;
  std::string text = event.stream > 0 ? fmt::format("stream {}", event.stream) : "";
  if (event.dependencies.empty()) return text;
  const std::size_t count = std::min(event.dependencies.size(), most_named);
  return fmt::format("{}{}after {}{}", text, text.empty() ? "" : ", ",
                     fmt::join(std::span(event.dependencies).first(count), ", "),
                     count < event.dependencies.size() ? ", …" : "");
}

void put(ImVec2 at, float width, std::string_view text, Rgba color) {
  if (width < px(24)) return;
  const std::string shown = shortened(text, width);
  Ui::current().note_text(shown);
  ImGui::GetWindowDrawList()->AddText(at, color, shown.c_str());
}

class TimelinePanel final : public Panel {
 public:
  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    if (workspace.events.empty()) {
      return empty_state("No events yet",
                         "Allocations, memsets, copies and kernels are listed here.");
    }
    note_findings(ui);
    draw_buttons(ui);
    ImGui::SameLine();
    const std::string use = history_text(ui);
    // Seeking changes the text, and the strip must not move under the pointer.
    const float text_width = std::max(text_size(use).x, text_size("history 1000 MiB of 512 MiB").x);
    draw_strip(ui, ImGui::GetContentRegionAvail().x - text_width - px(8));
    ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    dim_text(use);
    tooltip(
        "Memsets are replayed and take no room. Past the budget the oldest contents are "
        "dropped; `history --budget` changes it.");
    if (ImGui::BeginChild("events")) draw_or_explain([&] { draw_list(ui); });
    ImGui::EndChild();
  }

 private:
  void note_findings(Ui& ui) {
    const Workspace& workspace = ui.workspace();
    const std::pair revision(workspace.data_revision, workspace.findings_revision);
    if (std::exchange(findings_revision_, revision) == revision) return;
    findings_.clear();
    for (const Finding& finding : findings_in(ui)) {
      if (finding.event < 1 || finding.event > workspace.present()) continue;
      const auto [kept, is_new] = findings_.try_emplace(finding.event, finding);
      if (finding.severity < kept->second.severity) kept->second = finding;
    }
  }

  std::string history_text(Ui& ui) {
    const HistoryUse* use = use_.get(
        ui, key_of(ui.workspace().data_revision, ui.published().log.size()), [](Engine& engine) {
          const History& history = engine.history();
          return HistoryUse{history.used_bytes(), history.budget_bytes(), history.losses()};
        });
    if (use == nullptr) return {};
    return fmt::format("history {} of {}{}", format_bytes(use->used_bytes),
                       format_bytes(use->budget_bytes), use->losses > 0 ? ", oldest dropped" : "");
  }

  static void draw_buttons(Ui& ui) {
    const Workspace& workspace = ui.workspace();
    const auto seeking = [&](const char* id, Icon icon, const char* tip, EventId to) {
      const UseDisabled disabled(to < 1 || to > workspace.present() || to == workspace.cursor);
      if (icon_button(id, icon, tip)) ui.post(fmt::format("seek {}", to));
      ImGui::SameLine(0, px(2));
    };
    seeking("Earlier event", Icon::left, "The event before", workspace.cursor - 1);
    seeking("Later event", Icon::right, "The event after", workspace.cursor + 1);
    seeking("Present", Icon::to_end, "Back to the present", workspace.present());
    for (const auto& [label, can] :
         {std::pair{"Undo", ui.published().can_undo}, {"Redo", ui.published().can_redo}}) {
      const UseDisabled disabled(!can);
      ImGui::SameLine();
      if (button(label)) ui.post(lower_case(label));
    }
  }

  void draw_strip(Ui& ui, float width) {
    const Workspace& workspace = ui.workspace();
    const Surface surface = take_surface("timeline strip", LeftDrag::is_the_views,
                                         {std::max(width, px(40)), ImGui::GetFrameHeight()});
    const Area& area = surface.area;
    const int64_t count = workspace.present();
    const double per_event = static_cast<double>(area.width()) / count;
    const auto x_of = [&](double position) { return float(area.min.x + position * per_event); };
    const EventId pointed = 1 + std::clamp<double>(surface.pointer.x / per_event, 0, count - 1);
    if (surface.held && std::exchange(sought_, pointed) != pointed) {
      ui.post_latest("seek", fmt::format("seek {}", pointed));
    }
    if (!surface.held) sought_ = 0;
    const EventId cursor = surface.held ? pointed : workspace.cursor;

    // Where events are more than pixels, each bar shows the first of its own.
    ImDrawList* draw = ImGui::GetWindowDrawList();
    const Palette palette = workspace.palette();
    const int64_t bars = std::min<int64_t>(count, area.width() / 2);
    for (int64_t bar = 0; bar < bars; ++bar) {
      const int64_t first = bar * count / bars;
      const int64_t end = (bar + 1) * count / bars;
      const Rgba color = color_of(workspace.event(first + 1)->kind, palette);
      const float gap = per_event >= px(5) ? px(1.5F) : 0;
      draw->AddRectFilled({std::floor(x_of(first)), area.min.y + px(7)},
                          {std::floor(x_of(end)) - gap, area.max.y - px(5)},
                          first < cursor ? color : mix(theme().panel, color, 0.3F), gap);
    }
    for (const auto& [event, finding] : findings_) {
      draw->AddCircleFilled({x_of(event - 0.5), area.min.y + px(3)}, px(2.5F),
                            theme().of(finding.severity));
    }
    const float x = std::min(x_of(cursor), area.max.x - px(1));
    draw->AddRectFilled({x - px(2), area.min.y + px(1)}, {x + px(1), area.max.y}, theme().text,
                        px(2));
    if (!surface.hovered || surface.held) return;
    const EventRef event = workspace.event(pointed);
    tooltip(label_of(*event) + "\n" + event->detail, "drag to scrub");
    point_at(ui, highlight_of(*event));
  }

  void draw_list(Ui& ui) {
    const Workspace& workspace = ui.workspace();
    const float height = std::floor(ImGui::GetTextLineHeight() + px(6));
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
    // Scroll positions are floats, which cannot tell millions of rows apart. So the list has those
    // around the cursor, and the strip leads to the others.
    constexpr int64_t page_rows = 100'000;
    const EventId skipped = std::max<EventId>(workspace.cursor / page_rows - 1, 0) * page_rows;
    ImGuiListClipper rows;
    rows.Begin(static_cast<int>(std::min(workspace.present() - skipped, 3 * page_rows)), height);
    while (rows.Step()) {
      for (int row = rows.DisplayStart; row < rows.DisplayEnd; ++row) {
        draw_row(ui, *workspace.event(skipped + row + 1), height);
      }
    }
    ImGui::PopStyleVar();
    // The list follows the cursor, and is otherwise the user's to scroll.
    const auto place = std::pair(workspace.cursor, ImGui::GetWindowHeight());
    if (std::exchange(followed_, place) == place) return;
    const float bottom = (workspace.cursor - skipped) * height;
    ImGui::SetScrollY(
        std::min(std::max(ImGui::GetScrollY(), bottom - place.second), bottom - height));
    ui.redraw();
  }

  void draw_row(Ui& ui, const Event& event, float height) const {
    const Workspace& workspace = ui.workspace();
    const UseId id(event.id);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), height);
    if (ImGui::InvisibleButton("event", size)) ui.post(fmt::format("seek {}", event.id));
    ui.mark(fmt::format("event {}", event.id));
    const bool is_cursor = event.id == workspace.cursor;
    ImDrawList* draw = ImGui::GetWindowDrawList();
    if (is_cursor || ImGui::IsItemHovered()) {
      draw->AddRectFilled(corner, corner + size,
                          is_cursor ? with_alpha(theme().accent, 40) : theme().raised, px(4));
    }
    if (ImGui::IsItemHovered()) point_at(ui, highlight_of(event));

    const bool is_later = event.id > workspace.cursor;
    const Rgba dim = is_later ? theme().faint : theme().dim;
    const std::string number = format_count(event.id);
    ImVec2 at = corner + ImVec2(text_size(format_count(workspace.present())).x + px(14), px(3));
    put(at - ImVec2(text_size(number).x, 0), size.x, number, dim);
    draw->AddCircleFilled(
        {at.x + px(14), corner.y + height / 2}, px(4),
        with_alpha(color_of(event.kind, workspace.palette()), is_later ? 90 : 255));
    put(at + ImVec2(px(24), 0), px(64), name_of(event.kind), dim);
    put(at + ImVec2(px(92), 0), px(200), event.name, is_later ? theme().faint : theme().text);

    float right = corner.x + size.x - px(8);
    const auto put_right = [&](const std::string& text, Rgba color) {
      if (text.empty()) return;
      put({right - text_size(text).x, at.y}, size.x, text, color);
      right -= text_size(text).x + px(16);
    };
    put_right(ordering_of(event), dim);
    if (const auto found = findings_.find(event.id); found != findings_.end()) {
      put_right(found->second.kind, theme().of(found->second.severity));
      tooltip(found->second.message);
    }
    at.x += px(304);
    put(at, right - at.x, event.detail, dim);
  }

  Query<HistoryUse> use_;
  std::map<EventId, Finding> findings_;  // the gravest of each event
  std::pair<uint64_t, uint64_t> findings_revision_;
  EventId sought_ = 0;                  // by the drag that is under way
  std::pair<EventId, float> followed_;  // the cursor and the list's height when it last scrolled
};

}  // namespace

void add_timeline_panel(Parts& parts) { parts.add_panel<TimelinePanel>("Timeline", Place::lower); }

}  // namespace gridscope
