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
  if (launch.table->counts.has_passed_barrier == 0) launch.table->counts.has_passed_barrier = 1;
}

__device__ __forceinline__ void note_acquire(Launch launch) {
  const Word now = Clock(*launch.table).now;
  warp_times(launch).acquire = now;
  block_acquire_time(launch) = now;
}

__device__ __forceinline__ Waiting waiting_of(Launch launch, Word start) {
  const Word barrier = warp_times(launch).barrier;
  const Word acquire = warp_times(launch).acquire;
  return {barrier >= start,
          static_cast<int32_t>(barrier >= start ? short_time(barrier - start) : 0),
          acquire >= max(start, barrier), block_acquire_time(launch) >= start};
}

__device__ __forceinline__ void report_conflict(Launch launch, uint32_t site, Word address,
                                                LastStore earlier, uint32_t doubts, bool was_read,
                                                bool is_atomic) {
  constexpr uint32_t half = most_conflicts / 2;
  constexpr uint32_t probes = 8;
  TileTable& table = *launch.table;
  // Conflicts within a block and between blocks are kept apart, since they are not equally sure.
  const bool is_one_block = Launch::block() % distinct_blocks == earlier.block();
  const Word own = Word{doubts << 16 | site} << 17 | launch.number << 1 | (is_one_block ? 1 : 0);
  // No code can remove these doubts, so one case of each tells all.
  const uint32_t lasting = doubts & (doubt::one_warp | doubt::alike);
  const Word key = lasting != 0 ? lasting : mixed_bits(own) | 1;
  const bool is_unordered = (doubts & ~doubt::same_value) == 0;
  Conflict* place = nullptr;
  Word found = 0;
  uint32_t probe = 0;
#pragma unroll 1
  do {
    place = in_global(table.conflicts) + ((key >> 40) + probe) % half + (is_unordered ? 0 : half);
    found = fresh(place->key);
    if (found == 0) found = atomicCAS(reinterpret_cast<Word*>(&place->key), 0, key);
  } while (found != 0 && found != key && ++probe < probes);
  if (probe == probes) return;
  // To count on would only queue every thread at one address.
  const Word enough = is_unordered ? 1 << 16 : 1 << 8;
  if (fresh(place->count) < enough) atomicAdd(reinterpret_cast<Word*>(&place->count), 1);
  if (found != 0) return;
  place->address = address;
  place->site = site;
  place->block = Launch::block();
  place->launch = launch.number;
  place->grid_id = static_cast<uint32_t>(Launch::grid_id());
  place->thread = Launch::thread();
  place->other_block = earlier.block();
  place->other_thread = earlier.thread();
  place->was_read = was_read ? 1 : 0;
  place->doubts = doubts;
  place->atomic = is_atomic             ? Conflict::Atomic::later
                  : earlier.is_atomic() ? Conflict::Atomic::earlier
                                        : Conflict::Atomic::neither;
  table.counts.has_conflicts = 1;
}

// Where a store's value is, and in the same register what kind of store it is.
struct StoredValue {
  static constexpr Word strong = Word{1} << 63;
  static constexpr Word disputed = Word{1} << 62;  // a peer of its lane stores another value
  Word bits;                                       // 0 for an atomic

  __device__ bool is_atomic() const { return bits == 0; }
  __device__ bool has(Word kind) const { return (bits & kind) != 0; }
  // Up to 4 of its bytes.
  __device__ uint32_t word(uint32_t offset, uint32_t size_bytes) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char* from = reinterpret_cast<const char*>(bits & ~(strong | disputed)) + offset;
    return size_bytes >= 4   ? *reinterpret_cast<const uint32_t*>(from)
           : size_bytes == 2 ? *reinterpret_cast<const uint16_t*>(from)
                             : *reinterpret_cast<const uint8_t*>(from);
  }
};

// All the lanes call it together. `peers` are those that store to one address with one instruction.
__device__ __forceinline__ StoredValue compare_with_peers(StoredValue value, uint32_t size_bytes,
                                                          uint32_t lanes, uint32_t peers) {
  uint32_t digest = 0;
#pragma unroll 1
  for (uint32_t at = 0; at < size_bytes && !value.is_atomic(); at += 4)
    digest = digest * 0x9E3779B1 + value.word(at, size_bytes);
  const bool differs = digest != __shfl_sync(lanes, digest, __ffs(static_cast<int>(peers)) - 1);
  if ((__ballot_sync(lanes, static_cast<int>(differs)) & peers) != 0)
    value.bits |= StoredValue::disputed;
  return value;
}

// A store on its way through the records of its bytes.
struct CheckedStore {
  TileTable* table;
  StoredValue value;
  LastStore own;  // but for its value
  uint32_t sheet;
  AccessPlace place;
  uint32_t peers;  // the lanes that store to the same address with this instruction
  uint32_t step;

  __device__ bool is_inner() const { return place.at() % 4 != 0; }
  __device__ LastStore record(uint32_t done_bytes) const {
    return value.is_atomic() ? own : own.with_value(value.word(done_bytes, place.size_bytes()));
  }
  __device__ Word* last_of_four(uint32_t done_bytes) const {
    StoreSheet& records = in_global(in_global(table)->stores.sheets)[sheet];
    return reinterpret_cast<Word*>(records.stores + (place.at() + done_bytes) / 4);
  }
};

// For a store that has met an earlier one. Returns whether nothing can have ordered them, and
// their values differ.
__device__ __forceinline__ bool judge(const CheckedStore& store, LastStore earlier) {
  const uint32_t done_bytes = store.is_inner() ? 0 : 4 * store.step;
  const uint32_t at = store.place.at() + done_bytes;
  const LastStore own = store.record(done_bytes);
  if (!may_conflict(earlier, own)) return false;
  TileTable& table = *in_global(store.table);
  const uint32_t slot = fresh(in_global(table.stores.owners)[store.sheet]) - 1;
  const TileReport tile{.key = fresh(in_global(table.keys)[slot])};
  const Launch launch(table, tile.launch());
  const Word reads = fresh(in_global(table.bits)[slot].words[at / 32]);
  const bool was_read = (reads >> at % 32 / 4 * 4 & own.bytes()) != 0;
  const Peers peers = (store.peers >> earlier.thread() % 32 & 1) == 0 ? Peers::others
                      : store.value.has(StoredValue::disputed)        ? Peers::differing
                                                                      : Peers::agreeing;
  uint32_t doubts = doubts_about(earlier, own, peers, was_read,
                                 waiting_of(launch, fresh(table.counts.started_at)));
  if (doubts == doubt::ordered) return false;
  if (store.value.has(StoredValue::strong)) doubts |= doubt::strong;
  report_conflict(launch, store.place.site(), tile.address() + at, earlier, doubts, was_read,
                  own.is_atomic());
  return doubts == 0;
}

// These put the store's record in place, and give the one to judge it against, or none.
__device__ __forceinline__ LastStore replace(Word* last, LastStore own) {
  return {atomicExch(last, own.bits)};
}
__device__ __forceinline__ LastStore put_if_empty(Word* last, LastStore own) {
  const Word seen = fresh(*last);
  return {seen != 0 ? seen : atomicCAS(last, 0, own.bits)};
}
// A store that starts inside 4 bytes meets the record of those, and then its inner one.
__device__ __forceinline__ LastStore meet_inner(const CheckedStore& store) {
  const LastStore own = store.record(0);
  if (store.step == 0) {
    const LastStore earlier = put_if_empty(store.last_of_four(0), own);
    return earlier.part() != own.part() ? earlier : LastStore{};
  }
  TileTable& table = *in_global(store.table);
  const uint32_t sheet = sheet_of(table, table.inner, store.sheet);
  if (sheet == no_slot) return {};
  const uint32_t at = store.place.at();
  auto* last =
      reinterpret_cast<Word*>(in_global(table.inner.sheets)[sheet].stores[at / 4] + at % 4 - 1);
  return own.is_atomic() ? put_if_empty(last, own) : replace(last, own);
}
__device__ __forceinline__ LastStore meet(const CheckedStore& store) {
  if (store.is_inner()) return meet_inner(store);
  Word* last = store.last_of_four(4 * store.step);
  return store.value.is_atomic() ? put_if_empty(last, store.own)
                                 : replace(last, store.record(4 * store.step));
}

__device__ __forceinline__ void check_store(TileTable& table, uint32_t sheet, AccessPlace place,
                                            StoredValue value, uint32_t peers) {
  const Clock clock(table);
  const auto own = LastStore::of(
      Launch::block(), Launch::thread(), part_of(place.at() % 4, min(place.size_bytes(), 4U)),
      table.counts.has_passed_barrier == 0, short_time(clock.now - clock.start));
  CheckedStore store{&table, value, own, sheet, place, peers, 0};
#pragma unroll 1
  do {
    // Or the compiler would keep their parts.
    asm volatile("" : "+l"(store.own.bits));
    store.place.forget_parts();
    const LastStore earlier = meet(store);
    if (earlier.bits == 0) continue;
    if ((earlier.bytes() & store.own.bytes()) == 0 ||
        (earlier.is_atomic() && store.value.is_atomic()))
      continue;
    const Parked parked(store);
    if (judge(parked.get(), earlier)) return;
    store = parked.get();
  } while (4 * ++store.step < (store.is_inner() ? 8 : store.place.size_bytes()));
}

}  // namespace gridscope::record
