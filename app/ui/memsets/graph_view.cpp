// The "graph" view: nodes and edges to step through, select and connect.
#include "app/ui/memsets/graph_drawing.hpp"
#include "app/ui/memsets/memset_parts.hpp"
#include "app/ui/memsets/shared.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace gridscope {
namespace {

float distance(ImVec2 a, ImVec2 b) { return std::hypot(a.x - b.x, a.y - b.y); }

bool contains(const Area& box, ImVec2 at) {
  return at.x >= box.min.x && at.x < box.max.x && at.y >= box.min.y && at.y < box.max.y;
}

bool passes_near(std::span<const ImVec2> points, ImVec2 at) {
  for (std::size_t i = 1; i < points.size(); ++i) {
    const ImVec2 along = points[i] - points[i - 1];
    const ImVec2 arm = at - points[i - 1];
    const float length = std::max(along.x * along.x + along.y * along.y, 1e-6F);
    const float t = std::clamp((arm.x * along.x + arm.y * along.y) / length, 0.0F, 1.0F);
    if (distance(points[i - 1] + along * t, at) < px(5)) return true;
  }
  return false;
}

std::string edge_line(const Graph& graph, int from, int to) {
  return fmt::format("graph edge {} {} {}", quote(graph.name), quote(graph.nodes[from].name),
                     quote(graph.nodes[to].name));
}

std::string state_of(const Graph& graph) {
  if (!graph.instantiated) return "not instantiated";
  const std::string launches =
      fmt::format("{} launch{}", format_count(graph.launches), graph.launches == 1 ? "" : "es");
  if (graph.next_step == 0) return "instantiated · " + launches;
  return fmt::format("{} · stepped {} of {} nodes", launches, graph.next_step, graph.nodes.size());
}

class GraphView final : public View {
 public:
  void toolbar(Ui& ui, int pane) override {
    const Graph* graph = ui.workspace().get<Graphs>().all.find(ui.workspace().panes[pane].subject);
    if (graph == nullptr) return;
    const UseDisabled disabled(graph->nodes.empty());
    ImGui::SameLine();
    if (button("Step", "Runs the next node alone")) ui.post("graph step " + quote(graph->name));
    ImGui::SameLine();
    if (button("Launch", "Runs the graph, or the rest of it")) {
      ui.post("graph launch " + quote(graph->name));
    }
  }

  void draw(Ui& ui, int pane) override {
    const Workspace& workspace = ui.workspace();
    const Graph* graph = workspace.get<Graphs>().all.find(workspace.panes[pane].subject);
    if (graph == nullptr) return;
    if (graph->nodes.empty()) {
      return empty_state("No nodes yet", "Add a memset, a copy or a kernel in the inspector.");
    }
    if (std::string key = key_of(workspace.data_revision, graph->name); key != layout_key_) {
      layout_key_ = std::move(key);
      layout_ = layout_of(*graph);
      if (dot_ >= std::ssize(graph->nodes)) dot_ = -1;
    }
    const Surface surface =
        take_surface("graph view", dot_ >= 0 ? LeftDrag::is_the_views : LeftDrag::moves_camera);
    const Viewport viewport =
        rig_.over_cells(ui, pane, surface, layout_.width * GraphDrawing::cells_across,
                        layout_.layers, GraphDrawing::cell_aspect);
    const GraphDrawing drawing{workspace, *graph, layout_, surface.area, viewport};
    ImGui::PushClipRect(surface.area.min, surface.area.max, true);
    ImGui::GetWindowDrawList()->AddRectFilled(surface.area.min, surface.area.max,
                                              workspace.palette().background);
    const int pointed = node_under(ui, surface, drawing);
    draw_edges(ui, surface, drawing, pointed < 0);
    const bool on_race = draw_races(ui, surface, drawing, pointed);
    follow_pointer(ui, surface, drawing, pointed, on_race);
    draw_tag({surface.area.min.x + px(10), surface.area.max.y - px(10)}, state_of(*graph), {0, 1},
             theme().dim);
    ImGui::PopClipRect();
  }

 private:
  // It also notes whose dot a drag would start from.
  int node_under(Ui& ui, const Surface& surface, const GraphDrawing& drawing) {
    const bool is_dragging = surface.held || surface.released;
    if (!is_dragging) dot_ = -1;
    int found = -1;
    for (int i = 0; i < std::ssize(drawing.graph.nodes); ++i) {
      const ImVec2 dot = drawing.dot_of(i);
      if (ui.record) {
        ui.mark("node " + drawing.graph.nodes[i].name, drawing.box_of(i));
        ui.mark("dot " + drawing.graph.nodes[i].name, {dot, dot});
      }
      if (!surface.hovered) continue;
      const bool on_dot = distance(dot, ImGui::GetMousePos()) < px(9);
      if (on_dot && (!is_dragging || ImGui::IsMouseClicked(0))) dot_ = i;
      if (on_dot || contains(drawing.box_of(i), ImGui::GetMousePos())) found = i;
    }
    return found;
  }

  void draw_edges(Ui& ui, const Surface& surface, const GraphDrawing& drawing,
                  bool may_point) const {
    may_point = may_point && surface.hovered && !surface.held;
    for (const GraphLayout::Route& route : layout_.routes) {
      if (drawing.dot_of(route.from).y > surface.area.max.y ||
          drawing.box_of(route.to).min.y < surface.area.min.y) {
        continue;
      }
      const std::vector<ImVec2> points = drawing.points_of(route);
      const bool is_pointed = may_point && passes_near(points, ImGui::GetMousePos());
      drawing.draw_edge(points, is_pointed ? theme().accent : theme().dim);
      const std::string& from = drawing.graph.nodes[route.from].name;
      const std::string& to = drawing.graph.nodes[route.to].name;
      const ImVec2 middle = points[points.size() / 2];
      if (ui.record) ui.mark(fmt::format("edge {} {}", from, to), {middle, middle});
      if (!is_pointed) continue;
      may_point = false;
      ui.set_status(fmt::format("{} waits for {}. A right click removes the edge.", to, from));
      const bool stayed = ImGui::GetIO().MouseDragMaxDistanceSqr[ImGuiMouseButton_Right] < px(16);
      if (ImGui::IsMouseReleased(ImGuiMouseButton_Right) && stayed) {
        ui.post(edge_line(drawing.graph, route.from, route.to) + " --remove");
      }
    }
  }

  // Nodes lie over the races' lines and under their labels. True if the pointer is on a label.
  static bool draw_races(Ui& ui, const Surface& surface, const GraphDrawing& drawing, int pointed) {
    const Graph& graph = drawing.graph;
    std::vector<ImVec2> middles;
    middles.reserve(graph.races.size());
    for (const GraphRace& race : graph.races) middles.push_back(drawing.draw_race(race));
    for (int i = 0; i < std::ssize(graph.nodes); ++i) drawing.draw_node(i, i == pointed);
    bool on_label = false;
    for (std::size_t i = 0; i < middles.size(); ++i) {
      const GraphRace& race = graph.races[i];
      const Area label{middles[i] - ImVec2(px(20), px(10)), middles[i] + ImVec2(px(20), px(10))};
      draw_tag(middles[i], "race", {0.5F, 0.5F}, theme().error);
      ui.mark("race", label);
      if (on_label || !surface.hovered || !contains(label, ImGui::GetMousePos())) continue;
      on_label = true;
      ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
      tooltip(race.finding.message, "click to add it");
      if (surface.clicked) ui.post(edge_line(graph, race.earlier, race.later));
    }
    return on_label;
  }

  void follow_pointer(Ui& ui, const Surface& surface, const GraphDrawing& drawing, int pointed,
                      bool on_race) const {
    const Graph& graph = drawing.graph;
    if (on_race) return;
    if (dot_ >= 0 && surface.held) {
      std::vector<ImVec2> points;
      add_curve(points, drawing.dot_of(dot_), ImGui::GetMousePos());
      drawing.draw_edge(points, theme().accent);
    }
    if (surface.clicked) {
      ui.post(fmt::format("graph select {} {}", quote(graph.name),
                          pointed < 0 ? "" : quote(graph.nodes[pointed].name)));
    } else if (surface.released && dot_ >= 0 && pointed >= 0 && pointed != dot_) {
      ui.post(edge_line(graph, dot_, pointed));
    }
    if (pointed < 0) return;
    const GraphNode& node = graph.nodes[pointed];
    point_at(ui, highlight_of(drawing.workspace, node));
    ui.set_status(dot_ >= 0 ? "Drag to a node that must wait for " + graph.nodes[dot_].name
                            : node.name + ":  " + describe(drawing.workspace, node.current()));
  }

  CameraRig rig_;
  std::string layout_key_;
  GraphLayout layout_;
  int dot_ = -1;  // the node whose dot is under the pointer, or is being dragged from
};

}  // namespace

void add_graph_view(Parts& parts) { parts.add_view<GraphView>("graph", "Graph"); }

}  // namespace gridscope
