#include "gpu/record/cuda/recorder.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <climits>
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

Frame frame_at(void* return_address) {
  Dl_info info{};
  link_map* file = nullptr;
  if (dladdr1(return_address, &info, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) == 0)
    return {};
  std::array<char, PATH_MAX> path{};
  const char* name = *file->l_name != '\0' ? file->l_name : "/proc/self/exe";
  return {realpath(name, path.data()) != nullptr ? path.data() : name,
          std::bit_cast<uint64_t>(return_address) - 1 - file->l_addr};
}

bool is_of_interest(const ApiCall& api) {
  for (const char* start : {"cuArray", "cuMipmapped", "cuTexObject", "cuSurfObject", "cuTensorMap",
                            "cuGraphInstantiate", "cuGraphExec", "cuGraphNodeSetEnabled",
                            "cuStreamBeginCapture", "cuStreamEndCapture"}) {
    if (api.starts(start)) return true;
  }
  return api.is_any({"cuModuleGetGlobal", "cuLibraryGetGlobal"}) || read_wait(api);
}

}  // namespace

void Recorder::give_up(const char* why) {
  const Lock lock(mutex_);
  channel_.send(Trouble{std::string("the recorder stopped early, after ") + why, 1});
  channel_.flush();
  channel_.close();
  turn_is_free_.notify_all();
}

uint32_t Recorder::stack() {
  std::vector<void*> addresses(32);
  addresses.resize(backtrace(addresses.data(), static_cast<int>(addresses.size())));
  const auto [entry, is_new] = stacks_.try_emplace(addresses, stacks_.size() + 1);
  if (is_new) {
    Stack stack;
    for (void* address : addresses) stack.frames.push_back(frame_at(address));
    channel_.send(std::move(stack));
  }
  return entry->second;
}

void Recorder::watch_if(const std::string& name, uint64_t address, uint64_t end) {
  address += settings_.watched_offset;
  if (name == settings_.watched && address < end) {
    watched_ = {address, std::min(end - address, most_watched_bytes)};
  }
}

void Recorder::show(Shown shown) {
  const Lock lock(mutex_);
  if (Block* block = memory_.find(shown.address)) {
    block->is_named = true;
    watch_if(shown.name, shown.address, block->end());
  }
  channel_.send(std::move(shown));
  channel_.flush();
}

// The program's allocation must not fail for memory that the recorder holds.
void Recorder::make_room(CUcontext context, uint64_t size_bytes) {
  constexpr uint64_t margin_bytes = 64 << 20;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  Collector* collector = batch_.find_collector(context);
  if (captures_ > 0 || cuMemGetInfo(&free_bytes, &total_bytes) != CUDA_SUCCESS ||
      size_bytes + margin_bytes <= free_bytes) {
    return;
  }
  if (collector != nullptr) collector->release_table();
  memory_.drop_shadows(context);
  memory_.free_dropped_shadows();
}

void Recorder::prepare(const ApiCall& api, Call& call) {
  call.work = read_work(api);
  if (call.work && is_capturing(call.work->stream)) return;
  call.is_recorded = true;
  call.wants_contents = channel_.wants_contents(settings_.asks);
  const bool is_graph = api.is("cuGraphLaunch");
  const bool launches = is_graph || api.starts("cuLaunch");
  const bool hooks = launches && settings_.patches && call.wants_contents;
  const bool was_idle = is_idle(1);
  if (was_idle) {
    launches_ = 0;
    if (captures_ == 0) memory_.free_dropped_shadows();
    const bool is_filtered = launches && !is_graph && !settings_.wants(call.kernel);
    batch_.prepare(call.context, hooks, is_graph, call.wants_contents && !is_filtered);
    batch_.collector(call.context).watch(watched_.address, watched_.width_bytes);
  }
  // Two launches of graphs in one batch would number their nodes alike.
  const Collector* collector = batch_.find_collector(call.context);
  if (hooks && collector != nullptr && (was_idle || !is_graph)) {
    call.table = collector->table_address();
  }
}

void Recorder::enter(const Sanitizer_CallbackData& data, Call& call) {
  const ApiCall api(data);
  call.context = data.context;
  const uint64_t size_bytes = api.bytes_to_allocate();
  if (!api.starts_work() && !api.frees_memory() && size_bytes == 0) return;
  Lock lock(mutex_);
  turn_is_free_.wait_for(lock, settings_.patience,
                         [&] { return turns_ == 0 || batch_.is_open() || !is_recording(); });
  ++turns_;
  call.has_turn = true;
  const RelaxCapture relax;
  take_strays();
  if (turns_ == 1) batch_.try_to_close(0ms);
  if (call.context == nullptr || !is_recording()) return;
  if (size_bytes != 0 && is_idle(1)) make_room(call.context, size_bytes);
  if (!api.starts_work()) return;
  if (api.starts("cuLaunch") && data.symbolName != nullptr) call.kernel = data.symbolName;
  prepare(api, call);
}

void Recorder::take_strays() {
  std::unique_lock lock(strays_mutex_);
  std::vector<Note> notes = std::exchange(strays_, {});
  lock.unlock();
  for (Note& note : notes) take(note, nullptr, {});
}

void Recorder::take_allocation(Note& note, const ApiCall& api, const Call& call) {
  const bool is_node = note.node != nullptr;
  if (!is_node && !api.starts("cuMem") && !api.starts("cuIpc") && !api.starts("cuGraphics") &&
      !api.starts("cuExternal")) {
    return;  // the driver's own
  }
  if (const Block* same = memory_.find(note.made.address);
      !is_node && same != nullptr && same->made.address == note.made.address &&
      same->made.size_bytes == note.made.size_bytes) {
    return;  // the same memory, for another context
  }
  if (api.is("cuMemAllocPitch")) {
    note.made.pitch_bytes = *api.as<cuMemAllocPitch_v2_params>().pPitch;
    note.made.row_bytes = api.as<cuMemAllocPitch_v2_params>().WidthInBytes;
  }
  note.made.stack = stack();
  Block& block = memory_.add(note.made, note.context != nullptr ? note.context : call.context);
  if (is_dormant(block.made.kind)) return;
  watch_if("alloc" + std::to_string(memory_.numbered()), block.made.address, block.end());
  if (api.starts("cuMemAlloc") && block.made.kind == MemoryKind::device && is_idle(1)) {
    memory_.give_shadow(block);
  }
}

void Recorder::take_work(Work work, const Call& call) {
  CUstream stream = call.work ? call.work->stream : work.stream;
  Operation& operation = work.operation;
  const Stream described = operation.stream = describe(stream, call.context);
  operation.stack = stack();
  operation.from = memory_.box_of(work.from);
  operation.to = memory_.box_of(work.to);
  const auto is_on_device = [&](const Box& box) {
    const Block* block = memory_.find(box.address);
    return block != nullptr && block->made.kind != MemoryKind::pinned;
  };
  const bool is_pageable = memory_.find(operation.to.address) == nullptr;
  const bool blocks_host =
      operation.kind == Operation::Kind::copy && operation.place.graph == 0 &&
      operation.refusal.empty() &&
      (is_pageable ||
       (work.blocks_host && !(is_on_device(operation.from) && is_on_device(operation.to))));
  const bool wanted = call.wants_contents && (operation.kind != Operation::Kind::kernel ||
                                              settings_.wants(operation.name.c_str()));
  batch_.add(std::move(operation), call.context, wanted);
  if (blocks_host) channel_.send(Ordering{Ordering::Kind::stream_done, described});
}

void Recorder::take(Note& note, const ApiCall* api, const Call& call) {
  const Stream whole_context{
      .context = std::bit_cast<uint64_t>(note.context != nullptr ? note.context : call.context)};
  switch (note.kind) {
    case Note::Kind::allocated:
      if (api != nullptr) take_allocation(note, *api, call);
      return;
    case Note::Kind::freed:
      return memory_.remove(note.made.address, note.made.size_bytes);
    case Note::Kind::context_gone:
      return batch_.forget(note.context);
    case Note::Kind::context_done:
      return channel_.send(Ordering{Ordering::Kind::context_done, whole_context});
    case Note::Kind::other_node:
      if (note.node_type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
        channel_.send(Trouble{"a graph has conditional nodes, and which of them ran is unknown"});
      }
      return;
    case Note::Kind::work:
      break;
  }
  if (!call.is_recorded) {
    if (api != nullptr) return;  // the driver's own
    return channel_.send(
        Trouble{"the program started work through a call that this Sanitizer API "
                "does not know; use that of the program's CUDA version",
                1});
  }
  if (note.patch_failed) {
    channel_.send(
        Trouble{"the Sanitizer API could not patch a kernel; use that of the program's "
                "CUDA version or a later one, or accept this with --no-patch",
                1});
  }
  Operation& operation = note.work.operation;
  if (operation.name.empty()) operation.name = api->name();
  if (note.kernel != nullptr && note.node == nullptr && call.work) {
    operation.arguments = read_arguments(note.kernel, call.work->parameters, call.work->extra);
  }
  take_work(std::move(note.work), call);
}

void Recorder::take_call(const ApiCall& api, CUresult result, Call& call) {
  if (api.is("cuStreamEndCapture") && captures_ > 0) --captures_;
  const bool succeeded = result == CUDA_SUCCESS;
  const Ordering all_done{Ordering::Kind::context_done, describe(nullptr, call.context)};
  const bool is_graph = call.is_recorded && succeeded && api.is("cuGraphLaunch");
  const auto handle = is_graph ? api.as<cuGraphLaunch_params>().hGraph : nullptr;
  if (is_graph) graphs_.complete(handle, call.notes);
  const bool meets_others = is_graph && graphs_.meets_other_streams(handle);
  if (meets_others) channel_.send(all_done);

  const std::size_t before = batch_.operations();
  CUstream stream = call.work ? call.work->stream : nullptr;
  for (Note& note : call.notes) {
    if (note.kind == Note::Kind::work && !call.work) stream = note.work.stream;
    if (succeeded || note.kind != Note::Kind::work) take(note, &api, call);
  }
  if (call.is_recorded && call.work && call.work->operation.kind != Operation::Kind::kernel &&
      (succeeded || result == CUDA_ERROR_INVALID_VALUE)) {
    if (!succeeded) call.work->operation.refusal = DriverError::name_of(result);
    take_work(*call.work, call);
  }
  if (meets_others) channel_.send(all_done);
  if (batch_.operations() != before) batch_.follow(stream, call.context);
  if (!succeeded) return;

  if (api.starts("cuStreamBeginCapture")) ++captures_;
  if (api.is("cuMemSetAccess")) memory_.distrust_shadows();
  const bool makes_array =
      api.is_any({"cuArrayCreate", "cuArray3DCreate", "cuMipmappedArrayCreate"});
  memory_.follow_objects(api, call.context, makes_array ? stack() : 0);
  memory_.follow_modules(api, call.context);
  graphs_.follow(api);
  if (const auto wait = read_wait(api);
      wait && (wait->stream == nullptr || !is_capturing(wait->stream))) {
    channel_.send(Ordering{wait->kind, describe(wait->stream, call.context),
                           std::bit_cast<uint64_t>(wait->event)});
  }
}

void Recorder::leave(const Sanitizer_CallbackData& data, Call& call) {
  const ApiCall api(data);
  if (!call.has_turn && call.notes.empty() && !is_of_interest(api)) return;
  const Lock lock(mutex_);
  const RelaxCapture relax;
  if (call.context == nullptr) call.context = data.context;
  const bool was_open = batch_.is_open();
  take_strays();
  take_call(api, *static_cast<const CUresult*>(data.functionReturnValue), call);
  if (call.has_turn) --turns_;
  if (turns_ == 0) batch_.try_to_close(was_open ? 0ms : settings_.patience);
  channel_.flush();
  turn_is_free_.notify_all();
}

}  // namespace gridscope::record
