// A laid-out graph on the screen: where its nodes and edges are, and how they look.
#pragma once

#include "app/ui/ui.hpp"
#include "app/workspace/memsets/graph_layout.hpp"

namespace gridscope {

struct GraphDrawing {
  // The camera's cells: a node with its margin is two of them across, and one high.
  static constexpr double cells_across = 2;
  static constexpr double cell_aspect = 1.35;

  const Workspace& workspace;
  const Graph& graph;
  const GraphLayout& layout;
  Area area;
  Viewport viewport;

  Area box_of(int node) const;
  ImVec2 dot_of(int node) const;  // where its edges start
  std::vector<ImVec2> points_of(const GraphLayout::Route& route) const;

  void draw_node(int node, bool hovered) const;
  void draw_edge(std::span<const ImVec2> points, Rgba color) const;
  // Returns the middle of its line.
  ImVec2 draw_race(const GraphRace& race) const;

 private:
  float scale() const;  // 1 at the size that the fonts are meant for
  void draw_words(int node, const Area& box) const;
};

// Down from one point to another.
void add_curve(std::vector<ImVec2>& points, ImVec2 from, ImVec2 to);

}  // namespace gridscope
