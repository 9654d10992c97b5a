#include "app/ui/memsets/shared.hpp"

#include "app/commands/subject.hpp"
#include "app/ui/query.hpp"

namespace gridscope {
namespace {

struct Pointed {
  Highlight highlight;
  int frame = -2;

  // Views are drawn before the panels that point, so they are a frame behind.
  bool is_fresh() const { return frame >= ImGui::GetFrameCount() - 1; }
};

struct CachedFindings {
  std::optional<std::pair<uint64_t, uint64_t>> revision;
  std::vector<Finding> all;
};

struct Surveyed {
  std::string array;
  MapSurvey survey;
};

}  // namespace

Highlight highlight_of(const Event& event) { return {label_of(event), event.accesses}; }

Highlight highlight_of(const Workspace& workspace, const GraphNode& node) {
  return {node.name, accesses_if_valid(workspace, node.current())};
}

void point_at(Ui& ui, Highlight highlight) {
  auto& pointed = ui.shared<Pointed>();
  if (!pointed.is_fresh() || pointed.highlight.label != highlight.label) ui.redraw();
  pointed = {std::move(highlight), ImGui::GetFrameCount()};
}

const Highlight* pointed_at(Ui& ui) {
  const auto& pointed = ui.shared<Pointed>();
  return pointed.is_fresh() ? &pointed.highlight : nullptr;
}

const MapSurvey* survey_in(Ui& ui, int pane) {
  const Workspace& workspace = ui.workspace();
  const std::string& name = workspace.panes[pane].subject;
  Query<Surveyed>& query = ui.shared<std::map<int, Query<Surveyed>>>()[pane];
  // Counting over a long timeline would hold up the pictures while it is being scrubbed.
  constexpr int64_t quick_accesses = 2048;
  const bool waits =
      ImGui::IsMouseDown(ImGuiMouseButton_Left) &&
      workspace.allocation_of(workspace.arrays.at(name)).accesses.size() > quick_accesses;
  const Surveyed* found =
      waits
          ? query.result()
          : query.get(ui, key_of(workspace.data_revision, name), [name](Engine& engine) {
              return Surveyed{name, survey_of(engine.workspace, engine.workspace.arrays.at(name))};
            });
  return found != nullptr && found->array == name ? &found->survey : nullptr;
}

const std::vector<Finding>& findings_in(Ui& ui) {
  auto& found = ui.shared<CachedFindings>();
  const std::pair revision(ui.workspace().data_revision, ui.workspace().findings_revision);
  if (found.revision != revision) {
    found = {revision, all_findings(ui.workspace())};
    std::ranges::stable_sort(found.all, {}, &Finding::severity);
  }
  return found.all;
}

Rgba color_of(EventKind kind, const Palette& palette) {
  if (kind == EventKind::alloc) return palette.unwritten.ink;
  if (kind == EventKind::free) return palette.padding.ink;
  return color_of(state_left_by(kind), palette);
}

std::string label_of(const Event& event) {
  return fmt::format("{} · {} {}", format_count(event.id), name_of(event.kind), event.name);
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string free_node_name(const Graph& graph, std::string_view stem) {
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}{}", stem, number);
    if (graph.find(name) == nullptr) return name;
  }
}

}  // namespace gridscope
