#include "app/ui/memsets/graph_drawing.hpp"

#include "app/ui/memsets/shared.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace gridscope {
namespace {

// A node's margins, as parts of its place.
constexpr double side_margin = 0.06;
constexpr double top_margin = 0.16;

ImVec2 on_curve(const std::array<ImVec2, 4>& controls, float t) {
  const float s = 1 - t;
  return controls[0] * (s * s * s) + controls[1] * (3 * s * s * t) + controls[2] * (3 * s * t * t) +
         controls[3] * (t * t * t);
}

std::string tag_of(const Graph& graph, int position) {
  const GraphNode& node = graph.nodes[position];
  if (!node.enabled) return "disabled";
  return node.update ? "updated" : name_of(kind_of(node.action));
}

}  // namespace

void add_curve(std::vector<ImVec2>& points, ImVec2 from, ImVec2 to) {
  constexpr int steps = 16;
  const ImVec2 pull(0, std::abs(to.y - from.y) * 0.6F);
  for (int i = 0; i <= steps; ++i) {
    points.push_back(on_curve({from, from + pull, to - pull, to}, static_cast<float>(i) / steps));
  }
}

float GraphDrawing::scale() const { return viewport.cell_width * cells_across / px(190); }

Area GraphDrawing::box_of(int node) const {
  const auto [x, layer] = layout.places[node];
  return area_of_cells(area, viewport, (x + side_margin) * cells_across, layer + top_margin,
                       (x + 1 - side_margin) * cells_across, layer + 1 - top_margin);
}

ImVec2 GraphDrawing::dot_of(int node) const {
  const Area box = box_of(node);
  return {box.center().x, box.max.y};
}

std::vector<ImVec2> GraphDrawing::points_of(const GraphLayout::Route& route) const {
  std::vector<ImVec2> points;
  ImVec2 from = dot_of(route.from);
  int layer = layout.places[route.from].layer;
  for (const double x : route.passes) {
    ++layer;
    const Area lane = area_of_cells(area, viewport, x * cells_across, layer + top_margin,
                                    x * cells_across, layer + 1 - top_margin);
    add_curve(points, from, lane.min);
    from = lane.max;
  }
  // Edges arrive apart, each leaning to the side that it comes from.
  const Area box = box_of(route.to);
  const float lean = std::clamp((from.x - box.center().x) / 4, -box.size().x / 3, box.size().x / 3);
  add_curve(points, from, {box.center().x + lean, box.min.y - px(5) * std::min(scale(), 1.0F)});
  return points;
}

void GraphDrawing::draw_edge(std::span<const ImVec2> points, Rgba color) const {
  ImDrawList* draw = ImGui::GetWindowDrawList();
  draw->AddPolyline(points.data(), static_cast<int>(points.size()), color, 0, px(1.5F));
  const float side = px(4.5F) * std::min(scale(), 1.0F);
  const ImVec2 end = points.back();
  draw->AddTriangleFilled(end + ImVec2(-side, -side / 2), end + ImVec2(side, -side / 2),
                          end + ImVec2(0, side * 1.1F), color);
}

ImVec2 GraphDrawing::draw_race(const GraphRace& race) const {
  Area upper = box_of(race.earlier);
  Area lower = box_of(race.later);
  if (upper.min.y > lower.min.y) std::swap(upper, lower);
  const float lean = (lower.center().x < upper.center().x ? -0.3F : 0.3F) * upper.size().x;
  const float rise = viewport.cell_height * top_margin * 1.7F;
  // Within a layer it arches over the two; between layers it runs like an edge.
  const bool level = upper.min.y == lower.min.y;
  const ImVec2 from(upper.center().x + lean, level ? upper.min.y : upper.max.y);
  const ImVec2 to(lower.center().x - lean, lower.min.y);
  const std::array controls{from, from + ImVec2(0, level ? -rise : rise), to - ImVec2(0, rise), to};
  const ImVec2 run = to - from;
  const int dashes = std::clamp<float>((std::hypot(run.x, run.y) + rise) / px(9), 4, 60);
  for (int i = 0; i < dashes; ++i) {
    ImGui::GetWindowDrawList()->AddLine(on_curve(controls, static_cast<float>(i) / dashes),
                                        on_curve(controls, (i + 0.6F) / dashes), theme().error,
                                        px(2));
  }
  return on_curve(controls, 0.5F);
}

void GraphDrawing::draw_words(int position, const Area& box) const {
  const GraphNode& node = graph.nodes[position];
  // Sizes go in steps, since each is rasterised anew.
  const float size = std::round(std::clamp(scale(), 0.9F, 1.4F) * 10) / 10;
  const float padding = px(9) * std::min(scale(), 1.4F);
  if (box.size().y < px(18)) return;
  ImDrawList* draw = ImGui::GetWindowDrawList();
  ImVec2 at = box.min + ImVec2(padding + px(3), std::min(padding, box.size().y / 8));
  const float width = box.max.x - padding - at.x;
  float name_width = 0;
  {
    const UseFont font(Font::strong, body_size * size);
    const std::string name = shortened(node.name, width);
    name_width = text_size(name).x;
    draw->AddText(at, node.enabled ? theme().text : theme().faint, name.c_str());
  }
  const UseFont font(Font::body, small_size * size);
  const std::string tag = tag_of(graph, position);
  Ui::current().note_text(fmt::format("{} {}", node.name, tag));
  if (name_width + text_size(tag).x + px(6) < width) {
    const Rgba ink = color_of(kind_of(node.action), workspace.palette());
    draw->AddText(at + ImVec2(width - text_size(tag).x, px(1.5F)),
                  node.enabled ? mix(ink, theme().text, 0.25F) : theme().faint, tag.c_str());
  }
  at.y += px(19) * size;
  const float line = ImGui::GetTextLineHeight();
  const float lines = std::floor((box.max.y - px(3) - at.y) / line);
  const ImVec4 clip(at.x, at.y, at.x + width, at.y + lines * line);
  if (lines < 1) return;
  draw->AddText(nullptr, 0, at, node.enabled ? theme().dim : theme().faint,
                describe(workspace, node.current()).c_str(), nullptr, width, &clip);
}

void GraphDrawing::draw_node(int position, bool hovered) const {
  const GraphNode& node = graph.nodes[position];
  const Area box = box_of(position);
  if (!ImGui::IsRectVisible(box.min, box.max)) return;
  ImDrawList* draw = ImGui::GetWindowDrawList();
  const float rounding = px(7) * std::min(scale(), 1.0F);
  const Rgba kind = color_of(kind_of(node.action), workspace.palette());
  const Rgba ground = mix(hovered ? theme().hovered : theme().raised, kind, 0.1F);
  const bool is_selected = node.name == graph.selected;
  draw->AddRectFilled(box.min, box.max, node.enabled ? ground : theme().panel, rounding);
  draw->AddRect(
      box.min, box.max,
      is_selected ? theme().selection : mix(theme().border, kind, node.enabled ? 0.6F : 0),
      rounding, 0, is_selected ? px(2) : px(1));
  draw_words(position, box);
  draw->AddCircleFilled(dot_of(position), px(hovered ? 6 : 4) * std::min(scale() + 0.2F, 1.0F),
                        hovered ? theme().accent : theme().dim);
  if (graph.next_step > 0 && graph.next_step == position) {
    draw_tag({box.min.x, box.min.y - px(2)}, "next", {0, 1}, theme().accent);
  }
  if (node.last_event != 0 && node.last_event == workspace.cursor) {
    const ImVec2 badge(box.max.x - px(2), box.min.y + px(1));
    draw->AddCircleFilled(badge, px(8), theme().accent);
    draw_icon(Icon::check, badge, ink_on(theme().accent), px(10));
  }
}

}  // namespace gridscope
