#include "gpu/record/cuda/batch.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <thread>
#include <utility>

#include "gpu/record/join_tiles.hpp"

namespace gridscope::record {
namespace {

using namespace std::chrono_literals;

// The aligned words of those arguments that have at least this size.
std::set<uint64_t> words_in_arguments(const Operation& kernel, std::size_t least_bytes) {
  std::set<uint64_t> words;
  for (const std::string& argument : kernel.arguments) {
    if (argument.size() < least_bytes) continue;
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
  if (!collectors_.contains(context)) {
    collectors_.emplace(context, std::make_unique<Collector>());
    // Pinned memory only makes the copies faster, and another context may have pinned it already.
    cuMemHostRegister(channel_.ring(), sizeof(Ring::slots), CU_MEMHOSTREGISTER_PORTABLE);
  }
  return *collectors_.at(context);
}

void Batch::forget(CUcontext context) {
  if (contexts_.contains(context)) close({.collected = 0});
  collectors_.erase(context);
  spare_events_.erase(context);
  memory_.forget(context);
}

void Batch::bring_in_host_writes(Collector& own, CUcontext context, bool wants_contents) {
  bool is_needed = false;
  memory_.for_each(context, [&](Block& block) {
    is_needed = is_needed || (block.host_can_write() && block.is_active()) ||
                (block.is_named && !block.is_active());
  });
  if (!is_needed) return;
  channel_.send(Operation{.kind = Operation::Kind::host_write});
  own.scan([&](Tiles tiles) { take_tiles(std::move(tiles), context); });
  memory_.for_each(context, [&](Block& block) {
    if (block.made.kind == MemoryKind::managed || (block.is_named && !block.is_active())) {
      memory_.expose(block);
    }
  });
  memory_.update_shadows(own, context);
  if (wants_contents) memory_.send_unsent(own, context);
  channel_.send(Settled{});
}

void Batch::prepare(CUcontext context, bool hooks, bool is_graph, bool wants_contents) {
  Collector& own = collector(context);
  memory_.update_shadows(own, context);
  memory_.read_new_surfaces(own, context);
  if (wants_contents) catch_up(context);
  bring_in_host_writes(own, context, wants_contents);
  if (!hooks) return;
  // Each node of a graph takes slots of its own.
  uint64_t tiles = is_graph ? 1 << 18 : 0;
  memory_.for_each(context, [&](Block& block) {
    if (block.is_active()) tiles += block.made.size_bytes / tile_bytes + 1;
  });
  own.reserve_tiles(tiles);
}

void Batch::catch_up(CUcontext context) {
  if (!memory_.has_unsent()) return;
  channel_.send(Operation{.kind = Operation::Kind::catch_up});
  memory_.send_unsent(collector(context), context);
  channel_.send(Settled{});
}

void Batch::add(Operation operation, CUcontext context, bool wants_contents) {
  contexts_.insert(context);
  ++operations_;
  wants_contents_ = wants_contents_ || wants_contents;
  if (operation.kind == Operation::Kind::kernel) {
    has_kernels_ = true;
    has_unhooked_kernels_ = has_unhooked_kernels_ || operation.launch == 0;
    if (operation.launch != 0) {
      // A tensor map holds the address of its tensor.
      launches_[operation.launch] = {operation.stream,
                                     words_in_arguments(operation, sizeof(CUtensorMap))};
    }
    for (const uint64_t word : words_in_arguments(operation, sizeof(uint64_t))) {
      if (memory_.may_be_texture(word)) operation.has_textures = 1;
      Block* block = operation.launch == 0 ? memory_.find(word) : nullptr;
      if (block != nullptr) memory_.expose(*block);  // it may be dormant
    }
  } else if (operation.refusal.empty()) {
    for (const Box& box : {operation.from, operation.to}) {
      Block* block = memory_.find(box.address);
      if (block != nullptr && block->made.kind == MemoryKind::module) memory_.expose(*block);
    }
    const uint32_t size = operation.element_bytes;
    const bool is_plain_fill = size == 4 || (size != 0 && operation.value >> 8 * size == 0);
    if (!operation.to.empty()) {
      written_.push_back(operation.to);
      if (!is_plain_fill) memory_.mark_written(operation.to.address, operation.to.end());
    }
  }
  channel_.send(std::move(operation));
}

void Batch::follow(CUstream stream, CUcontext context) {
  Fence& fence = fences_[{context, describe(stream, context).id}];
  fence.context = context;
  if (fence.event == nullptr) {
    const auto spare = spare_events_.extract(context);
    if (spare) fence.event = spare.mapped();
    if (!spare) cuEventCreate(&fence.event, CU_EVENT_DISABLE_TIMING);
  }
  if (const CUresult result = cuEventRecord(fence.event, stream); result != CUDA_SUCCESS) {
    close({.collected = 0, .fault = DriverError::name_of(result)});
  }
}

CUresult Batch::wait(std::chrono::milliseconds patience) {
  const auto start = std::chrono::steady_clock::now();
  for (const Fence& fence : fences_ | std::views::values) {
    CUresult result = CUDA_SUCCESS;
    while ((result = cuEventQuery(fence.event)) == CUDA_ERROR_NOT_READY) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited >= patience) return result;
      if (waited > 2ms) std::this_thread::sleep_for(100us);
    }
    if (result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}

void Batch::take_tiles(Tiles tiles, CUcontext context) {
  join_tiles(tiles.reports);
  for (const TileReport& report : tiles.reports) {
    const uint64_t address = report.address();
    const auto launch = launches_.find(report.launch());
    const bool is_hooked = launch != launches_.end();
    if (is_hooked) {
      std::set<uint64_t>& suspects = launch->second.suspect_addresses;
      suspects.erase(suspects.lower_bound(address),
                     suspects.lower_bound(address + report.tiles() * tile_bytes));
    }
    has_strange_launches_ = has_strange_launches_ || (!is_hooked && report.launch() != 0);
    memory_.for_each_in(address + report.read_begin, address + report.read_end, [&](Block& block) {
      if (!block.is_active()) memory_.expose(block);
    });
    const uint64_t write_begin = address + report.write_begin;
    const uint64_t write_end = address + report.write_end;
    bool is_foreign = false;
    memory_.for_each_in(write_begin, write_end, [&](Block& block) {
      if (!block.is_active() || !is_hooked) memory_.expose(block);
      if (block.context != context) is_foreign = true;
      // The host may poll it, and so learn that the kernel is done without
      // asking CUDA.
      if (is_hooked && block.made.kind == MemoryKind::pinned) launch->second.signals_host = true;
    });
    // Collecting updates only this context's shadows.
    if (is_foreign) memory_.refresh(collector(context), write_begin, write_end);
    memory_.mark_written(write_begin, write_end);
  }
  if (!tiles.reports.empty()) channel_.send(std::move(tiles));
}

void Batch::expose_unseen(CUcontext context, bool everything) {
  std::set<const Block*> suspects;
  for (const Launch& launch : launches_ | std::views::values) {
    for (const uint64_t address : launch.suspect_addresses) suspects.insert(memory_.find(address));
  }
  memory_.for_each(context, [&](Block& block) {
    if (!block.is_active() || block.made.kind == MemoryKind::array) return;
    if (!everything && !suspects.contains(&block) && !memory_.has_tensor_map(block)) return;
    memory_.expose(block);
    if (block.shadow_is_current && !has_strange_launches_) return;
    channel_.send(Lost{block.made.region});
    block.is_lost = true;
  });
}

void Batch::read_out(CUcontext context, Settled& settled) {
  const UseContext use(context);
  Collector& own = collector(context);
  // Memory may have been freed since the batch began.
  memory_.update_shadows(own, context, false);
  for (const Box& box : written_) memory_.refresh(own, box.address, box.end());
  if (has_kernels_) {
    const auto take = [&](Tiles tiles) { take_tiles(std::move(tiles), context); };
    if (!own.collect(take)) settled.overflowed = 1;
    own.scan(take);
    take(memory_.scan_surfaces(own, context));
    expose_unseen(context,
                  has_unhooked_kernels_ || has_strange_launches_ || settled.overflowed != 0);
    if (Writers writers = own.take_writers(); !writers.bytes.empty())
      channel_.send(std::move(writers));
  }
  memory_.update_shadows(own, context);
  if (wants_contents_) memory_.send_unsent(own, context);
  memory_.resend_lost(context);
  own.wait();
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
    if (launch.signals_host) channel_.send(Ordering{Ordering::Kind::stream_done, launch.stream});
  }
  for (const Fence& fence : std::exchange(fences_, {}) | std::views::values) {
    if (fence.event != nullptr) spare_events_.emplace(fence.context, fence.event);
  }
  contexts_.clear();
  written_.clear();
  has_kernels_ = has_unhooked_kernels_ = has_strange_launches_ = wants_contents_ = false;
  const bool has_failed = !settled.fault.empty();
  channel_.send(std::move(settled));
  channel_.flush();
  if (has_failed) channel_.close();  // every later call fails too
}

}  // namespace gridscope::record
