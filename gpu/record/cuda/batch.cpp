#include "gpu/record/cuda/batch.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <thread>
#include <utility>

namespace gridscope::record {
namespace {

using namespace std::chrono_literals;

std::set<uint64_t> words_in_arguments(const Operation& kernel) {
  std::set<uint64_t> words;
  for (const std::string& argument : kernel.arguments) {
    for (std::size_t at = 0; at + 8 <= argument.size(); at += 8) {
      uint64_t word = 0;
      std::memcpy(&word, &argument[at], sizeof word);
      words.insert(word);
    }
  }
  return words;
}

}  // namespace

Collector* Batch::find_collector(CUcontext context) {
  const auto found = collectors_.find(context);
  return found == collectors_.end() ? nullptr : found->second.get();
}

Collector& Batch::collector(CUcontext context) {
  if (!collectors_.contains(context))
    collectors_.emplace(context, std::make_unique<Collector>(library_.level()));
  return *collectors_.at(context);
}

void Batch::forget(CUcontext context) {
  if (contexts_.contains(context)) close({.collected = 0});
  collectors_.erase(context);
  spare_events_.erase(context);
  using_host_memory_.erase(context);
  buffers_.forget_within(0, UINT64_MAX);
  memory_.forget(context);
}

void Batch::bring_in_other_writes(CUcontext context, bool wants_contents) {
  bool has_host_memory = false;
  bool has_other_memory = false;
  std::vector<AddressRange> open_to_others;
  memory_.for_each(context, [&](Block& block) {
    has_host_memory =
        has_host_memory || (block.is_active() ? block.host_can_write() : block.is_named);
    has_other_memory = has_other_memory || block.is_shared || block.has_arrived;
    if (block.host_can_write() || block.is_shared || block.has_arrived)
      open_to_others.emplace_back(block.made.address, block.end());
  });
  using_host_memory_.erase(context);
  if (!has_host_memory && !has_other_memory) return;
  Collector& own = collector(context);
  channel_.send(Operation{.kind = has_host_memory ? Operation::Kind::host_write
                                                  : Operation::Kind::outside_write});
  own.scan(open_to_others, [&](Tiles tiles) { take_tiles(std::move(tiles), context); });
  memory_.for_each(context, [&](Block& block) {
    if (std::exchange(block.has_arrived, false) || block.made.kind == MemoryKind::managed ||
        (block.is_named && !block.is_active())) {
      memory_.expose(block);
    }
  });
  memory_.update_shadows(own, context);
  if (wants_contents) memory_.send_unsent(own, context);
  channel_.send(Settled{});
}

void Batch::look_at_host_memory(bool wants_contents) {
  for (CUcontext context : std::exchange(using_host_memory_, {})) {
    const UseContext use(context);
    memory_.update_shadows(collector(context), context);
    bring_in_other_writes(context, wants_contents && !memory_.has_unsent());
  }
}

void Batch::prepare(CUcontext context, bool hooks, bool is_graph, bool wants_contents) {
  Collector& own = collector(context);
  memory_.update_shadows(own, context);
  memory_.read_new_surfaces(own, context);
  if (wants_contents) catch_up(context);
  bring_in_other_writes(context, wants_contents);
  // Work in this context can reach what the others share.
  std::set<CUcontext> others;
  memory_.for_each_in(0, UINT64_MAX, [&](const Block& block) {
    if (block.context != context && block.context != nullptr &&
        (block.is_shared || block.has_arrived))
      others.insert(block.context);
  });
  for (CUcontext other : others) {
    const UseContext use(other);
    memory_.update_shadows(collector(other), other);
    bring_in_other_writes(other, wants_contents);
  }
  if (!hooks) return;
  uint64_t tiles = 0;
  uint64_t dormant_tiles = 0;  // of pinned memory, which this kernel may be the first to store to
  memory_.for_each(context, [&](Block& block) {
    if (block.is_active() || block.host_can_write())
      (block.is_active() ? tiles : dormant_tiles) += block.made.size_bytes / tile_bytes + 1;
  });
  // Each node of a graph takes slots and sheets of its own.
  own.reserve_tiles(tiles + (is_graph ? 1 << 18 : 0));
  own.reserve_sheets(tiles + dormant_tiles + (is_graph ? 1 << 14 : 0), library_.has_lines());
}

void Batch::catch_up(CUcontext context) {
  if (!memory_.has_unsent()) return;
  channel_.send(Operation{.kind = Operation::Kind::catch_up});
  memory_.send_unsent(collector(context), context);
  channel_.send(Settled{});
}

void Batch::send_evidence() {
  channel_.send(Operation{.kind = Operation::Kind::evidence});
  for (const auto& [context, own] : collectors_) {
    const UseContext use(context);
    memory_.send_touched(*own, context, touched_);
  }
  channel_.send(Settled{});
}

void Batch::send_last_state() {
  channel_.send(Operation{.kind = Operation::Kind::evidence});
  for (const auto& [context, own] : collectors_) {
    const UseContext use(context);
    memory_.send_last_state(*own, context);
  }
  channel_.send(Settled{});
  channel_.flush();
}

void Batch::add(Operation operation, CUmodule module, bool wants_contents) {
  if (!is_open()) touched_.clear();
  contexts_.insert(context_of(operation.stream));
  orderings_.note_work(operation.stream);
  ++operations_;
  has_sent_all_ = has_sent_all_ && wants_contents && contexts_.size() == 1;
  wants_contents_ = wants_contents_ || wants_contents;
  if (operation.kind == Operation::Kind::kernel) {
    has_kernels_ = true;
    const std::set<uint64_t> words = words_in_arguments(operation);
    for (const uint64_t word : words) {
      if (memory_.find(word) != nullptr) cuts_.insert(word / 32 * 32);
    }
    if (operation.launch == 0) {
      has_unhooked_kernels_ = true;
      for (const uint64_t word : words) {
        if (Block* block = memory_.find(word)) memory_.expose(*block);  // it may be dormant
      }
    } else {
      Launch& launch = launches_[operation.launch] = {operation.stream, operation.traits};
      launch.name_hash = std::hash<std::string>{}(operation.name) + operation.code;
      launch.name = operation.name;
      launch.module = module;
      launch.is_node = operation.place.graph != 0;
      if ((operation.traits & trait::tensor_stores) != 0) {
        has_tensor_stores_ = true;
        launch.suspect_addresses = words;
      }
    }
  } else if (operation.refusal.empty()) {
    for (const Box& box : {operation.from, operation.to}) {
      Block* block = memory_.find(box.address);
      if (block != nullptr && block->made.kind == MemoryKind::module) memory_.expose(*block);
      if (!box.empty()) touched_.emplace_back(box.address, box.end());
    }
    const uint32_t size = operation.element_bytes;
    const bool is_plain_fill = operation.is_conditional == 0 &&
                               (size == 4 || (size != 0 && operation.value >> 8 * size == 0));
    if (!operation.to.empty()) {
      const Box& to = operation.to;
      const Block* target = memory_.find(to.address);
      if (operation.kind == Operation::Kind::copy && target != nullptr &&
          target->shadow_is_current && to.slices == 1 &&
          (to.rows == 1 || to.pitch_bytes >= to.width_bytes) &&
          first_copy_number + written_.size() < launch_in_graph)
        operation.copy_number = first_copy_number + written_.size();
      written_.emplace_back(to, operation.copy_number);
      if (operation.watches_target == 0) buffers_.forget_within(to.address, to.end());
      if (!is_plain_fill) memory_.mark_written(operation.to.address, operation.to.end());
    }
  }
  channel_.send(std::move(operation));
}

void Batch::follow(CUstream stream) {
  const Stream described = describe(stream);
  CUevent& fence = fences_[described];
  if (fence == nullptr) {
    const UseContext use(context_of(described));
    const auto spare = spare_events_.extract(context_of(described));
    if (spare) fence = spare.mapped();
    if (!spare) cuEventCreate(&fence, CU_EVENT_DISABLE_TIMING);
  }
  const CUresult result = cuEventRecord(fence, stream);
  // The errors that leave a context unusable are numbered from this one on.
  if (result < CUDA_ERROR_ILLEGAL_ADDRESS) return check(result);
  close({.collected = 0, .fault = DriverError::name_of(result)});
}

CUresult Batch::wait(std::chrono::milliseconds patience) {
  const auto start = std::chrono::steady_clock::now();
  for (CUevent fence : fences_ | std::views::values) {
    CUresult result = CUDA_SUCCESS;
    while ((result = cuEventQuery(fence)) == CUDA_ERROR_NOT_READY) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited >= patience) return result;
      if (waited > 2ms) std::this_thread::sleep_for(100us);
    }
    if (result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}

void Batch::try_to_close(std::chrono::milliseconds patience) {
  if (!is_open()) return;
  channel_.flush();
  const CUresult result = wait(patience);
  if (result == CUDA_ERROR_NOT_READY) return;
  if (result != CUDA_SUCCESS) return close({.collected = 0, .fault = DriverError::name_of(result)});
  Settled settled;
  for (CUcontext context : contexts_) read_out(context, settled);
  if (has_strange_launches_) {
    channel_.send(Trouble{"the device launched kernels of its own, whose accesses are unknown"});
  }
  close(settled);
}

void Batch::close(Settled settled) {
  for (const Launch& launch : std::exchange(launches_, {}) | std::views::values) {
    if (!launch.signals_host) continue;
    orderings_.send({Ordering::Kind::stream_done, launch.stream});
    channel_.note_limit(
        "A kernel with a fence or a volatile access writes to the host's memory, so the host is "
        "taken to wait for that.");
  }
  for (const auto& [stream, fence] : std::exchange(fences_, {})) {
    if (fence != nullptr) spare_events_.emplace(context_of(stream), fence);
  }
  contexts_.clear();
  written_.clear();
  cuts_.clear();
  has_tensor_stores_ = false;
  has_kernels_ = has_unhooked_kernels_ = has_strange_launches_ = wants_contents_ = false;
  const bool has_failed = !settled.fault.empty();
  channel_.send(std::move(settled));
  channel_.flush();
  if (has_failed) channel_.close();  // every later call fails too
}

}  // namespace gridscope::record
