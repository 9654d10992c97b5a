#include "gpu/record/cuda/orderings.hpp"

#include <bit>

namespace gridscope::record {
namespace {

using Order = Ordering::Kind;

// Stand-ins for events. No handle of CUDA's is this small, or has one of the top bits.
constexpr uint64_t passing_event = 2;
constexpr uint64_t event_of_address(uint64_t address) { return address | uint64_t{1} << 63; }
constexpr uint64_t event_of_graph(uint32_t graph) { return graph | uint64_t{1} << 62; }

uint64_t number_of(CUevent event) { return std::bit_cast<uint64_t>(event); }

enum class Place { device, managed, pinned, pageable };

Place place_of(ProgramMemory& memory, const Side& side) {
  if (side.array != nullptr) return Place::device;
  const Block* block = memory.find(side.box.address);
  if (block == nullptr) return Place::pageable;
  if (block->made.kind == MemoryKind::managed) return Place::managed;
  return block->made.kind == MemoryKind::pinned ? Place::pinned : Place::device;
}

}  // namespace

void Orderings::send(const Ordering& ordering) {
  queries_.follow(ordering);
  channel_.send(ordering);
  buffers_.follow(ordering);
}

void Orderings::order_after_everything(const Stream& stream, const std::string& cause) {
  send({Order::context_record, whole_context(context_of(stream)), passing_event});
  send({Order::wait, stream, passing_event});
  channel_.note_limit("A stream waits for " + cause +
                      ", which cannot be followed, so it is taken to wait for all earlier work.");
}

void Orderings::before_graph(const Stream& stream, uint32_t graph) {
  if (const auto last = graph_streams_.find(graph);
      last != graph_streams_.end() && last->second != stream)
    send({Order::wait, stream, event_of_graph(graph)});
}

void Orderings::after_graph(const Stream& stream, uint32_t graph, bool records_events) {
  graph_streams_[graph] = stream;
  send({Order::record, stream, event_of_graph(graph)});
  if (records_events) queries_.tie_all();
}

bool Orderings::refuses(const ApiCall& call) {
  if (!call.is_any({"cuStreamQuery", "cuEventQuery"})) return false;
  const Clock::duration idle = Clock::now() - returned_at_;
  const Queries::Answer answer =
      call.is("cuEventQuery")
          ? queries_.ask_event(number_of(call.as<cuEventQuery_params>().hEvent), idle)
          : queries_.ask_stream(describe(call.resolved(call.as<cuStreamQuery_params>().hStream)),
                                idle);
  if (answer == Queries::Answer::late) {
    channel_.note_limit(
        "A stream or an event was first queried over 100 ms after the last work, so the program is "
        "taken to have acted on the answer.");
  }
  return answer == Queries::Answer::not_ready;
}

// A transfer on the default stream that reaches another context's memory is serialised with all
// the work of both.
std::set<CUcontext> Orderings::contexts_joined_by(const Work& work) {
  const Stream& stream = work.operation.stream;
  if (work.is_async && stream.kind != StreamKind::legacy) return {};
  std::set<CUcontext> contexts{context_of(stream)};
  for (const Side* side : {&work.from, &work.to}) {
    const Block* block = memory_.find(memory_.box_of(*side).address);
    if (block != nullptr && !block->host_can_write()) contexts.insert(block->context);
    if (side->context != nullptr) contexts.insert(side->context);
  }
  return contexts.size() > 1 ? contexts : std::set<CUcontext>();
}

void Orderings::before_transfer(const Work& work) {
  const Stream& stream = work.operation.stream;
  for (CUcontext context : contexts_joined_by(work)) {
    send({Order::context_record, whole_context(context), passing_event});
    send({Order::wait, stream, passing_event});
  }
  // From pageable memory, the call waits for the stream and then only stages the bytes.
  if (work.operation.kind == Operation::Kind::copy && !work.is_async &&
      place_of(memory_, work.from) == Place::pageable)
    send({Order::stream_done, stream});
}

void Orderings::after_transfer(const Work& work) {
  const Stream& stream = work.operation.stream;
  for (CUcontext context : contexts_joined_by(work)) {
    send({Order::record, stream, passing_event});
    send({Order::context_wait, whole_context(context), passing_event});
  }
  const Place to = place_of(memory_, work.to);
  const Place from =
      work.operation.kind == Operation::Kind::copy ? place_of(memory_, work.from) : Place::device;
  const bool involves_host = to != Place::device || from == Place::pinned || from == Place::managed;
  // The device cannot reach pageable memory, so even an asynchronous copy to it ends in the call.
  if (to == Place::pageable || (!work.is_async && involves_host))
    send({Order::stream_done, stream});
}

void Orderings::follow_launch_events(const ApiCall& call, CUlaunchAttributeID wanted) {
  if (!call.is("cuLaunchKernelEx")) return;
  const CUlaunchConfig& config = *call.as<cuLaunchKernelEx_params>().config;
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    const bool may_start_early =
        attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
        (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
         attribute.value.programmaticStreamSerializationAllowed != 0);
    if (may_start_early) {
      channel_.note_limit(
          "Kernels with programmatic dependencies are taken to call cudaGridDependencySynchronize "
          "before they use earlier results.");
    }
    if (attribute.id != wanted) continue;
    // The event comes first in both kinds of attribute.
    send({Order::record, describe(call.resolved(config.hStream)),
          number_of(attribute.value.programmaticEvent.event)});
  }
}

void Orderings::signal(CUstream stream, uint64_t address, bool waits) {
  const Stream described = describe(stream);
  if (waits && signalled_.contains(address))
    return send({Order::wait, described, event_of_address(address)});
  if (waits) return order_after_everything(described, "a value that no stream wrote");
  signalled_.insert(address);
  send({Order::record, described, event_of_address(address)});
  if (const Block* block = memory_.find(address); block != nullptr && block->host_can_write()) {
    send({Order::stream_done, described});
    channel_.note_limit(
        "A stream writes a value to the host's memory, so the host is taken to wait for that.");
  }
}

void Orderings::before_call(const ApiCall& call) {
  // This one says only that the kernel has begun.
  follow_launch_events(call, CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT);
  if (call.is("cuMemFree")) {
    const Block* block = memory_.find(call.as<cuMemFree_v2_params>().dptr);
    frees_pool_memory_ = block != nullptr && block->made.kind == MemoryKind::pooled;
  }
}

void Orderings::follow_event(const ApiCall& call) {
  if (call.starts("cuEventRecord")) {
    const auto& p = call.as<cuEventRecord_params>();
    if (is_capturing(call.resolved(p.hStream))) return;
    send({Order::record, describe(call.resolved(p.hStream)), number_of(p.hEvent)});
  } else if (call.is("cuStreamWaitEvent")) {
    const auto& p = call.as<cuStreamWaitEvent_params>();
    if (is_capturing(call.resolved(p.hStream))) return;
    const Stream stream = describe(call.resolved(p.hStream));
    if (foreign_events_.contains(p.hEvent))
      order_after_everything(stream, "another process's event");
    send({Order::wait, stream, number_of(p.hEvent)});
  } else if (call.starts("cuCtx") || call.starts("cuGreenCtx")) {
    const auto& p = call.as<cuCtxRecordEvent_params>();  // the four are laid out alike
    CUcontext context = p.hCtx;
    if (call.starts("cuGreenCtx")) check(cuCtxFromGreenCtx(&context, call.as<CUgreenCtx>()));
    const UseContext use(context);
    send({call.name().ends_with("RecordEvent") ? Order::context_record : Order::context_wait,
          describe(nullptr), number_of(p.hEvent)});
  } else if (call.is("cuIpcGetEventHandle")) {
    foreign_events_.insert(call.as<cuIpcGetEventHandle_params>().event);
  } else if (call.is("cuEventDestroy")) {
    foreign_events_.erase(call.as<cuEventQuery_params>().hEvent);
    queries_.forget(number_of(call.as<cuEventQuery_params>().hEvent));
  } else if (call.is("cuEventElapsedTime")) {
    // It has said that they are done.
    queries_.forget(number_of(call.as<cuEventElapsedTime_params>().hStart));
    queries_.forget(number_of(call.as<cuEventElapsedTime_params>().hEnd));
  } else if (call.has_parameters()) {
    foreign_events_.insert(*call.as<cuIpcOpenEventHandle_params>().phEvent);
  }
}

void Orderings::follow_host_wait(const ApiCall& call) {
  if (call.starts("cuEvent")) {
    CUevent event = call.as<cuEventQuery_params>().hEvent;
    if (foreign_events_.contains(event)) send({Order::context_done, describe(nullptr)});
    send({.kind = Order::event_done, .event = number_of(event)});
  } else if (call.starts("cuStream")) {
    send({Order::stream_done, describe(call.resolved(call.as<cuStreamQuery_params>().hStream))});
  } else if (call.is_first_version() || call.as<CUcontext>() == nullptr) {
    send({Order::context_done, describe(nullptr)});
  } else {
    const UseContext use(call.as<CUcontext>());
    send({Order::context_done, describe(nullptr)});
  }
}

// These two wait for the device, but not for memory from a pool, or for the null pointer that
// libraries free to start CUDA up.
void Orderings::follow_free(const ApiCall& call, uint32_t stack) {
  if (call.is("cuMemFreeHost") ||
      (call.is("cuMemFree") && call.as<cuMemFree_v2_params>().dptr != 0 && !frees_pool_memory_))
    send({Order::context_done, whole_context(context_of(describe(nullptr))), 0, stack});
}

void Orderings::after_call(const ApiCall& call, uint32_t stack) {
  follow_launch_events(call, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT);
  if (call.role() == Role::orders) follow_event(call);
  if (call.role() == Role::waits) follow_host_wait(call);
  if (call.role() == Role::frees) follow_free(call, stack);
  if (call.role() == Role::orders_unseen) {
    CUstream stream = call.resolved(call.as<cuWaitExternalSemaphoresAsync_params>().stream);
    if (!is_capturing(stream)) order_after_everything(describe(stream), "an external semaphore");
  }
  if (call.role() != Role::signals) return;
  const auto& one = call.as<cuStreamWaitValue32_v2_params>();  // all start alike
  CUstream stream = call.resolved(one.stream);
  if (is_capturing(stream)) return;
  if (!call.is("cuStreamBatchMemOp")) return signal(stream, one.addr, call.starts("cuStreamWait"));
  const auto& batch = call.as<cuStreamBatchMemOp_v2_params>();
  for (const CUstreamBatchMemOpParams& each : std::span(batch.paramArray, batch.count)) {
    const CUstreamBatchMemOpType type = each.operation;
    if (type == CU_STREAM_MEM_OP_WAIT_VALUE_32 || type == CU_STREAM_MEM_OP_WAIT_VALUE_64)
      signal(stream, each.waitValue.address, true);
    if (type == CU_STREAM_MEM_OP_WRITE_VALUE_32 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64)
      signal(stream, each.writeValue.address, false);
  }
}

}  // namespace gridscope::record
