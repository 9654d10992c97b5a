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
  return in_global(launch.table->warp_times)[warp % timed_warps];
}
__device__ __forceinline__ volatile uint64_t& block_acquire_time(Launch launch) {
  return in_global(
      launch.table->block_acquire_times)[(Launch::block() + launch.number * 7919) % timed_blocks];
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

__device__ __forceinline__ void report_conflict(Launch launch, uint32_t site, Word address,
                                                LastStore earlier, uint32_t doubts, bool was_read,
                                                bool is_atomic) {
  constexpr uint32_t half = most_conflicts / 2;
  constexpr uint32_t probes = 8;
  TileTable& table = *launch.table;
  // Conflicts within a block and between blocks are kept apart, since they are not equally sure.
  const bool is_one_block = Launch::block() % distinct_blocks == earlier.block;
  const Word own = Word{doubts << 16 | site} << 17 | launch.number << 1 | (is_one_block ? 1 : 0);
  // No code can remove this doubt, so one case of it tells all.
  const Word key = (doubts & doubt::one_warp) != 0 ? 1 : mixed_bits(own) | 1;
  Conflict* place = nullptr;
  Word found = 0;
  uint32_t probe = 0;
#pragma unroll 1
  do {
    place = in_global(table.conflicts) + ((key >> 40) + probe) % half + (doubts != 0 ? half : 0);
    found = fresh(place->key);
    if (found == 0) found = atomicCAS(reinterpret_cast<Word*>(&place->key), 0, key);
  } while (found != 0 && found != key && ++probe < probes);
  if (probe == probes) return;
  // To count on would only queue every thread at one address.
  const Word enough = doubts != 0 ? 1 << 8 : 1 << 16;
  if (fresh(place->count) < enough) atomicAdd(reinterpret_cast<Word*>(&place->count), 1);
  if (found != 0) return;
  place->address = address;
  place->site = site;
  place->block = Launch::block();
  place->launch = launch.number;
  place->grid_id = static_cast<uint32_t>(Launch::grid_id());
  place->thread = Launch::thread();
  place->other_block = earlier.block;
  place->other_thread = earlier.thread;
  place->was_read = was_read ? 1 : 0;
  place->doubts = doubts;
  place->is_atomic = is_atomic ? 1 : 0;
  table.counts.has_conflicts = 1;
}

// Where a store's value is, and in the same register what kind of store it is.
struct StoredValue {
  static constexpr Word strong = Word{1} << 63;
  Word bits;  // 0 for an atomic

  __device__ bool is_atomic() const { return bits == 0; }
  __device__ bool is_strong() const { return (bits & strong) != 0; }
  __device__ const char* bytes() const {
    return reinterpret_cast<const char*>(bits & ~strong);  // NOLINT(performance-no-int-to-ptr)
  }
};

// A store on its way through the records of its bytes, 4 at a time.
struct CheckedStore {
  TileTable* table;
  StoredValue value;
  Word own;  // a LastStore but for its value
  uint32_t sheet;
  AccessPlace place;
  uint32_t peers;  // the lanes that store to the same address with this instruction
  uint32_t done_bytes;

  __device__ uint32_t at() const { return place.at() + done_bytes; }
  __device__ Word record() const {
    if (value.is_atomic()) return own;
    const char* from = value.bytes() + done_bytes;
    LastStore rest{};
    rest.value = short_value(place.size_bytes() >= 4   ? *reinterpret_cast<const uint32_t*>(from)
                             : place.size_bytes() == 2 ? *reinterpret_cast<const uint16_t*>(from)
                                                       : *reinterpret_cast<const uint8_t*>(from));
    return own | bits_as<Word>(rest);
  }
};

// For a store that has met an earlier one. Returns whether they surely conflict.
__device__ __forceinline__ bool judge(const CheckedStore& store, LastStore earlier) {
  const bool is_atomic = store.value.is_atomic();
  const auto own = bits_as<LastStore>(store.record());
  if (!may_conflict(earlier, own)) return false;
  TileTable& table = *in_global(store.table);
  const uint32_t slot = fresh(in_global(table.sheet_owners)[store.sheet]) - 1;
  const TileReport tile{.key = fresh(in_global(table.keys)[slot])};
  const Launch launch(table, tile.launch());
  const Word reads = fresh(in_global(table.bits)[slot].words[store.at() / 32]);
  const bool was_read = (reads >> store.at() % 32 / 4 * 4 & own.bytes) != 0;
  const bool is_together = !is_atomic && (store.peers >> earlier.thread % 32 & 1) != 0;
  uint32_t doubts = doubts_about(earlier, own, is_together, was_read || is_atomic,
                                 waiting_of(launch, fresh(table.counts.started_at)));
  if (doubts == doubt::ordered) return false;
  if (is_atomic) doubts = (doubts & doubt::one_warp) | doubt::acquired;
  if (store.value.is_strong()) doubts |= doubt::strong;
  report_conflict(launch, store.place.site(), tile.address() + store.at(), earlier, doubts,
                  was_read, is_atomic);
  return doubts == 0;
}

__device__ __forceinline__ void check_store(TileTable& table, uint32_t sheet, AccessPlace place,
                                            StoredValue value, uint32_t peers) {
  const Clock clock(table);
  const LastStore own{Launch::block() % distinct_blocks, Launch::thread(),
                      low_bits(min(place.size_bytes(), 4U)) << place.at() % 4,
                      short_time(clock.now - clock.start), 0};
  CheckedStore store{&table, value, bits_as<Word>(own), sheet, place, peers, 0};
  asm volatile("" : "+l"(store.own));  // or the compiler would keep its parts
#pragma unroll 1
  for (; store.done_bytes < store.place.size_bytes(); store.done_bytes += 4) {
    LastStore& last = in_global(in_global(store.table)->sheets)[store.sheet].stores[store.at() / 4];
    Word* record = reinterpret_cast<Word*>(&last);
    const Word earlier =
        store.value.is_atomic() ? fresh(*record) : atomicExch(record, store.record());
    if (earlier == 0) continue;
    const Parked parked(store);
    if (judge(parked.get(), bits_as<LastStore>(earlier))) return;
    store = parked.get();
  }
}

}  // namespace gridscope::record
