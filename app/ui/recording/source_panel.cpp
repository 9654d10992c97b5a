// The lower panel of source code: the lines behind the event at the cursor, and the one that is
// chosen.
#include <set>

#include "app/analysis/origins.hpp"
#include "app/analysis/source_lines.hpp"
#include "app/ui/query.hpp"
#include "app/ui/recording/links.hpp"
#include "app/ui/recording/recording_parts.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace gridscope {
namespace {

struct Places {
  std::vector<SourcePlace> all;  // the kernel's stores, and then the stack
  SourcePlace first_choice;
  std::string advice;
};

Places places_at(const Workspace& workspace) {
  const CallRef call =
      workspace.cursor > 0 ? workspace.call_of(*workspace.event(workspace.cursor)) : nullptr;
  if (!call) return {};
  Places places{.first_choice = call->stack->source(), .advice = missing_lines(*call)};
  std::set<SourcePlace> stores;
  for (const Call::Store& store : call->launch ? call->launch->stores : std::vector<Call::Store>())
    stores.insert({"a store of the kernel", store.place.file, store.place.line});
  places.all.assign(stores.begin(), stores.end());
  if (!stores.empty() && is_users_file(stores.begin()->file)) places.first_choice = *stores.begin();
  if (const Array* selected = workspace.arrays.find(workspace.selection.array)) {
    const SourcePlace store =
        store_of(*call, selected->allocation, workspace.selection.offset_bytes);
    if (is_users_file(store.file)) places.first_choice = store;
  }
  std::ranges::copy_if(call->stack->places, std::back_inserter(places.all),
                       [](const SourcePlace& place) { return !place.file.empty(); });
  return places;
}

struct Listing {
  std::vector<std::pair<int64_t, std::string>> lines;
  bool is_excerpt = true;
};

// The file on this machine is shown only if it still has the lines that the capture kept.
Listing listing_of(const Recording& recording, const std::string& file) {
  if (!recording.sources || !recording.sources->contains(file)) return {};
  const Excerpt& kept = recording.sources->at(file);
  const std::vector<std::string> whole = read_source_lines(file);
  const auto is_there = [&](const auto& line) {
    return line.first >= 1 && line.first <= std::ssize(whole) &&
           whole[line.first - 1] == line.second;
  };
  if (kept.empty() || !std::ranges::all_of(kept, is_there)) return {{kept.begin(), kept.end()}};
  Listing listing{.is_excerpt = false};
  for (const std::string& line : whole) listing.lines.emplace_back(listing.lines.size() + 1, line);
  return listing;
}

class SourcePanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override { return !ui.workspace().recording.program.empty(); }

  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    const Places* places = places_.get(ui,
                                       key_of(workspace.data_revision, workspace.selection.array,
                                              workspace.selection.offset_bytes),
                                       [](Engine& engine) { return places_at(engine.workspace); });
    if (places == nullptr) return;
    const auto& request = ui.shared<SourceRequest>();
    const SourcePlace chosen =
        request.event == workspace.cursor ? request.place : places->first_choice;
    if (chosen.file.empty() && places->all.empty())
      return empty_state("No source lines", places->advice.empty()
                                                ? "This event has none in the capture."
                                                : places->advice);
    if (ImGui::BeginChild("places", {std::min(px(330), ImGui::GetContentRegionAvail().x / 3), 0}))
      draw_places(ui, *places, chosen);
    ImGui::EndChild();
    ImGui::SameLine(0, px(14));
    if (ImGui::BeginChild("code", {0, 0}, 0, ImGuiWindowFlags_HorizontalScrollbar))
      draw_code(ui, chosen);
    ImGui::EndChild();
  }

 private:
  static void draw_places(Ui& ui, const Places& places, const SourcePlace& chosen) {
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 1);
    for (const SourcePlace& place : places.all) {
      const UseId id(&place - places.all.data());
      const UseDisabled foreign(!is_users_file(place.file));
      const bool is_chosen = place.file == chosen.file && place.line == chosen.line;
      if (list_row(short_place(place), is_chosen,
                   place.function.substr(0, place.function.find('('))))
        ui.shared<SourceRequest>() = {place, ui.workspace().cursor};
      tooltip(place_text(place) + '\n' + place.function);
      copy_on_right_click(place_text(place));
    }
    ImGui::PopStyleVar();
    if (!places.advice.empty()) hint(places.advice);
  }

  void draw_code(Ui& ui, const SourcePlace& chosen) {
    const Listing* listing = listing_.get(
        ui,
        key_of(ui.workspace().recording.event_count, ui.workspace().recording.program, chosen.file),
        [file = chosen.file](Engine& engine) {
          return listing_of(engine.workspace.recording, file);
        });
    if (listing == nullptr || !listing_.is_current()) return;
    if (listing->lines.empty())
      return hint(
          "The capture keeps lines only of the program's own files, as they were when it ran.");
    const UseFont font(Font::mono, small_size + 1);
    const float height = std::floor(ImGui::GetTextLineHeight() + px(3));
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, height - ImGui::GetTextLineHeight());
    ImGuiListClipper rows;
    for (rows.Begin(static_cast<int>(listing->lines.size()), height); rows.Step();) {
      for (int row = rows.DisplayStart; row < rows.DisplayEnd; ++row) {
        const auto& [number, text] = listing->lines[row];
        const ImVec2 corner = ImGui::GetCursorScreenPos() - ImVec2(0, px(1.5F));
        ImDrawList* draw = ImGui::GetWindowDrawList();
        const ImVec2 right(ImGui::GetWindowWidth() + ImGui::GetScrollX(), 0);
        if (number == chosen.line)
          draw->AddRectFilled(corner, corner + right + ImVec2(0, height),
                              with_alpha(theme().accent, 48), px(3));
        if (row > 0 && listing->lines[row - 1].first + 1 != number)
          draw->AddLine(corner, corner + right, theme().border);
        mono_text(fmt::format("{:>5}", number),
                  number == chosen.line ? theme().accent : theme().faint);
        ImGui::SameLine(0, px(14));
        mono_text(text);
        copy_on_right_click(text);
      }
    }
    ImGui::PopStyleVar();
    if (listing->is_excerpt)
      hint("These are the lines that the capture kept. The file is not here, or has changed.");
    const auto place = std::pair(chosen, ImGui::GetWindowHeight());
    if (std::exchange(scrolled_to_, place) == place) return;
    const auto row = std::ranges::lower_bound(listing->lines, chosen.line, {},
                                              [](const auto& line) { return line.first; });
    ImGui::SetScrollY(std::round(static_cast<float>(row - listing->lines.begin()) -
                                 place.second / height / 2 + 1) *
                      height);
    ui.redraw();
  }

  Query<Places> places_;
  Query<Listing> listing_;
  std::pair<SourcePlace, float> scrolled_to_;
};

}  // namespace

void add_source_panel(Parts& parts) { parts.add_panel<SourcePanel>("Source", Place::lower); }

}  // namespace gridscope
