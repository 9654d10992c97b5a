// The program's linear memory. CUDA arrays and textures are in program_arrays.cpp, and what it
// shares with others in program_sharing.cpp.
#include "gpu/record/cuda/program_memory.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

namespace gridscope::record {
namespace {

// A shadow is often the next allocation after its original, so a small overrun lands here.
constexpr uint64_t guard_bytes = 512;

uint64_t shadow_address(const Block& block) {
  return block.shadow + guard_bytes + block.made.address % 16;
}

// Virtual memory is mapped before it is made readable.
bool is_readable(const Block& block) {
  unsigned flags = 0;
  return block.made.kind != MemoryKind::device ||
         cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, block.made.address) !=
             CUDA_SUCCESS ||
         flags != CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE;
}

void join_near(std::vector<std::pair<uint64_t, uint64_t>>& ranges) {
  constexpr uint64_t cheap_gap_bytes = 32 << 10;  // quicker to copy than to skip
  std::ranges::sort(ranges);
  std::size_t kept = 0;
  for (const auto& range : ranges) {
    if (kept > 0 && range.first <= ranges[kept - 1].second + cheap_gap_bytes) {
      ranges[kept - 1].second = std::max(ranges[kept - 1].second, range.second);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

}  // namespace

Block& ProgramMemory::add(Allocated made, CUcontext context) {
  remove(made.address, made.size_bytes);  // a graph allocates again at each launch
  made.region = ++regions_;
  if (!is_dormant(made.kind)) ++numbered_;
  channel_.send(made);
  outdated_.insert(context);
  return blocks_[made.address] = {made, context};
}

void ProgramMemory::remove(uint64_t address, uint64_t size_bytes, Freed how) {
  std::vector<uint64_t> gone;
  for_each_in(address, address + size_bytes, [&](Block& block) {
    how.region = block.made.region;
    channel_.send(how);
    drop_shadow(block);
    gone.push_back(block.made.address);
  });
  for (const uint64_t start : gone) {
    blocks_.erase(start);
    unsent_.erase(start);
  }
}

void ProgramMemory::forget(CUcontext context) {
  std::vector<uint64_t> gone;
  for_each(context, [&](Block& block) { gone.push_back(block.made.address); });
  for (const uint64_t address : gone) remove(address);
  dropped_.clear();
}

void ProgramMemory::follow_modules(const ApiCall& call, CUcontext context) {
  if (call.is_any({"cuModuleGetGlobal", "cuLibraryGetGlobal"})) {
    const auto& p = call.as<cuModuleGetGlobal_v2_params>();
    if (p.dptr == nullptr || find(*p.dptr) != nullptr) return;
    std::size_t size_bytes = 0;
    CUdeviceptr address = 0;
    const auto& in_library = call.as<cuLibraryGetGlobal_params>();
    check(call.is("cuModuleGetGlobal")
              ? cuModuleGetGlobal(&address, &size_bytes, p.hmod, p.name)
              : cuLibraryGetGlobal(&address, &size_bytes, in_library.library, p.name));
    if (size_bytes == 0) return;
    add({.address = address, .size_bytes = size_bytes, .kind = MemoryKind::module}, context).owner =
        p.hmod;
  } else if (call.is_any({"cuModuleUnload", "cuLibraryUnload"})) {
    remove_owned_by(call.as<cuModuleUnload_params>().hmod);
  }
}

void ProgramMemory::remove_owned_by(const void* owner) {
  std::vector<uint64_t> gone;
  for (const auto& [address, block] : blocks_) {
    if (block.owner == owner) gone.push_back(address);
  }
  for (const uint64_t address : gone) {
    const std::vector<CUarray> levels = blocks_.at(address).levels;
    for (CUarray level : levels) arrays_.erase(level);
    remove(address);
  }
}

Block* ProgramMemory::find(uint64_t address) {
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  Block& block = std::prev(after)->second;
  return address < block.end() ? &block : nullptr;
}

void ProgramMemory::for_each_in(uint64_t begin, uint64_t end,
                                const std::function<void(Block&)>& act) {
  if (begin >= end) return;
  auto entry = blocks_.upper_bound(begin);
  if (entry != blocks_.begin() && std::prev(entry)->second.end() > begin) --entry;
  for (; entry != blocks_.end() && entry->first < end; ++entry) act(entry->second);
}

void ProgramMemory::for_each(CUcontext context, const std::function<void(Block&)>& act) {
  for (Block& block : blocks_ | std::views::values) {
    if (block.context == context) act(block);
  }
}

void ProgramMemory::give_shadow(Block& block) {
  if (block.shadow != 0 || block.was_refused_shadow) return;
  block.shadow = Collector::allocate_if_spare(block.made.size_bytes + guard_bytes + 16);
  block.was_refused_shadow = block.shadow == 0;
  if (block.shadow != 0) originals_[block.shadow] = block.made.address;
  if (block.was_refused_shadow) {
    channel_.send(
        Trouble{"the device had no room for a copy of an allocation, so changes to it "
                "that no hook sees were missed"});
  }
}

void ProgramMemory::update_shadows(Collector& collector, CUcontext context, bool makes_new) {
  if (!outdated_.contains(context)) return;
  if (makes_new) outdated_.erase(context);
  std::vector<Shadowed> shadows;
  uint64_t tiles = 0;
  for_each(context, [&](Block& block) {
    if (!block.is_active() || block.made.kind == MemoryKind::array) return;
    if (!block.shadow_is_current && makes_new) {
      if (!is_readable(block)) return;
      give_shadow(block);
      block.shadow_is_current =
          block.shadow != 0 &&
          cuMemcpyAsync(shadow_address(block), block.made.address, block.made.size_bytes,
                        collector.stream()) == CUDA_SUCCESS;
    }
    if (!block.shadow_is_current) return;
    shadows.push_back({block.made.address, block.made.size_bytes, shadow_address(block), tiles,
                       block.made.kind == MemoryKind::module ? 1U : 0U,
                       block.is_pointed_to ? 1U : 0U});
    tiles += shadows.back().tiles();
  });
  collector.set_shadows(shadows);
}

void ProgramMemory::refresh(Collector& collector, uint64_t begin, uint64_t end) {
  for_each_in(begin, end, [&](Block& block) {
    if (!block.shadow_is_current) return;
    const uint64_t first = std::max(begin, block.made.address);
    check(cuMemcpyAsync(shadow_address(block) + (first - block.made.address), first,
                        std::min(end, block.end()) - first, collector.stream()));
  });
}

bool ProgramMemory::mend_shadows(Collector& collector, uint64_t begin, uint64_t end) {
  bool has_landed = false;
  for (auto entry = originals_.lower_bound(end); entry != originals_.begin();) {
    const Block& block = blocks_.at((--entry)->second);
    if (shadow_address(block) + block.made.size_bytes <= begin) break;
    has_landed = true;
    refresh(collector, block.made.address, block.end());
  }
  return has_landed;
}

void ProgramMemory::distrust_shadows() {
  for (Block& block : blocks_ | std::views::values) {
    if (block.made.kind == MemoryKind::device && !is_readable(block))
      block.shadow_is_current = false;
    outdated_.insert(block.context);
  }
}

void ProgramMemory::drop_shadow(Block& block) {
  originals_.erase(block.shadow);
  if (block.shadow != 0) dropped_.push_back(std::exchange(block.shadow, 0));
  block.shadow_is_current = false;
  outdated_.insert(block.context);
}

void ProgramMemory::drop_shadows(CUcontext context) {
  for_each(context, [&](Block& block) { drop_shadow(block); });
}

void ProgramMemory::free_dropped_shadows() {
  for (const CUdeviceptr shadow : std::exchange(dropped_, {})) cuMemFree(shadow);
}

void ProgramMemory::expose(Block& block) {
  if (block.is_exposed) return;
  if (!block.is_active()) outdated_.insert(block.context);
  block.is_exposed = true;
  channel_.send(Exposed{block.made.region});
  mark_written(block.made.address, block.end());
}

void ProgramMemory::mark_written(uint64_t begin, uint64_t end) {
  for_each_in(begin, end, [&](Block& block) {
    if (!block.is_active()) return;
    const uint64_t origin = block.made.address;
    const std::pair range(std::max(begin, origin) - origin, std::min(end, block.end()) - origin);
    if (!block.unsent.empty() && block.unsent.back().second == range.first) {
      block.unsent.back().second = range.second;
      return;
    }
    block.unsent.push_back(range);
    // Under a filter they pile up.
    if (block.unsent.size() == block.unsent.capacity()) {
      join_near(block.unsent);
      block.unsent.reserve(2 * block.unsent.size() + 1);
    }
    unsent_.insert(origin);
  });
}

void ProgramMemory::resend_lost(CUcontext context) {
  for_each(context, [&](Block& block) {
    if (std::exchange(block.is_lost, false)) mark_written(block.made.address, block.end());
  });
}

void ProgramMemory::send_ranges(Collector& collector, Block& block) {
  join_near(block.unsent);
  for (const auto& [begin, end] : block.unsent) {
    for (uint64_t offset = begin, stop = 0; offset < end; offset = stop) {
      stop = std::min(end, (offset / Ring::slot_bytes + 1) * Ring::slot_bytes);
      check(cuMemcpyAsync(std::bit_cast<CUdeviceptr>(channel_.free_slot()),
                          block.made.address + offset, stop - offset, collector.stream()));
      collector.wait();
      channel_.send_slot(block.made.region, offset, stop - offset);
    }
  }
}

void ProgramMemory::send_unsent(Collector& collector, CUcontext context) {
  for (const uint64_t address : std::exchange(unsent_, {})) {
    Block& block = blocks_.at(address);
    if (block.made.kind == MemoryKind::array) {
      const UseContext use(block.context);
      const std::vector<std::byte> texels =
          read_texels(block.context == context ? collector.stream() : nullptr, block);
      for (uint64_t at = 0; at < texels.size(); at += Ring::slot_bytes) {
        const uint64_t size_bytes = std::min(Ring::slot_bytes, texels.size() - at);
        channel_.send(Bytes{block.made.region, at, std::span(texels).subspan(at, size_bytes)});
      }
      if (block.surfaces > 0) block.texels = texels;
    } else if (block.shadow_is_current || is_readable(block)) {
      send_ranges(collector, block);
    }
    block.unsent.clear();
  }
}

}  // namespace gridscope::record
