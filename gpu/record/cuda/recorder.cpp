// The entry and the exit of a call. What the call did is taken in by recorder_calls.cpp.
#include "gpu/record/cuda/recorder.hpp"

#include <algorithm>
#include <utility>

namespace gridscope::record {
namespace {

using namespace std::chrono_literals;

// While any stream is being captured, CUDA refuses some calls unless the thread says this.
class RelaxCapture {
 public:
  RelaxCapture() { cuThreadExchangeStreamCaptureMode(&mode_); }
  RelaxCapture(const RelaxCapture&) = delete;
  RelaxCapture& operator=(const RelaxCapture&) = delete;
  ~RelaxCapture() { cuThreadExchangeStreamCaptureMode(&mode_); }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace

void Recorder::give_up(const char* why) {
  const Lock lock(mutex_);
  channel_.send(
      Trouble{std::string("the recorder stopped early, after ") + why, Trouble::Kind::unchecked});
  channel_.flush();
  channel_.close();
  turn_is_free_.notify_all();
}

void Recorder::watch_if(const std::string& name, uint64_t address, uint64_t end) {
  address += settings_.watched_offset;
  if (name == settings_.watched && address < end) watched_ = {address, end - address};
}

// Without contents it waits for the verdict on the last call, while the evidence is still there.
Wanted Recorder::wanted_next() {
  const bool is_turning = is_idle(1) && is_in_capture_ != (open_captures_ > 0);
  if (is_turning) {
    is_in_capture_ = !is_in_capture_;
    channel_.send(CaptureStretch{is_in_capture_ ? 1U : 0U});
  }
  const Wanted wanted =
      channel_.wanted(settings_.asks || is_turning || channel_.last_wanted() == Wanted::checks);
  if (wanted == Wanted::evidence && is_idle(1)) batch_.send_evidence();
  if (wanted == Wanted::evidence && is_in_capture_) channel_.wanted(true);
  return channel_.last_wanted();
}

void Recorder::keep_last_state() {
  if (batch_.is_open() || batch_.operations() == 0 || !is_recording()) return;
  if (channel_.wanted(true, true) == Wanted::evidence) batch_.send_last_state();
}

void Recorder::finish() {
  const Lock lock(mutex_);
  if (turns_ == 0) keep_last_state();
  channel_.flush();
}

// The program's allocation must not fail for memory that the recorder holds.
void Recorder::make_room(CUcontext context, uint64_t size_bytes) {
  constexpr uint64_t margin_bytes = 64 << 20;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  Collector* collector = batch_.find_collector(context);
  if (graphs_.is_anyone_capturing() || cuMemGetInfo(&free_bytes, &total_bytes) != CUDA_SUCCESS ||
      size_bytes + margin_bytes <= free_bytes) {
    return;
  }
  if (collector != nullptr) collector->release_table();
  memory_.forget_departed();
  memory_.drop_shadows(context);
  memory_.free_dropped_shadows();
}

Role Recorder::role_of(Sanitizer_CallbackId id, const char* name) {
  if (id >= roles_.size()) return record::role_of(name);
  if (roles_[id] == Role::unlisted) roles_[id] = record::role_of(name);
  return roles_[id];
}

void Recorder::check_pinned_sides(const Work& work) {
  const Box& from = work.from.box;
  if (!work.to.box.empty()) buffers_.check_within(work.to.box.address, work.to.box.end());
  if (!from.empty() && work.is_async && !work.has_read_source)
    buffers_.check_within(from.address, from.end());
}

void Recorder::prepare(const ApiCall& api, Call& call) {
  call.is_recorded = true;
  const Wanted wanted = wanted_next();
  call.wants_contents = wanted == Wanted::contents;
  call.wants_checks = wanted != Wanted::nothing;
  const bool is_graph = api.role() == Role::launches_graph;
  for (const Work& work : call.work) check_pinned_sides(work);
  if (is_graph) {
    for (const GraphPlan::Node& node : graphs_.plan_of(api.as<CUgraphExec>()).nodes) {
      if (node.parameters.copy) check_pinned_sides(work_of(*node.parameters.copy));
    }
  }
  const bool hooks =
      (is_graph || api.role() == Role::launches) && settings_.patches && call.wants_checks;
  const bool was_idle = is_idle(1);
  if (was_idle) {
    const UseContext use(call.context);
    launches_ = 0;
    if (api.role() == Role::launches || is_graph) memory_.forget_departed();
    if (!graphs_.is_anyone_capturing()) memory_.free_dropped_shadows();
    const bool is_filtered = api.role() == Role::launches && !settings_.wants(call.kernel);
    batch_.prepare(call.context, hooks, is_graph, call.wants_contents && !is_filtered);
    if (!batch_.collector(call.context)
             .watch(watched_.address, watched_.width_bytes, memory_.size_bytes())) {
      channel_.note_limit(
          "The card had room to watch only the first part of the array. --watch-offset starts "
          "further on.");
    }
  }
  // Hooks tell a graph's kernels apart by node number, which restarts at each launch. A second
  // graph launch in one batch could not be told from the first, so it runs without hooks.
  const Collector* collector = batch_.find_collector(call.context);
  if (hooks && collector != nullptr && (was_idle || !is_graph))
    call.table = collector->table_address();
  if (is_graph && graphs_.plan_of(api.as<CUgraphExec>()).has(CU_GRAPH_NODE_TYPE_HOST)) {
    buffers_.check_all();
    call.is_held = host_functions_.hold(call.work[0].stream, stacks_.of_this_thread());
  }
}

void Recorder::prepare_host_function(const ApiCall& api, Call& call) {
  CUstream stream = api.resolved(api.as<CUstream>());
  if (is_capturing(stream)) return;
  call.is_recorded = true;
  use_stream(stream, call);
  buffers_.check_all();
  host_functions_.hold(stream, stacks_.of_this_thread());
}

// What the host wrote before it waits must be told before the wait.
void Recorder::catch_up_with_host(const ApiCall& api) {
  const bool may_wait = api.role() == Role::waits || api.role() == Role::frees ||
                        (api.role() == Role::copies && !api.name().ends_with("Async"));
  if (!may_wait) return;
  buffers_.check_all();
  if (api.role() != Role::copies && is_idle(api.role() == Role::frees ? 1 : 0))
    batch_.look_at_host_memory(!settings_.asks && channel_.last_wanted() == Wanted::contents);
}

// Another thread may check them while the driver is unmapping their pages.
void Recorder::let_go_of_buffers(const ApiCall& api) {
  if (api.starts("cuCtx") || api.starts("cuDevicePrimaryCtx"))
    return buffers_.check_within(0, UINT64_MAX);
  if (!api.starts("cuMem")) return;
  if (const Block* block = memory_.find(api.as<CUdeviceptr>()))
    buffers_.check_within(block->made.address, block->end());
}

void Recorder::use_stream(CUstream stream, Call& call) {
  call.stream = stream;
  if (stream != nullptr) streams_in_calls_.insert(stream);
}

// A host function can tell another thread to destroy its stream before the call that queued it has
// been taken in, which needs the stream.
void Recorder::wait_for_calls_on(CUstream stream) {
  Lock lock(mutex_);
  turn_is_free_.wait_for(lock, settings_.patience,
                         [&] { return !streams_in_calls_.contains(stream) || !is_recording(); });
}

void Recorder::enter(Sanitizer_CallbackId id, const Sanitizer_CallbackData& data, Call& call) {
  ++host_functions_.threads_in_calls;
  const ApiCall api(data, role_of(id, data.functionName));
  const Role role = api.role();
  call.context = data.context;
  if (api.is("cuStreamDestroy")) return wait_for_calls_on(api.as<CUstream>());
  const uint64_t size_bytes = role == Role::allocates ? api.bytes_to_allocate() : 0;
  const bool takes_turn =
      starts_work(role) || role == Role::frees || size_bytes != 0 || api.is("cuMemSetAccess");
  if (!takes_turn && role != Role::waits && role != Role::calls_host &&
      role != Role::builds_graph && role != Role::shares)
    return;
  if (size_bytes != 0) follow_frameworks();
  Lock lock(mutex_);
  if (takes_turn) {
    turn_is_free_.wait_for(lock, settings_.patience,
                           [&] { return turns_ == 0 || batch_.is_open() || !is_recording(); });
    ++turns_;
    call.has_turn = true;
  }
  if (!is_recording()) return;
  const RelaxCapture relax;
  take_strays();
  if (role == Role::builds_graph) return graphs_.enter(api);
  if (role == Role::shares) return memory_.follow_export(api);
  if (role == Role::calls_host) return prepare_host_function(api, call);
  if (starts_work(role)) call.work = read_work(api);
  if (!call.work.empty()) use_stream(call.work[0].stream, call);
  if (role == Role::signals && is_capturing(api.resolved(api.as<CUstream>()))) return;
  call.is_captured = !call.work.empty() && is_capturing(call.work[0].stream);
  if (call.is_captured) return;
  if (role != Role::allocates) {
    host_functions_.release();
    const bool was_held = std::exchange(has_held_batch_, false);
    if (turns_ == (takes_turn ? 1 : 0)) batch_.try_to_close(was_held ? settings_.patience : 0ms);
  }
  if (api.is_any({"cuCtxDestroy", "cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxRelease"}) &&
      is_idle(1))
    keep_last_state();
  if (role == Role::frees) let_go_of_buffers(api);
  if (!call.work.empty()) call.context = context_of(describe(call.work[0].stream));
  if (call.context == nullptr || !is_recording()) return;
  catch_up_with_host(api);
  if (size_bytes != 0 && is_idle(1)) make_room(call.context, size_bytes);
  if (role == Role::launches && data.symbolName != nullptr) call.kernel = data.symbolName;
  if (starts_work(role)) prepare(api, call);
}

void Recorder::leave(Sanitizer_CallbackId id, const Sanitizer_CallbackData& data, Call& call) {
  const ApiCall api(data, role_of(id, data.functionName));
  if (api.role() == Role::harmless && call.notes.empty()) {
    --host_functions_.threads_in_calls;
    return;
  }
  const Lock lock(mutex_);
  const RelaxCapture relax;
  if (call.context == nullptr) call.context = data.context;
  const bool was_open = batch_.is_open();
  take_strays();
  // The program gets the result as this callback leaves it.
  auto& result = *static_cast<CUresult*>(const_cast<void*>(data.functionReturnValue));
  if (result == CUDA_SUCCESS && orderings_.refuses(api)) result = CUDA_ERROR_NOT_READY;
  take_call(api, result, call);
  host_functions_.end_call();
  if (call.has_turn) --turns_;
  streams_in_calls_.extract(call.stream);
  has_held_batch_ = has_held_batch_ || call.is_held;
  if (turns_ == 0 && !call.is_held) batch_.try_to_close(was_open ? 0ms : settings_.patience);
  buffers_.begin_watching(!batch_.is_open());
  if (call.is_recorded) orderings_.note_return();
  channel_.flush();
  turn_is_free_.notify_all();
  --host_functions_.threads_in_calls;
}

}  // namespace gridscope::record
