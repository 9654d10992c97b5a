// Takes in what a call did, at its exit.
#include <algorithm>
#include <utility>

#include "gpu/record/cuda/recorder.hpp"
#include "gpu/record/host/nvtx.hpp"

namespace gridscope::record {
namespace {

// A graphics resource comes and goes as it is mapped, whenever the driver allocates for it.
bool is_programs(const Note& allocation, const ApiCall& api) {
  return !allocation.is_drivers && (allocation.node != nullptr || api.role() == Role::allocates ||
                                    (api.role() == Role::imports && !api.starts("cuGraphics")));
}

}  // namespace

void Recorder::take_strays() {
  std::unique_lock lock(strays_mutex_);
  std::vector<Note> notes = std::exchange(strays_, {});
  lock.unlock();
  for (Note& note : notes) take(note, nullptr, {});
}

void Recorder::take_allocation(Note& note, const ApiCall& api, const Call& call) {
  const bool is_node = note.node != nullptr;
  if (const Block* same = memory_.find(note.made.address);
      !is_node && same != nullptr && same->made.address == note.made.address &&
      same->made.size_bytes == note.made.size_bytes) {
    return;  // the same memory, for another context
  }
  if (api.is("cuMemAllocPitch")) {
    note.made.pitch_bytes = *api.as<cuMemAllocPitch_v2_params>().pPitch;
    note.made.row_bytes = api.as<cuMemAllocPitch_v2_params>().WidthInBytes;
  }
  if (api.is("cuMemAllocAsync"))
    note.made.stream = describe(api.resolved(api.as<cuMemAllocAsync_params>().hStream));
  if (api.is("cuMemAllocFromPoolAsync"))
    note.made.stream = describe(api.resolved(api.as<cuMemAllocFromPoolAsync_params>().hStream));
  note.made.is_mapping = api.is("cuMemSetAccess") ? 1 : 0;
  note.made.stack = stacks_.of_this_thread();
  if (note.context == nullptr)
    note.context = note.made.stream ? context_of(*note.made.stream) : call.context;
  Block& block = memory_.add(note.made, note.context);
  memory_.follow_arrival(api, block);
  if (is_dormant(block.made.kind)) return;
  watch_if("alloc" + std::to_string(memory_.numbered()), block.made.address, block.end());
  if (api.starts("cuMemAlloc") && block.made.kind == MemoryKind::device && is_idle(1))
    memory_.give_shadow(block);
}

void Recorder::watch_pinned_side(Work& work) {
  Operation& operation = work.operation;
  const auto watch = [&](const Box& box) {
    const Block* block = memory_.find(box.address);
    if (block == nullptr || block->made.kind != MemoryKind::pinned || box.end() > block->end())
      return false;
    operation.serial = buffers_.watch(box, operation.stream, block->is_registered);
    return true;
  };
  if (!work.has_read_source && watch(operation.from)) return;
  if (operation.from.empty() || !watch(operation.to)) return;
  operation.watches_target = 1;
  channel_.note_limit(
      "Copies to pinned memory are asynchronous. The host's reads cannot be seen, so one that "
      "comes before its wait is not found.");
}

void Recorder::take_work(Work work, const Call& call) {
  Operation& operation = work.operation;
  operation.stream = describe(call.work.empty() ? work.stream : call.work[0].stream);
  if (operation.stack == 0) operation.stack = stacks_.of_this_thread();
  operation.ranges = open_nvtx_ranges();
  for (Code& code : sanitizer_.take_codes()) channel_.send(std::move(code));
  operation.from = memory_.box_of(work.from);
  operation.to = memory_.box_of(work.to);
  operation.escapes = graphs_.capture_of_this_thread();
  const bool is_kernel = operation.kind == Operation::Kind::kernel;
  const bool is_transfer = !is_kernel && operation.refusal.empty() && !operation.to.empty();
  if (is_transfer && work.is_async && !call.is_held) watch_pinned_side(work);
  // A value that a stream writes has no source, and orders as Orderings::after_call says.
  const bool may_order = is_transfer && operation.place.graph == 0 && !call.work.empty();
  if (may_order) orderings_.before_transfer(work);
  batch_.add(operation, work.module,
             call.wants_contents && (!is_kernel || settings_.wants(operation.name.c_str())));
  if (may_order) orderings_.after_transfer(work);
}

// The library reports some of the work of calls that it does not know.
void Recorder::take_unknown_work(const Note& note) {
  if (note.work.operation.kind == Operation::Kind::kernel) {
    return channel_.send(Trouble{
        "the program launched a kernel through a call that this Sanitizer library does not know; "
        "use that of the program's CUDA version",
        Trouble::Kind::unchecked});
  }
  if (Block* block = memory_.find(note.work.to.box.address)) block->has_arrived = true;
}

void Recorder::take(Note& note, const ApiCall* api, const Call& call) {
  switch (note.kind) {
    case Note::Kind::allocated:
      if (api != nullptr && is_programs(note, *api)) return take_allocation(note, *api, call);
      return channel_.send(DriversMemory{note.made.address, note.made.size_bytes});
    case Note::Kind::freed: {
      Freed how;
      if (api != nullptr && api->is("cuMemFreeAsync"))
        how = {0, describe(api->resolved(api->as<cuMemFreeAsync_params>().hStream)),
               stacks_.of_this_thread()};
      if (const Block* block = memory_.find(note.made.address);
          api != nullptr && api->is("cuMemFree") && block != nullptr &&
          block->made.kind == MemoryKind::pooled)
        how = {0, Freed::at_once, stacks_.of_this_thread()};
      buffers_.forget_within(note.made.address, note.made.address + note.made.size_bytes);
      return memory_.remove(note.made.address, note.made.size_bytes, how);
    }
    case Note::Kind::context_gone:
      orderings_.send({Ordering::Kind::context_done, whole_context(note.context)});
      return batch_.forget(note.context);
    case Note::Kind::context_done:
      // Inside another call it is the driver's own affair, and promises nothing.
      if (api == nullptr)
        orderings_.send({Ordering::Kind::context_done, whole_context(note.context)});
      return;
    case Note::Kind::other_node:
      return;
    case Note::Kind::work:
      break;
  }
  if (api == nullptr || is_unseen(api->role())) return take_unknown_work(note);
  if (!call.is_recorded) return;  // the driver's own
  if (note.patch_failed) {
    channel_.send(Trouble{
        "the Sanitizer API could not patch a kernel; use that of the program's CUDA version or a "
        "later one, or accept this with --no-patch",
        Trouble::Kind::unchecked});
  }
  if (note.had_no_table) {
    channel_.send(Trouble{
        "a kernel ran without hooks, because the card had no memory to spare, earlier work had not "
        "finished, or it is a graph's node on another card",
        Trouble::Kind::unchecked});
  }
  Operation& operation = note.work.operation;
  if (operation.name.empty()) operation.name = api->name();
  if (note.kernel != nullptr && note.node == nullptr && !call.work.empty())
    operation.arguments = read_arguments(note.kernel, call.work[0].parameters, call.work[0].extra);
  take_work(std::move(note.work), call);
}

void Recorder::take_operations(const ApiCall& api, CUresult result, Call& call) {
  const std::size_t before = batch_.operations();
  CUstream stream = call.work.empty() ? nullptr : call.work[0].stream;
  for (Note& note : call.notes) {
    if (note.kind == Note::Kind::work && call.work.empty()) stream = note.work.stream;
    if (note.kind == Note::Kind::work && api.role() == Role::signals) {
      stream = note.work.stream = api.resolved(api.as<CUstream>());
      note.work.operation.continues_call = batch_.operations() != before ? 1 : 0;
    }
    if (result == CUDA_SUCCESS || note.kind != Note::Kind::work) take(note, &api, call);
  }
  for (Work& work : call.work) {
    if (!call.is_recorded || work.operation.kind == Operation::Kind::kernel) break;
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_INVALID_VALUE) break;
    if (result != CUDA_SUCCESS) work.operation.refusal = DriverError::name_of(result);
    take_work(work, call);
  }
  if (batch_.operations() != before) batch_.follow(stream);
}

void Recorder::add_host_function(NodeRecord place) {
  place.event = host_functions_.add_function();
  const Ordering function{Ordering::Kind::host_function, place.stream, place.event};
  channel_.send(std::move(place));
  orderings_.send(function);
}

void Recorder::take_graph(const ApiCall& api, Call& call) {
  const Stream stream = describe(call.work[0].stream);
  const GraphPlan& plan = graphs_.plan_of(api.as<CUgraphExec>());
  Graphs::Meetings meetings = graphs_.complete(api.as<CUgraphExec>(), call.notes);
  if (plan.has(CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT) || plan.has(CU_GRAPH_NODE_TYPE_BATCH_MEM_OP))
    orderings_.order_after_everything(stream, "a value or a semaphore inside a graph");
  if (plan.has(CU_GRAPH_NODE_TYPE_MEM_FREE) || plan.has(CU_GRAPH_NODE_TYPE_MEM_ALLOC))
    channel_.note_limit(
        "The order of a graph's allocations and frees with its other nodes was not checked.");
  if (meetings.has_lost_edges) {
    channel_.note_limit(
        "A graph's edges could not be read, so races among its nodes were not looked for.");
    for (const uint64_t event : meetings.waits)
      orderings_.send({Ordering::Kind::wait, stream, event});
  }
  orderings_.before_graph(stream, meetings.graph);
  take_operations(api, CUDA_SUCCESS, call);
  for (NodeRecord& record : meetings.records) {
    record.stream = stream;
    channel_.send(std::move(record));
  }
  for (NodeRecord& function : meetings.host_functions) {
    function.stream = stream;
    add_host_function(std::move(function));
  }
  for (const uint64_t event : meetings.waits)
    orderings_.send({Ordering::Kind::wait, stream, event});
  orderings_.after_graph(stream, meetings.graph, !meetings.records.empty());
}

// A launch of the graph shows neither who made a node, nor which tensors it was given.
void Recorder::take_captured(const Call& call) {
  graphs_.note_captured(call.work[0].stream, stacks_.of_this_thread());
  channel_.send(Captured{});
}

void Recorder::take_unseen_call(const ApiCall& api, const Call& call) {
  memory_.for_each(call.context, [](Block& block) { block.has_arrived = block.is_active(); });
  buffers_.forget_within(0, UINT64_MAX);
  channel_.send(
      Trouble{"the program calls " + std::string(api.name()) +
              ", which the recorder does not follow, so any memory may have been written there"});
}

void Recorder::take_call(const ApiCall& api, CUresult result, Call& call) {
  const Role role = api.role();
  const bool succeeded = result == CUDA_SUCCESS;
  if (role == Role::builds_graph) graphs_.follow(api, succeeded);
  const bool orders = succeeded && (call.is_recorded || !starts_work(role));
  if (orders) orderings_.before_call(api);
  if (role == Role::launches_graph && orders) {
    take_graph(api, call);
  } else {
    take_operations(api, result, call);
  }
  if (!succeeded) return;
  if (call.is_captured) take_captured(call);
  if (role == Role::calls_host && call.is_recorded)
    add_host_function({.stream = describe(api.resolved(api.as<CUstream>()))});
  if (is_unseen(role)) take_unseen_call(api, call);
  if (api.is("cuMemSetAccess")) memory_.distrust_shadows();
  const bool needs_stack = role == Role::imports || role == Role::frees ||
                           api.name().ends_with("ArrayCreate") || api.is("cuArray3DCreate");
  const uint32_t stack = needs_stack ? stacks_.of_this_thread() : 0;
  if (role >= Role::allocates && role <= Role::describes) {
    memory_.follow_objects(api, call.context, stack);
    memory_.follow_modules(api, call.context);
    memory_.follow_sharing(api, call.context, stack);
  }
  if (orders) orderings_.after_call(api, stack);
}

}  // namespace gridscope::record
