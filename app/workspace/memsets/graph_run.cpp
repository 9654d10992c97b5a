#include "app/workspace/memsets/graph_run.hpp"

#include "app/trace/recipe.hpp"

namespace gridscope {
namespace {

// Arrays may have moved since the last command, so each one builds the executable graph anew: as
// it was instantiated, and then through the updates that it has had.
std::unique_ptr<ExecutableGraph> build(Engine& engine, const Graph& graph) {
  if (graph.nodes.empty()) {
    refuse(
        "graph '{0}' has no nodes; add one with `graph memset {0}`, `graph copy {0}` or "
        "`graph kernel {0}`",
        graph.name);
  }
  std::vector<WorkNode> nodes;
  nodes.reserve(graph.nodes.size());
  for (const GraphNode& node : graph.nodes) {
    nodes.push_back({work_of(engine, node.action), node.after});
  }
  auto executable = instantiate(engine.device(), nodes);
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (!graph.nodes[i].update) continue;
    const Work updated = work_of(engine, *graph.nodes[i].update);
    check_update(nodes[i].work, updated);
    executable->update(i, updated);
  }
  return executable;
}

bool overwrites_unreplayable(const Event& later, const Event& earlier) {
  for (const Access& first : earlier.accesses) {
    if (!first.writes() || first.fill) continue;
    const auto [begin, end] = chunks_of(first.footprint);
    for (const Access& second : later.accesses) {
      if (!second.writes() || second.allocation != first.allocation) continue;
      const auto [other_begin, other_end] = chunks_of(second.footprint);
      if (begin < other_end && other_begin < end) return true;
    }
  }
  return false;
}

// Launches as many nodes together as leave the memory after each of them known.
class Runner {
 public:
  Runner(Engine& engine, Graph& graph)
      : engine_(engine), graph_(graph), executable_(build(engine, graph)) {
    for (const GraphNode& node : graph.nodes) {
      events_.push_back(event_of(engine, node.current(), graph.name + "." + node.name));
    }
  }

  // Runs from the next step to `limit` at most, and returns how many nodes that was.
  int run_batch(int limit) {
    const int first = graph_.next_step;
    int end = first + 1;
    while (end < limit && joins(first, end)) ++end;

    std::vector<Event> events;
    for (int i = 0; i < std::ssize(graph_.nodes); ++i) {
      const bool runs = i >= first && i < end && graph_.nodes[i].enabled;
      executable_->set_enabled(i, runs);
      if (runs)
        events.push_back(next_event(i, engine_.workspace.present() + std::ssize(events) + 1));
    }
    engine_.record(std::move(events), [&] { executable_->launch(); });
    graph_.next_step = end % static_cast<int>(graph_.nodes.size());
    graph_.launches += graph_.next_step == 0 ? 1 : 0;
    return end - first;
  }

 private:
  // Nodes that race run one after the other, or the timeline could not say which came last.
  bool joins(int first, int node) const {
    if (!graph_.nodes[node].enabled) return true;
    for (int i = first; i < node; ++i) {
      if (graph_.nodes[i].enabled && overwrites_unreplayable(events_[node], events_[i]))
        return false;
    }
    return graph_.races.size() < most_graph_races &&
           std::ranges::none_of(
               graph_.races,
               [&](const GraphRace& race) { return race.later == node && race.earlier >= first; });
  }

  Event next_event(int position, EventId id) {
    GraphNode& node = graph_.nodes[position];
    Event event = events_[position];
    for (const int before : node.after) {
      const GraphNode& waited = graph_.nodes[before];
      if (waited.enabled && waited.last_event != 0) event.dependencies.push_back(waited.last_event);
    }
    node.last_event = id;
    return event;
  }

  Engine& engine_;
  Graph& graph_;
  std::unique_ptr<ExecutableGraph> executable_;
  std::vector<Event> events_;  // by node
};

// A mistake that is repeated stays with the event that first made it.
void raise_findings(Workspace& workspace, const Action& action, EventId event) {
  constexpr int64_t most_findings = 1000;
  for (Finding& finding : review(workspace, action)) {
    // Each array has its own share for each severity, so that no flood hides another's error.
    const auto is_alike = [&](const Finding& other) {
      return other.subject == finding.subject && other.severity == finding.severity;
    };
    if (std::ranges::count_if(workspace.findings, is_alike) >= most_findings) {
      workspace.raise({"too-many-findings", Severity::note,
                       fmt::format("After {} findings about one array, those of further memsets "
                                   "and copies are not listed. Fix these first.",
                                   most_findings)});
      continue;
    }
    if (std::ranges::count(workspace.findings, finding.message, &Finding::message) > 0) continue;
    finding.event = event;
    workspace.raise(std::move(finding));
  }
}

}  // namespace

EventId run_memset(Engine& engine, const MemsetAction& action, int64_t stream,
                   std::vector<EventId> after) {
  Event event = event_of(engine, action, action.array);
  event.stream = stream;
  event.dependencies = std::move(after);
  raise_findings(engine.workspace, action, engine.workspace.present() + 1);
  std::byte* const allocation = engine.view(action.array).allocation;
  return engine.record(std::move(event),
                       [&] { run_memset(engine.device(), allocation, action.memset); });
}

void instantiate(Engine& engine, Graph& graph) {
  graph.drop_instance();
  build(engine, graph);
  graph.instantiated = true;
}

void update_node(Engine& engine, Graph& graph, int node, Action action) {
  graph.nodes[node].update = std::move(action);
  build(engine, graph);
  graph.instantiated = true;
}

void enable_node(Engine& engine, Graph& graph, int node, bool enabled) {
  build(engine, graph)->set_enabled(node, enabled);
  graph.nodes[node].enabled = enabled;
  graph.instantiated = true;
}

int64_t run_nodes(Engine& engine, Graph& graph, int64_t count) {
  Runner runner(engine, graph);
  graph.instantiated = true;
  const int64_t size = std::ssize(graph.nodes);
  EventId event = engine.workspace.present();
  for (int64_t i = 0; i < std::min(count, size); ++i) {
    const GraphNode& node = graph.nodes[(graph.next_step + i) % size];
    if (node.enabled) raise_findings(engine.workspace, node.current(), ++event);
  }
  int64_t launches = 0;
  for (int64_t done = 0; done < count; ++launches) {
    engine.progress().report("Launching " + graph.name, static_cast<double>(done) / count);
    done += runner.run_batch(static_cast<int>(std::min(size, graph.next_step + count - done)));
  }
  return launches;
}

}  // namespace gridscope
