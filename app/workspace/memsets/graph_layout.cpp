#include "app/workspace/memsets/graph_layout.hpp"

namespace gridscope {
namespace {

constexpr double lane_width = 0.16;  // for an edge that passes through a layer
// Past this many, long edges go straight through whatever is in their way.
constexpr std::size_t most_slots = 20'000;

// A node, or the place where an edge passes through a layer.
struct Slot {
  int layer = 0;
  double width = 1;
  double center = 0;
  std::vector<int> above;
  std::vector<int> below;
};

// A node sits just below the last that it waits for, and a source just above its first follower.
std::vector<Slot> slots_of_nodes(const Graph& graph) {
  const int count = static_cast<int>(graph.nodes.size());
  std::vector<Slot> slots(count);
  std::vector<int> first_follower(count, count);
  for (int i = 0; i < count; ++i) {
    for (const int j : graph.nodes[i].after) {
      slots[i].layer = std::max(slots[i].layer, slots[j].layer + 1);
    }
    for (const int j : graph.nodes[i].after) {
      first_follower[j] = std::min(first_follower[j], slots[i].layer);
    }
  }
  for (int i = 0; i < count; ++i) {
    if (graph.nodes[i].after.empty() && first_follower[i] < count) {
      slots[i].layer = first_follower[i] - 1;
    }
  }
  return slots;
}

// Moves a layer's slots as near to the middle of their neighbours as they fit. Those that would
// overlap form a block, which sits where its members want it on average.
void settle(std::vector<Slot>& slots, std::vector<int>& layer, std::vector<int> Slot::* side) {
  for (const int i : layer) {
    const std::vector<int>& neighbours = slots[i].*side;
    if (neighbours.empty()) continue;
    double sum = 0;
    for (const int j : neighbours) sum += slots[j].center;
    slots[i].center = sum / std::ssize(neighbours);
  }
  std::ranges::stable_sort(layer, {}, [&](int i) { return slots[i].center; });

  struct Block {
    double left, width;
    int count;
  };
  std::vector<Block> blocks;
  for (const int i : layer) {
    Block block{slots[i].center - slots[i].width / 2, slots[i].width, 1};
    while (!blocks.empty() && blocks.back().left + blocks.back().width > block.left) {
      const Block last = blocks.back();
      blocks.pop_back();
      const int count = last.count + block.count;
      block = {(last.left * last.count + (block.left - last.width) * block.count) / count,
               last.width + block.width, count};
    }
    blocks.push_back(block);
  }
  auto next = layer.begin();
  for (Block block : blocks) {
    for (; block.count > 0; --block.count, ++next) {
      slots[*next].center = block.left + slots[*next].width / 2;
      block.left += slots[*next].width;
    }
  }
}

// Returns the slots that it passes through.
std::vector<int> add_edge(std::vector<Slot>& slots, int from, int to) {
  const auto join = [&](int upper, int lower) {
    slots[upper].below.push_back(lower);
    slots[lower].above.push_back(upper);
  };
  std::vector<int> passes;
  const bool has_room = slots.size() < most_slots;
  while (has_room && slots[from].layer + 1 < slots[to].layer) {
    passes.push_back(static_cast<int>(slots.size()));
    slots.push_back({slots[from].layer + 1, lane_width});
    join(from, passes.back());
    from = passes.back();
  }
  join(from, to);
  return passes;
}

}  // namespace

GraphLayout layout_of(const Graph& graph) {
  GraphLayout layout;
  if (graph.nodes.empty()) return layout;
  std::vector<Slot> slots = slots_of_nodes(graph);
  std::vector<std::vector<int>> passes;
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    layout.layers = std::max(layout.layers, slots[i].layer + 1);
    for (const int before : graph.nodes[i].after) {
      layout.routes.push_back({before, i});
      passes.push_back(add_edge(slots, before, i));
    }
  }

  std::vector<std::vector<int>> layers(layout.layers);
  for (int i = 0; i < std::ssize(slots); ++i) layers[slots[i].layer].push_back(i);
  constexpr int sweeps = 3;
  for (int sweep = 0; sweep <= sweeps; ++sweep) {
    for (auto& layer : layers) settle(slots, layer, &Slot::above);
    if (sweep == sweeps) break;
    for (auto& layer : layers | std::views::reverse) settle(slots, layer, &Slot::below);
  }

  double left = slots.front().center;
  for (const Slot& slot : slots) left = std::min(left, slot.center - slot.width / 2);
  for (Slot& slot : slots) {
    slot.center -= left;
    layout.width = std::max(layout.width, slot.center + slot.width / 2);
  }
  for (const Slot& slot : std::span(slots).first(graph.nodes.size())) {
    layout.places.push_back({slot.center - 0.5, slot.layer});
  }
  for (std::size_t i = 0; i < passes.size(); ++i) {
    for (const int slot : passes[i]) layout.routes[i].passes.push_back(slots[slot].center);
  }
  return layout;
}

}  // namespace gridscope
