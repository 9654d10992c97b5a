// The callbacks that come from inside the driver. They may call nothing of CUDA's.
#include <algorithm>

#include "gpu/record/cuda/recorder.hpp"
#include "gpu/record/demangle.hpp"

namespace gridscope::record {
namespace {

template <class Data>
const Data& as(const void* data) {
  return *static_cast<const Data*>(data);
}

std::optional<Note> memory_note(Note::Kind kind, const Sanitizer_ResourceMemoryData& memory) {
  const bool is_drivers =
      (memory.flags & (SANITIZER_MEMORY_FLAG_MODULE | SANITIZER_MEMORY_FLAG_CG_RUNTIME |
                       SANITIZER_MEMORY_FLAG_CNP)) != 0;
  if ((memory.flags & SANITIZER_MEMORY_FLAG_PEER) != 0 || memory.size == 0 ||
      (is_drivers && kind == Note::Kind::freed))
    return std::nullopt;
  Note note{kind, {}, {.address = memory.address, .size_bytes = memory.size}, memory.context};
  note.is_drivers = is_drivers;
  if (memory.memoryPool != nullptr) note.made.kind = MemoryKind::pooled;
  if ((memory.flags & SANITIZER_MEMORY_FLAG_HOST_PINNED) != 0) note.made.kind = MemoryKind::pinned;
  if ((memory.flags & SANITIZER_MEMORY_FLAG_MANAGED) != 0) note.made.kind = MemoryKind::managed;
  return note;
}

}  // namespace

bool Settings::wants(const char* kernel) const {
  if (kernels.empty()) return true;
  const std::string name = demangled(kernel);
  return std::ranges::any_of(kernels,
                             [&](const auto& part) { return name.find(part) != name.npos; });
}

// Unasked, for the first launches of the user's own kernels, which are those with source lines.
bool Settings::wants_blocks(const SanitizerApi::Kernel& kernel, uint64_t blocks) const {
  if (asks || !kernels.empty() || !watched.empty()) return blocks <= 16384;
  return kernel.code != 0 && kernel.launches < 2 && blocks <= 1024;
}

std::optional<Note> Recorder::note_resource(Sanitizer_CallbackId id, const void* data) {
  switch (id) {
    case SANITIZER_CBID_RESOURCE_MODULE_LOADED:
      if (settings_.patches) sanitizer_.patch(as<Sanitizer_ResourceModuleData>(data));
      return std::nullopt;
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      sanitizer_.forget(as<Sanitizer_ResourceContextData>(data).context);
      return Note{.kind = Note::Kind::context_gone,
                  .context = as<Sanitizer_ResourceContextData>(data).context};
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC: {
      auto note = memory_note(Note::Kind::allocated, as<Sanitizer_ResourceMemoryData>(data));
      if (note) note->made.kind = MemoryKind::pinned;
      return note;
    }
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC:
    case SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC:
      return memory_note(Note::Kind::allocated, as<Sanitizer_ResourceMemoryData>(data));
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC:
      return memory_note(Note::Kind::freed, as<Sanitizer_ResourceMemoryData>(data));
    default:
      return std::nullopt;
  }
}

// A patched kernel runs its hooks whatever happens, so every launch is given its data, if only
// null.
Note Recorder::note_launch(const Sanitizer_LaunchData& launch, bool in_graph, const Call* call) {
  Note note{.kernel = launch.function};
  note.work.module = launch.module;
  Operation& kernel = note.work.operation;
  kernel.name = launch.functionName != nullptr ? launch.functionName : "kernel";
  kernel.grid = {launch.gridDim_x, launch.gridDim_y, launch.gridDim_z};
  kernel.block = {launch.blockDim_x, launch.blockDim_y, launch.blockDim_z};
  kernel.grid_id = static_cast<uint32_t>(launch.gridId);
  if (!settings_.patches) return note;
  const bool wants_hooks =
      call != nullptr && call->wants_checks && (in_graph || settings_.wants(kernel.name.c_str()));
  uint32_t number = 0;
  if (wants_hooks && call->table != 0 && call->context == launch.context) {
    if (in_graph) {
      number = launch_in_graph;
    } else if (launches_ < first_copy_number - 1) {
      number = ++launches_;
    }
  }
  const std::optional<SanitizerApi::Kernel> known =
      sanitizer_.find_kernel(launch.module, kernel.name);
  uint64_t data = number == 0 ? 0 : call->table + number;
  if (number != 0 && known && (in_graph ? sanitizer_.has_lines() : known->code != 0))
    data |= notes_sites;
  const uint64_t blocks = uint64_t{launch.gridDim_x} * launch.gridDim_y * launch.gridDim_z;
  if (number == 1 && known && settings_.wants_blocks(*known, blocks)) {
    launches_ += blocks;
    data |= notes_blocks;
  }
  if (sanitizer_.set_launch_data(launch, in_graph, data) && number != 0 && known) {
    kernel.launch = in_graph ? launch_of_node(launch.gridId) : number;
    kernel.traits = known->traits;
    kernel.unseen_traits = sanitizer_.unseen_among(known->traits);
    kernel.code = known->code;
    kernel.has_blocks = (data & notes_blocks) != 0 ? 1 : 0;
  }
  note.patch_failed = number != 0 && kernel.launch == 0;
  note.had_no_table = wants_hooks && number == 0;
  return note;
}

Note Recorder::note_node(const Sanitizer_GraphNodeLaunchData& node, const Call* call) {
  Note note{.kind = Note::Kind::other_node};
  if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL) note = note_launch(node.launchData, true, call);
  if (node.nodeType == CU_GRAPH_NODE_TYPE_MEMCPY) note = {.work = work_of(node.memcpyData)};
  if (node.nodeType == CU_GRAPH_NODE_TYPE_MEMSET) note = {.work = work_of(node.memsetData)};
  if (node.nodeType == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
    note = memory_note(Note::Kind::allocated, node.memAllocData).value_or(note);
    note.made.kind = MemoryKind::pooled;
  }
  if (node.nodeType == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    note = {Note::Kind::freed, {}, {.address = node.memFreeAddress, .size_bytes = 1}};
  }
  note.node = node.node;
  return note;
}

void Recorder::note(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data,
                    Call* call) {
  std::optional<Note> note;
  if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN) {
    note = note_launch(as<Sanitizer_LaunchData>(data), false, call);
    note->work.stream = as<Sanitizer_LaunchData>(data).stream;
  } else if (domain == SANITIZER_CB_DOMAIN_GRAPHS &&
             id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) {
    note = note_node(as<Sanitizer_GraphNodeLaunchData>(data), call);
    if (as<Sanitizer_GraphNodeLaunchData>(data).isGraphUpload != 0) return;
  } else if (!is_recording()) {
    return;
  } else if (domain == SANITIZER_CB_DOMAIN_RESOURCE) {
    note = note_resource(id, data);
  } else if (domain == SANITIZER_CB_DOMAIN_MEMCPY && (call == nullptr || call->work.empty())) {
    note = {.work = work_of(as<Sanitizer_MemcpyData>(data))};
    note->work.stream = as<Sanitizer_MemcpyData>(data).apiStream;
  } else if (domain == SANITIZER_CB_DOMAIN_BATCH_MEMOP) {
    const auto& write = as<Sanitizer_BatchMemopData>(data);
    const Box box{write.address, write.type == SANITIZER_BATCH_MEMOP_TYPE_32B ? 4U : 8U};
    note = {.work = {{.kind = Operation::Kind::copy}, {}, {box}, write.stream}};
  } else if (domain == SANITIZER_CB_DOMAIN_SYNCHRONIZE &&
             id == SANITIZER_CBID_SYNCHRONIZE_CONTEXT_SYNCHRONIZED) {
    note = {.kind = Note::Kind::context_done,
            .context = as<Sanitizer_SynchronizeData>(data).context};
  }
  if (!note || !is_recording()) return;
  if (call != nullptr) return call->notes.push_back(std::move(*note));
  const std::scoped_lock lock(strays_mutex_);
  strays_.push_back(std::move(*note));
}

}  // namespace gridscope::record
