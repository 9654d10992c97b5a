// Places a graph's nodes in layers, so that every edge runs down and few cross.
#pragma once

#include "app/workspace/memsets/graph.hpp"

namespace gridscope {

// In units of one node with its margin.
struct GraphLayout {
  struct Place {
    double x = 0;  // of its left edge
    int layer = 0;
  };
  struct Route {
    int from = 0;
    int to = 0;
    std::vector<double> passes;  // x where it goes through each of the layers between them
  };

  std::vector<Place> places;  // by node
  std::vector<Route> routes;
  double width = 0;
  int layers = 0;
};

GraphLayout layout_of(const Graph& graph);

}  // namespace gridscope
