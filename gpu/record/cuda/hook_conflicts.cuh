// For the hooks: finds the stores of one launch that conflict, as gpu/record/conflicts.hpp tells.
#pragma once

#include "gpu/record/cuda/hook_tiles.cuh"

namespace gridscope::record {

struct Clock {
  Word start;  // of the batch
  Word now;

  __device__ explicit Clock(TileTable& table) : start(table.counts.started_at), now(0) {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (start == 0) start = fresh(table.counts.started_at);
    if (start == 0) start = atomicCAS(reinterpret_cast<Word*>(&table.counts.started_at), 0, now);
    if (start == 0) start = now;
    now = max(now, start);
  }
};

// The launches of a graph start at different places in the two lists.
__device__ __forceinline__ volatile WarpTimes& warp_times(Launch launch) {
  const Word warp = (Launch::block() + launch.number * 7919) * 32 + Launch::thread() / 32;
  return launch.table->warp_times[warp % timed_warps];
}
__device__ __forceinline__ volatile uint64_t& block_acquire_time(Launch launch) {
  return launch.table->block_acquire_times[(Launch::block() + launch.number * 7919) % timed_blocks];
}

__device__ __forceinline__ void note_barrier(Launch launch) {
  warp_times(launch).barrier = Clock(*launch.table).now;
}

__device__ __forceinline__ void note_acquire(Launch launch) {
  const Word now = Clock(*launch.table).now;
  warp_times(launch).acquire = now;
  block_acquire_time(launch) = now;
}

__device__ __forceinline__ Waiting waiting_of(Launch launch, Word start) {
  const Word barrier = warp_times(launch).barrier;
  const Word acquire = warp_times(launch).acquire;
  return {barrier >= start, barrier >= start ? short_time(barrier - start) : 0,
          acquire >= max(start, barrier), block_acquire_time(launch) >= start};
}

__device__ __forceinline__ void report_conflict(Launch launch, Word pc, Word address,
                                                LastStore earlier, bool was_read) {
  TileTable& table = *launch.table;
  // Conflicts within a block and between blocks are kept apart, since they are not equally sure.
  const bool is_one_block = Launch::block() % distinct_blocks == earlier.block;
  const Word key = mixed_bits(pc << 17 ^ launch.number << 1 ^ (is_one_block ? 1 : 0)) | 1;
  for (uint32_t probe = 0; probe < 8; ++probe) {
    Conflict& conflict = table.conflicts[((key >> 40) + probe) % most_conflicts];
    Word found = fresh(conflict.key);
    if (found == 0) found = atomicCAS(reinterpret_cast<Word*>(&conflict.key), 0, key);
    if (found != 0 && found != key) continue;
    constexpr Word enough = 1 << 16;  // to count on would only queue every thread at one address
    if (fresh(conflict.count) < enough) atomicAdd(reinterpret_cast<Word*>(&conflict.count), 1);
    if (found != 0) return;
    conflict.address = address;
    conflict.site = site_of(pc);
    conflict.block = Launch::block();
    conflict.launch = launch.number;
    conflict.grid_id = static_cast<uint32_t>(Launch::grid_id());
    conflict.thread = Launch::thread();
    conflict.other_block = earlier.block;
    conflict.other_thread = earlier.thread;
    conflict.was_read = was_read ? 1 : 0;
    table.counts.has_conflicts = 1;
    return;
  }
}

struct HookedStore {
  Word pc;
  Word address;
  uint32_t size_bytes;
  const void* value;
  uint32_t peers;  // the lanes that store to the same address with this instruction
};

__device__ __forceinline__ void check_store(Launch launch, uint32_t slot,
                                            const HookedStore& store) {
  StoreSheet* sheet = sheet_of(*launch.table, slot);
  if (sheet == nullptr) return;
  const Clock clock(*launch.table);
  const uint32_t each_bytes = min(store.size_bytes, 4U);
  for (uint32_t done = 0; done < store.size_bytes; done += 4) {
    const uint32_t at = (store.address + done) % tile_bytes;
    const char* from = static_cast<const char*>(store.value) + done;
    const uint32_t value = each_bytes == 4   ? *reinterpret_cast<const uint32_t*>(from)
                           : each_bytes == 2 ? *reinterpret_cast<const uint16_t*>(from)
                                             : *reinterpret_cast<const uint8_t*>(from);
    const LastStore own{Launch::block() % distinct_blocks, Launch::thread(),
                        ((1U << each_bytes) - 1) << at % 4, short_time(clock.now - clock.start),
                        short_value(value)};
    Word packed = 0;
    memcpy(&packed, &own, sizeof packed);
    packed = atomicExch(reinterpret_cast<Word*>(&sheet->stores[at / 4]), packed);
    LastStore earlier{};
    memcpy(&earlier, &packed, sizeof packed);
    const bool is_together = (store.peers >> earlier.thread % 32 & 1) != 0;
    if (!may_conflict(earlier, own, is_together)) continue;
    const Word reads = fresh(launch.table->bits[slot].words[at / 32]);
    const bool was_read = (reads >> at % 32 / 4 * 4 & own.bytes) != 0;
    if (do_conflict(earlier, own, is_together, was_read, waiting_of(launch, clock.start)))
      return report_conflict(launch, store.pc, store.address + done, earlier, was_read);
  }
}

}  // namespace gridscope::record
