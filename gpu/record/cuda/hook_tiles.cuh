// For the hooks: marks the bytes of an access in the table of tiles.
#pragma once

#include "gpu/record/tiles.hpp"

namespace gridscope::record {

using Word = unsigned long long;

inline constexpr uint32_t no_slot = ~0U;

// The launch that a hook runs in.
struct Launch {
  TileTable* table;  // null if it is not recorded
  uint32_t number;
  Word notes;

  __device__ explicit Launch(void* data)
      : table(nullptr),
        number(reinterpret_cast<Word>(data) % launch_limit),
        notes(reinterpret_cast<Word>(data) & (notes_sites | notes_blocks)) {
    if (number == 0) return;
    table = reinterpret_cast<TileTable*>(static_cast<char*>(data) - number - notes);
    if (number == launch_in_graph) number = launch_of_node(grid_id());
  }

  static __device__ Word grid_id() {
    Word id = 0;
    asm("mov.u64 %0, %%gridid;" : "=l"(id));
    return id;
  }
  // Both count x first.
  static __device__ Word block() {
    return (Word{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __device__ uint32_t thread() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
};

template <class T>
__device__ __forceinline__ T fresh(const T& value) {
  return *static_cast<const volatile T*>(&value);
}

__device__ __forceinline__ Word mixed_bits(Word key) {
  const Word hash = key * 0x9E3779B97F4A7C15ULL;
  return (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL;
}

__device__ __forceinline__ uint32_t slot_of(Launch launch, Word address) {
  constexpr int most_probes = 128;
  TileTable& table = *launch.table;
  const Word key =
      Word{launch.number} << launch_shift | address >> tile_shift << launch_bits >> launch_bits;
  const Word hash = mixed_bits(key);
  const uint32_t step = static_cast<uint32_t>(hash >> 8) | 1;
  auto slot = static_cast<uint32_t>(hash >> 40);
  for (int probe = 0; probe < most_probes; ++probe, slot += step) {
    slot &= table.slot_mask;
    Word* place = reinterpret_cast<Word*>(table.keys) + slot;
    Word found = *place;  // a stale 0 only costs the exchange
    if (found == 0) {
      found = atomicCAS(place, 0, key);
      if (found == 0) table.used[atomicAdd(&table.counts.used, 1)] = slot;
    }
    if (found == 0 || found == key) return slot;
    if (probe == 8 && fresh(table.counts.overflowed) != 0) break;
  }
  table.counts.overflowed = 1;
  return no_slot;
}

__device__ __forceinline__ void note_writer(Launch launch, Word begin, Word end) {
  const TileTable& table = *launch.table;
  const Word last = min(end, Word{table.watched_address} + table.watched_bytes);
  for (Word byte = max(begin, static_cast<Word>(table.watched_address)); byte < last; ++byte) {
    reinterpret_cast<volatile Word*>(table.writers)[byte - table.watched_address] =
        min(Launch::block(), Word{0xFFFFFFFF}) | Word{Launch::thread()} << 32 |
        Word{launch.number} << 48;
  }
}

// Null once all that the tile could take belong to others.
__device__ __forceinline__ StoreSheet* sheet_of(TileTable& table, uint32_t slot) {
  for (uint32_t probe = 0; probe < sheet_probes && table.sheets != nullptr; ++probe) {
    const uint32_t sheet = (slot + probe) & table.sheet_mask;
    uint32_t owner = table.sheet_owners[sheet];  // a stale 0 only costs the exchange
    if (owner == 0) owner = atomicCAS(&table.sheet_owners[sheet], 0, slot + 1);
    if (owner == 0 || owner == slot + 1) return &table.sheets[sheet];
  }
  if (table.counts.ran_out_of_sheets == 0) table.counts.ran_out_of_sheets = 1;
  return nullptr;
}

__device__ __forceinline__ void note_site(TileTable& table, uint32_t slot, uint32_t at,
                                          uint32_t count, uint32_t used, uint32_t site) {
  const uint32_t both = site | ~site << 16;
  if ((table.sites[slot] & both) != both) atomicOr(&table.sites[slot], both);
  const StoreSheet* sheet = table.site_sheets != nullptr ? sheet_of(table, slot) : nullptr;
  if (sheet == nullptr) return;
  uint16_t* sites = table.site_sheets[sheet - table.sheets].sites + at;
  if ((at | count) % 4 == 0 && used == ~0U) {
    for (uint32_t i = 0; i < count / 4; ++i)
      reinterpret_cast<Word*>(sites)[i] = site * 0x0001000100010001ULL;
    return;
  }
  for (uint32_t i = 0; i < count; ++i) {
    if ((used >> i & 1) != 0) sites[i] = site;
  }
}

__device__ __forceinline__ void note_witness(Launch launch, uint32_t slot, bool writes, Word pc,
                                             Word last_byte) {
  const Witness own{1, Launch::thread(), min(Launch::block(), Word{Witness::too_far}), site_of(pc),
                    last_byte % Witness::sector_bytes};
  Word packed = 0;
  memcpy(&packed, &own, sizeof packed);
  auto* place = reinterpret_cast<Word*>(launch.table->witnesses[slot].sectors[writes ? 1 : 0] +
                                        last_byte % tile_bytes / Witness::sector_bytes);
  if (*place >> 55 < own.last_byte || *place == 0) atomicMax(place, packed);
}

struct HookedAccess {
  Word pc;
  Word address;
  uint32_t size_bytes;
  bool reads;
  bool writes;
  uint32_t flags = 0;   // of TileReport
  uint32_t used = ~0U;  // a bit for each of the first 32 bytes that counts
};

// Returns the slot of the last tile that it reaches.
__device__ __forceinline__ uint32_t mark_as(Launch launch, HookedAccess access) {
  TileTable& table = *launch.table;
  auto& [pc, address, size_bytes, reads, writes, flags, used] = access;
  uint32_t slot = no_slot;
  while (size_bytes > 0) {
    const uint32_t first = address % 32;
    const uint32_t count = min(size_bytes, 32 - first);
    const uint32_t position = address % tile_bytes / 32;
    if (slot == no_slot || position == 0) {
      slot = slot_of(launch, address);
      if (slot == no_slot) break;
      if (flags != 0 && (fresh(table.flags[slot]) & flags) != flags)
        atomicOr(&table.flags[slot], flags);
    }
    TileBits& bits = table.bits[slot];
    Word* word = reinterpret_cast<Word*>(bits.words) + position;
    const Word bytes = (((Word{1} << count) - 1) & used) << first;
    Word added = writes ? bytes << 32 : 0;
    if (reads) {
      const Word seen = fresh(*word);
      added = (added | (bytes & ~(seen >> 32))) & ~seen;
    }
    if (added != 0) atomicOr(word, added);
    if ((flags & TileReport::atomic) != 0) {
      const uint32_t fours = ((2U << (first + count - 1) / 4) - (1U << first / 4))
                             << position % 4 * 8;
      if ((fresh(bits.atomics[position / 4]) & fours) != fours)
        atomicOr(&bits.atomics[position / 4], fours);
    }
    if (writes && (launch.notes & notes_sites) != 0)
      note_site(table, slot, address % tile_bytes, count, used, site_of(pc));
    address += count;
    size_bytes -= count;
    used = ~0U;
  }
  return slot;
}

__device__ __forceinline__ uint32_t mark(Launch launch, const HookedAccess& access) {
  constexpr uint32_t most_tiles_for_blocks = 1 << 16;
  TileTable& table = *launch.table;
  if (access.writes && table.watched_bytes != 0)
    note_writer(launch, access.address, access.address + access.size_bytes);
  const uint32_t slot = mark_as(launch, access);
  if ((launch.notes & notes_blocks) == 0) return slot;
  if (fresh(table.counts.used) < min(table.slot_mask / 4, most_tiles_for_blocks)) {
    launch.number += 1 + Launch::block();
    launch.notes = 0;
    mark_as(launch, {0, access.address, access.size_bytes, access.reads, access.writes,
                     TileReport::of_block, access.used});
  } else if (table.counts.dropped_blocks == 0) {
    table.counts.dropped_blocks = 1;
  }
  return slot;
}

}  // namespace gridscope::record
