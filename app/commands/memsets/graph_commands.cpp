// Commands that build, run and export graphs.
#include "app/commands/memsets/action_arguments.hpp"
#include "app/commands/memsets/memset_commands.hpp"
#include "app/files/atomic_file.hpp"
#include "app/workspace/memsets/graph_export.hpp"
#include "app/workspace/memsets/graph_run.hpp"

namespace gridscope {
namespace {

constexpr int64_t most_nodes_per_command = 1'000'000;

Json describe_graph(const Workspace& workspace, const Graph& graph) {
  Json nodes = Json::array();
  for (const GraphNode& node : graph.nodes) {
    Words after;
    for (const int before : node.after) after.push_back(graph.nodes[before].name);
    nodes.push_back({{"name", node.name},
                     {"kind", kind_of(node.action)},
                     {"detail", describe(workspace, node.current())},
                     {"after", after},
                     {"enabled", node.enabled},
                     {"updated", node.update.has_value()}});
  }
  return {{"name", graph.name},
          {"nodes", std::move(nodes)},
          {"instantiated", graph.instantiated},
          {"next", graph.nodes.empty() ? Json() : Json(graph.nodes[graph.next_step].name)},
          {"launches", graph.launches},
          {"races", graph.races.size()}};
}

const Graph& named_graph(const Engine& engine, const Arguments& arguments) {
  return engine.workspace.get<Graphs>().all.at(arguments.text("GRAPH"));
}

using Change = std::function<void(Engine&, Graph&, const Arguments&)>;

// A command that changes GRAPH. Races are worked out here, once, and not whenever they are read.
auto changing(Change change) {
  return [change = std::move(change)](Engine& engine, const Arguments& arguments) {
    Graph& graph = engine.workspace.edit<Graphs>().all.edit(arguments.text("GRAPH"));
    change(engine, graph, arguments);
    graph.races = races_of(engine.workspace, graph);
    return Json{{"name", graph.name},
                {"nodes", graph.nodes.size()},
                {"instantiated", graph.instantiated},
                {"races", graph.races.size()}};
  };
}

void add_node(Engine& engine, Graph& graph, const Arguments& arguments, Action action) {
  const std::string& name = arguments.text("NODE");
  check_new_name({}, name);  // nodes are spelled as other names are, in a space of their own
  if (graph.find(name) != nullptr) {
    refuse("graph '{}' has a node '{}' already; `graph edit` changes it", graph.name, name);
  }
  accesses_of(engine.workspace, action);
  graph.put(name, std::move(action));
  if (!arguments.has("--after")) return;
  for (const std::string& before : arguments.list("--after")) graph.connect(before, name);
}

void add_memset(Engine& engine, Graph& graph, const Arguments& arguments) {
  add_node(engine, graph, arguments,
           read_memset(engine.workspace, arguments.text("--of"), arguments));
}

void add_copy(Engine& engine, Graph& graph, const Arguments& arguments) {
  add_node(engine, graph, arguments, read_copy(engine.workspace, arguments));
}

void add_kernel(Engine& engine, Graph& graph, const Arguments& arguments) {
  add_node(engine, graph, arguments, read_kernel(arguments));
}

void edge(Engine& /*engine*/, Graph& graph, const Arguments& arguments) {
  const auto change = arguments.has("--remove") ? &Graph::disconnect : &Graph::connect;
  (graph.*change)(arguments.text("FROM"), arguments.text("TO"));
}

void edit(Engine& engine, Graph& graph, const Arguments& arguments) {
  const GraphNode& node = graph.nodes[graph.position_of(arguments.text("NODE"))];
  Action action = amend(engine.workspace, node.action, arguments);
  accesses_of(engine.workspace, action);
  graph.put(node.name, std::move(action));
}

void update(Engine& engine, Graph& graph, const Arguments& arguments) {
  const int node = graph.position_of(arguments.text("NODE"));
  update_node(engine, graph, node, amend(engine.workspace, graph.nodes[node].current(), arguments));
}

Change enabling(bool enabled) {
  return [enabled](Engine& engine, Graph& graph, const Arguments& arguments) {
    enable_node(engine, graph, graph.position_of(arguments.text("NODE")), enabled);
  };
}

Json run(Engine& engine, const Arguments& arguments, int64_t nodes) {
  if (nodes > most_nodes_per_command) {
    refuse("that runs {} nodes, and one command runs at most {}; ask for fewer",
           format_count(nodes), format_count(most_nodes_per_command));
  }
  Graph& graph = engine.workspace.edit<Graphs>().all.edit(arguments.text("GRAPH"));
  const EventId before = engine.workspace.present();
  const int64_t submissions = run_nodes(engine, graph, nodes);
  return {{"events", engine.workspace.present() - before},
          {"next", graph.nodes[graph.next_step].name},
          {"launches", graph.launches},
          {"submissions", submissions},
          {"races", graph.races.size()}};
}

Json launch(Engine& engine, const Arguments& arguments) {
  const Graph& graph = named_graph(engine, arguments);
  const int64_t times = arguments.integer_in("--times", 1, most_nodes_per_command, 1);
  return run(engine, arguments, times * std::ssize(graph.nodes) - graph.next_step);
}

Json export_graph(Engine& engine, const Arguments& arguments) {
  const std::filesystem::path path = output_path(engine, arguments, "PATH");
  const std::string format = lower_case(path.extension().string());
  if (format != ".dot" && format != ".gv" && format != ".cu") {
    refuse("end '{}' in .dot for Graphviz or .cu for CUDA", path.filename().string());
  }
  const Graph& graph = named_graph(engine, arguments);
  write_text_file(
      path, FileKind::text("source text", {format}),
      format == ".cu" ? cuda_source(engine.workspace, graph) : dot_source(engine.workspace, graph));
  return {{"path", path.string()}};
}

Json new_graph(Engine& engine, const Arguments& arguments) {
  check_new_name(engine.workspace, arguments.text("GRAPH"));
  engine.workspace.edit<Graphs>().all.put({.name = arguments.text("GRAPH")});
  return describe_graph(engine.workspace, named_graph(engine, arguments));
}

Json select_node(Engine& engine, const Arguments& arguments) {
  Graph& graph = engine.workspace.edit<Graphs>().all.edit(arguments.text("GRAPH"));
  graph.selected = arguments.text("NODE", "");
  if (arguments.has("NODE")) graph.position_of(graph.selected);
  return nullptr;
}

void add_building_commands(CommandTable& table, const std::string& any_field) {
  table.add({"graph new GRAPH", "Starts an empty graph; `free GRAPH` removes it.", Effect::edits,
             new_graph});
  table.add(
      {fmt::format("graph memset GRAPH NODE --of ARRAY --value V {} [--after NODE,...]",
                   memset_flags),
       "Adds a memset node, with the flags of `memset`, that waits for the nodes in `--after`. "
       "Replies the number of `nodes` and `races`.",
       Effect::edits, changing(add_memset)});
  table.add(
      {fmt::format("graph copy GRAPH NODE --from ARRAY --to ARRAY [--width BYTES] "
                   "[--height ROWS] {} [--after NODE,...]",
                   copy_flags),
       "Adds a copy node. Rows lie at each array's own pitch; without `--width` it copies the "
       "whole array.",
       Effect::edits, changing(add_copy)});
  table.add(
      {"graph kernel GRAPH NODE --op fill|iota|add|scale --out ARRAY [--in ARRAY] [--value V] "
       "[--after NODE,...]",
       "Adds a kernel node that sets each scalar of `--out` to V, to its position plus V, or "
       "to that of `--in` plus or times V. `--in` is `--out` unless given.",
       Effect::edits, changing(add_kernel)});
  table.add({"graph edge GRAPH FROM TO [--remove]",
             "Makes node TO wait for node FROM, or no longer.", Effect::edits, changing(edge)});
  table.add({"graph edit GRAPH NODE " + any_field,
             "Changes a node in the graph itself. Like every change to nodes or edges, this drops "
             "the instance with its updates.",
             Effect::edits, changing(edit)});
  table.add({"graph remove GRAPH NODE", "Removes a node and its edges.", Effect::edits,
             changing([](Engine&, Graph& graph, const Arguments& arguments) {
               graph.remove(arguments.text("NODE"));
             })});
}

}  // namespace

void add_graph_commands(CommandTable& table) {
  const std::string any_field = fmt::format(
      "[--value V] {} {} [--op OP] [--in ARRAY] [--out ARRAY]", memset_flags, copy_flags);
  add_building_commands(table, any_field);
  table.add(
      {"graph instantiate GRAPH",
       "Makes a new instance, with no updates and every node enabled. The commands below make "
       "one if there is none.",
       Effect::writes, changing([](Engine& engine, Graph& graph, const Arguments&) {
         instantiate(engine, graph);
       })});
  table.add(
      {"graph launch GRAPH [--times N]",
       "Launches the instance, or finishes the launch that is being stepped. Each enabled node "
       "logs an event. Replies how many `events`, and the `launches` so far.",
       Effect::writes, launch});
  table.add({"graph step GRAPH [--nodes N]",
             "Runs the next node alone. Replies as `graph launch`, with the `next` node.",
             Effect::writes, [](Engine& engine, const Arguments& arguments) {
               return run(engine, arguments, arguments.integer_in("--nodes", 1, INT64_MAX, 1));
             }});
  table.add(
      {"graph update GRAPH NODE " + any_field,
       "Changes a node in the instance, and is refused where CUDA refuses it: a new height, a "
       "new size for a 2D memset, or any change to a 2D copy.",
       Effect::writes, changing(update)});
  table.add({"graph disable GRAPH NODE",
             "Makes a node of the instance do nothing. It still orders "
             "the nodes around it.",
             Effect::writes, changing(enabling(false))});
  table.add({"graph enable GRAPH NODE", "Takes back `graph disable`.", Effect::writes,
             changing(enabling(true))});
  table.add({"graph select GRAPH [NODE]",
             "Shows a node in the inspector, and outlines its bytes on the memory map; without a "
             "name, none.",
             Effect::views, select_node});
  table.add({"graph info GRAPH",
             "Replies the `nodes` in the order of stepping, and `instantiated`, `next`, `launches` "
             "and `races`.",
             Effect::reads, [](Engine& engine, const Arguments& arguments) {
               return describe_graph(engine.workspace, named_graph(engine, arguments));
             }});
  table.add(
      {"graph export GRAPH PATH",
       "Writes a `.dot` file for Graphviz, or a `.cu` file that builds and launches the graph.",
       Effect::reads, export_graph});
}

}  // namespace gridscope
