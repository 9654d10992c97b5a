// What the memory map, the graph and the timeline tell each other, and the words that they share.
#pragma once

#include "app/ui/ui.hpp"
#include "app/workspace/memsets/graph.hpp"
#include "app/workspace/memsets/memory_picture.hpp"

namespace gridscope {

// An event or a node, whose bytes the memory map outlines.
struct Highlight {
  std::string label;
  std::vector<Access> accesses;
};

Highlight highlight_of(const Event& event);
// Without accesses if the node's arrays no longer suit it.
Highlight highlight_of(const Workspace& workspace, const GraphNode& node);

// Call it in every frame in which the pointer is on the thing.
void point_at(Ui& ui, Highlight highlight);
const Highlight* pointed_at(Ui& ui);

// Of the array in the pane. Null until there is one; it may lag the workspace by a few frames.
const MapSurvey* survey_in(Ui& ui, int pane);

// all_findings, worst first, worked out once for each state of the data.
const std::vector<Finding>& findings_in(Ui& ui);

Rgba color_of(EventKind kind, const Palette& palette);
std::string label_of(const Event& event);                    // "7 · memset frame.top"
std::string count_of(int64_t count, std::string_view noun);  // "1 byte", "1,024 bytes"

// A name that starts with `stem`, for a node that the window adds.
std::string free_node_name(const Graph& graph, std::string_view stem);

}  // namespace gridscope
