// For the hooks: notes one load, store or atomic of each lane of a warp. Such an access is aligned
// to its size, and so lies within one word of one tile.
//
// A patched kernel spends its time here. A hook gets about 20 registers, and each value that does
// not fit costs a store to memory for every access of every thread. So each step keeps little for
// the next, and rare work is done apart, from a Parked copy of what it needs.
#pragma once

#include "gpu/record/cuda/hook_conflicts.cuh"

namespace gridscope::record {

__device__ __forceinline__ uint32_t own_lane() {
  uint32_t number = 0;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(number));
  return number;
}

// Neighbouring lanes mostly access neighbouring bytes, or the same. The last of those that go
// through a word without a gap acts for them all, which would otherwise queue at one address.
struct LaneRun {
  uint32_t followers;  // a bit for each lane that is in the run of the one before it
  uint32_t bytes;      // for the last lane, a bit for each byte of the word; 0 for the others
  uint32_t peers;      // of a store: the lanes that have the same address

  // All the lanes make it together.
  __device__ LaneRun(uint32_t lanes, const HookedAccess& access) : peers(0) {
    const Word own = access.address ^ Word{access.site} << 48;
    const auto step = static_cast<int64_t>(own - __shfl_up_sync(lanes, own, 1));
    const bool has_before = (lanes << 1 >> own_lane() & 1) != 0;
    const uint32_t at = own % 32;
    const bool is_whole = (low_bits(access.size_bytes) & ~access.used) == 0;
    const bool goes_on = step == 0 || (step == access.size_bytes && at != 0 && is_whole);
    followers = __ballot_sync(lanes, static_cast<int>(has_before && goes_on));
#if __CUDA_ARCH__ >= 700
    // The search is slow where all differ, which rising addresses show at once.
    const bool rises = has_before && step > 0;
    if (access.writes && __popc(lanes & ~__ballot_sync(lanes, static_cast<int>(rises))) != 1)
      peers = __match_any_sync(lanes, own);
#endif
    const int leader = 31 - __clz(static_cast<int>(~followers & low_bits(own_lane() + 1)));
    const uint32_t first = __shfl_sync(lanes, at, leader);
    bytes = (low_bits(at + access.size_bytes - first) & (is_whole ? ~0U : access.used)) << first;
    if ((followers >> own_lane() & 2) != 0) bytes = 0;
  }

  __device__ int last_lane() const {
    return static_cast<int>(own_lane()) + __ffs(static_cast<int>(~(followers >> own_lane() >> 1))) -
           1;
  }
};

__device__ __forceinline__ void note_witness(TileTable& table, uint32_t slot, bool writes,
                                             uint32_t site, uint32_t last_byte) {
  auto* place = reinterpret_cast<Word*>(in_global(table.witnesses)[slot].sectors[writes ? 1 : 0] +
                                        last_byte / Witness::sector_bytes);
  last_byte %= Witness::sector_bytes;
  if (const Word known = *place; known != 0 && known >> 55 >= last_byte) return;
  const Witness own{1, Launch::thread(), min(Launch::block(), Word{Witness::too_far}), site,
                    last_byte};
  atomicMax(place, bits_as<Word>(own));
}

// A bit for each Float as which the value holds a NaN.
__device__ __forceinline__ uint32_t nans_in(const void* value, uint32_t size_bytes) {
  uint32_t kinds = 0;
#pragma unroll 1
  for (uint32_t at = 0; at + 2 <= size_bytes; at += 2) {
    const uint32_t high = static_cast<const uint16_t*>(value)[at / 2] & 0x7FFF;
    if (high > 0x7C00) kinds |= 1;
    // Every NaN that arithmetic gives has the highest bit of its fraction set.
    if (high > 0x7F80) kinds |= at % 4 == 2 ? 6 : 2;
    if (high > 0x7FF0 && at % 8 == 6) kinds |= 8;
  }
  return kinds;
}

template <bool Writes>
__device__ __forceinline__ void note_access(Launch launch, uint32_t lanes,
                                            const HookedAccess& access, StoredValue value = {}) {
  TileTable& table = *launch.table;
  const LaneRun run(lanes, access);
  const AccessPlace place(access, (launch.notes & notes_sites) != 0);
  uint32_t sheet = no_slot;
  if (const uint32_t slot = run.bytes != 0 ? slot_of(launch, access.address) : no_slot;
      slot != no_slot) {
    raise_flags(table, slot, access.flags);
    mark_word(table, slot, place.at() / 32, run.bytes, access.reads, Writes);
    if ((access.flags & TileReport::atomic) != 0)
      mark_atomic(table, slot, place.at() / 32, run.bytes);
    note_witness(table, slot, Writes, place.site(), place.at() + place.size_bytes() - 1);
    if (Writes && place.has_site()) note_tiles_site(table, slot, place.site());
    if (Writes) sheet = sheet_of(table, table.stores, slot);
  }
  if (!Writes) return;
  if (run.peers != 0) value = compare_with_peers(value, place.size_bytes(), lanes, run.peers);
  sheet = __shfl_sync(lanes, sheet, run.last_lane());
  if (sheet == no_slot) return;
  if (place.has_site()) note_sites(table, sheet, place.at(), place.size_bytes(), ~0U, place.site());
  check_store(table, sheet, place, value, run.peers);
}

}  // namespace gridscope::record
