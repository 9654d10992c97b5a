// Runs memsets and graphs on the device, and logs what they did.
#pragma once

#include "app/workspace/memsets/graph.hpp"

namespace gridscope {

// Logs it on this stream, after these events, and raises its findings.
EventId run_memset(Engine& engine, const MemsetAction& action, int64_t stream = 0,
                   std::vector<EventId> after = {});

// The rest take a graph of the engine's workspace, and instantiate it if it has no instance.

// Starts a new instance, which has no updates and no disabled nodes.
void instantiate(Engine& engine, Graph& graph);
void update_node(Engine& engine, Graph& graph, int node, Action action);
void enable_node(Engine& engine, Graph& graph, int node, bool enabled);

// Runs the next `count` nodes, starting over after the last. Returns how many times it launched
// the instance: history needs a pause wherever a node overwrites what it could not replay.
int64_t run_nodes(Engine& engine, Graph& graph, int64_t count);

}  // namespace gridscope
