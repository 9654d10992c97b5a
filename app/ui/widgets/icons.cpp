#include "app/ui/widgets/icons.hpp"

#include <vector>

namespace gridscope {
namespace {

// Points are on a square from -7 to 7, y down.
struct Stroke {
  enum class Kind { open, closed, filled };
  Kind kind;
  std::vector<ImVec2> points;
};

Stroke line(std::vector<ImVec2> points) { return {Stroke::Kind::open, std::move(points)}; }
Stroke loop(std::vector<ImVec2> points) { return {Stroke::Kind::closed, std::move(points)}; }
// Clockwise, which is what smooths the edges.
Stroke solid(std::vector<ImVec2> points) { return {Stroke::Kind::filled, std::move(points)}; }

std::vector<ImVec2> box(float left, float top, float right, float bottom) {
  return {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
}

const std::vector<Stroke>& strokes_of(Icon icon) {
  static const std::vector<std::vector<Stroke>> all{
      {solid({{-4, -6}, {6, 0}, {-4, 6}})},
      {solid(box(-5, -5, -1.5, 5)), solid(box(1.5, -5, 5, 5))},
      {solid({{-5, -5}, {2.5, 0}, {-5, 5}}), solid(box(3, -5, 5, 5))},
      {solid({{5, -5}, {5, 5}, {-2.5, 0}}), solid(box(-5, -5, -3, 5))},
      {solid({{1, -5}, {1, 5}, {-5, 0}}), solid({{7, -5}, {7, 5}, {1, 0}}),
       solid(box(-7, -5, -5, 5))},
      {solid({{-7, -5}, {-1, 0}, {-7, 5}}), solid({{-1, -5}, {5, 0}, {-1, 5}}),
       solid(box(5, -5, 7, 5))},
      {line({{2, -4}, {-2, 0}, {2, 4}})},
      {line({{-2, -4}, {2, 0}, {-2, 4}})},
      {line({{-4, 2}, {0, -2}, {4, 2}})},
      {line({{-4, -2}, {0, 2}, {4, -2}})},
      {line({{-4, -4}, {4, 4}}), line({{4, -4}, {-4, 4}})},
      {line({{-5, 0}, {5, 0}}), line({{0, -5}, {0, 5}})},
      {line({{-5, 0}, {5, 0}})},
      {line({{-5, 0}, {-1.5, 4}, {5, -4}})},
      {line({{-6, -2}, {-6, -6}, {-2, -6}}), line({{2, -6}, {6, -6}, {6, -2}}),
       line({{6, 2}, {6, 6}, {2, 6}}), line({{-2, 6}, {-6, 6}, {-6, 2}})},
      {loop(box(-6, -5, 6, 5)), line({{0, -5}, {0, 5}})},
      {line({{-1, -3}, {-6, -3}, {-7, 0}, {-6, 3}, {-1, 3}}), line({{-3, 0}, {3, 0}}),
       line({{1, -3}, {6, -3}, {7, 0}, {6, 3}, {1, 3}})},
      {loop(box(-2, -2, 6, 6)), line({{-5, 3}, {-5, -5}, {3, -5}})},
      {solid(box(-7, -3, 7, 6)), solid(box(-7, -5, -1, -3))},
      {loop({{-4, -6}, {1, -6}, {5, -2}, {5, 6}, {-4, 6}})},
      {solid(box(-6, -6, -1, -1)), solid(box(1, -6, 6, -1)), solid(box(-6, 1, -1, 6)),
       solid(box(1, 1, 6, 6))},
      {loop(box(-5, -5, 5, 5)), solid({{5, -5}, {5, 5}, {-5, 5}})},
      {solid(box(-7, -2, -3, 2)), solid(box(3, -7, 7, -3)), solid(box(3, 3, 7, 7)),
       line({{4, -5}, {-4, 0}, {4, 5}})},
      {loop({{0, -6.5}, {6, -3.5}, {6, 3.5}, {0, 6.5}, {-6, 3.5}, {-6, -3.5}}),
       line({{-6, -3.5}, {0, -0.5}, {6, -3.5}}), line({{0, -0.5}, {0, 6.5}})},
      {loop({{0, -6}, {6.5, 5.5}, {-6.5, 5.5}}), line({{0, -2}, {0, 1.5}}),
       line({{0, 2.6}, {0, 4}})},
  };
  return all.at(static_cast<std::size_t>(icon));
}

}  // namespace

void draw_icon(Icon icon, ImVec2 center, Rgba color, float side) {
  ImDrawList* draw = ImGui::GetWindowDrawList();
  const ImVec2 origin(std::floor(center.x), std::floor(center.y));
  const Rgba ink = ImGui::GetColorU32(color);  // faded where the control is disabled
  for (const Stroke& stroke : strokes_of(icon)) {
    const bool filled = stroke.kind == Stroke::Kind::filled;
    const ImVec2 nudge = filled ? ImVec2() : ImVec2(0.5F, 0.5F);
    for (const ImVec2 point : stroke.points) draw->PathLineTo(origin + nudge + point * (side / 14));
    if (filled) {
      draw->PathFillConvex(ink);
    } else {
      draw->PathStroke(ink, stroke.kind == Stroke::Kind::closed ? ImDrawFlags_Closed : 0,
                       side / 11);
    }
  }
}

}  // namespace gridscope
