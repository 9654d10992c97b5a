// For the hooks: marks the bytes of an access in the table of tiles.
#pragma once

#include <array>

#include "gpu/record/tiles.hpp"

namespace gridscope::record {

using Word = unsigned long long;

inline constexpr uint32_t no_slot = ~0U;

// Told this, the compiler uses instructions that need no test for the other kinds of memory.
template <class T>
__device__ __forceinline__ T* in_global(T* pointer) {
  auto address = reinterpret_cast<std::size_t>(pointer);
  asm("" : "+l"(address));  // nvcc 12.9 never finishes if it can follow the pointer back
  return static_cast<T*>(__cvta_global_to_generic(address));
}

// The launch that a hook runs in.
struct Launch {
  TileTable* table;  // null if it is not recorded
  uint32_t number;
  Word notes;

  __device__ Launch(TileTable& own_table, uint32_t own_number)
      : table(&own_table), number(own_number), notes(0) {}
  __device__ explicit Launch(void* data)
      : table(nullptr),
        number(reinterpret_cast<Word>(data) % launch_limit),
        notes(reinterpret_cast<Word>(data) & (notes_sites | notes_blocks)) {
    if (number == 0) return;
    table = in_global(reinterpret_cast<TileTable*>(static_cast<char*>(data) - number - notes));
    if (number == launch_in_graph) number = launch_of_node(grid_id());
  }

  static __device__ Word grid_id() {
    Word id = 0;
    asm("mov.u64 %0, %%gridid;" : "=l"(id));
    return id;
  }
  // Both count x first.
  static __device__ Word block() {
    return Word{blockIdx.z * gridDim.y + blockIdx.y} * gridDim.x + blockIdx.x;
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

// As std::bit_cast, on which nvcc 12.9 hangs for some of these types.
template <class To, class From>
__device__ __forceinline__ To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// A copy in the thread's own memory, which the compiler cannot see through. What is worked out from
// it takes no register, and no store, before the copy is made.
template <class T>
class Parked {
 public:
  __device__ explicit Parked(const T& value) {
    const auto words = bits_as<Words>(value);
#pragma unroll
    for (std::size_t i = 0; i < words.size(); ++i)
      asm volatile("st.local.u64 [%0], %1;" ::"l"(place(i)), "l"(words[i]) : "memory");
  }
  __device__ T get() const {
    Words words;
#pragma unroll
    for (std::size_t i = 0; i < words.size(); ++i)
      asm volatile("ld.local.u64 %0, [%1];" : "=l"(words[i]) : "l"(place(i)) : "memory");
    return bits_as<T>(words);
  }

 private:
  using Words = std::array<Word, sizeof(T) / 8>;

  __device__ std::size_t place(std::size_t i) const {
    return __cvta_generic_to_local(words_) + 8 * i;
  }

  Word words_[sizeof(T) / 8];
};

// So many ones, from 0 to 32.
__device__ __forceinline__ uint32_t low_bits(uint32_t count) {
  return __funnelshift_lc(~0U, 0, count);
}

__device__ __forceinline__ uint32_t slot_of(Launch launch, Word address) {
  constexpr int most_probes = 128;
  TileTable& table = *launch.table;
  const Word key =
      Word{launch.number} << launch_shift | address >> tile_shift << launch_bits >> launch_bits;
  auto slot = static_cast<uint32_t>(mixed_bits(key) >> 40);
  // Steps that grow by one visit every slot in the end.
#pragma unroll 1
  for (int probe = 0; probe < most_probes; slot += ++probe) {
    slot &= table.slot_mask;
    Word* place = reinterpret_cast<Word*>(in_global(table.keys)) + slot;
    Word found = *place;  // a stale 0 only costs the exchange
    if (found == key) return slot;
    if (found == 0) {
      found = atomicCAS(place, 0, key);
      if (found == 0) in_global(table.used)[atomicAdd(&table.counts.used, 1)] = slot;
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
#pragma unroll 1
  for (Word byte = max(begin, static_cast<Word>(table.watched_address)); byte < last; ++byte) {
    reinterpret_cast<volatile Word*>(in_global(table.writers))[byte - table.watched_address] =
        min(Launch::block(), Word{0xFFFFFFFF}) | Word{Launch::thread()} << 32 |
        Word{launch.number} << 48;
  }
}

// It gives no_slot once all the sheets that `number` could take belong to others.
template <class Sheet>
__device__ __forceinline__ uint32_t sheet_of(TileTable& table, const SheetPool<Sheet>& pool,
                                             uint32_t number) {
#pragma unroll 1
  for (uint32_t probe = 0; probe < SheetPool<Sheet>::probes && pool.sheets != nullptr; ++probe) {
    const uint32_t sheet = pool.place(number, probe);
    uint32_t* place = in_global(pool.owners) + sheet;
    uint32_t owner = *place;  // a stale 0 only costs the exchange
    if (owner == 0) owner = atomicCAS(place, 0, number + 1);
    if (owner == 0 || owner == number + 1) return sheet;
  }
  if (table.counts.ran_out_of_sheets == 0) table.counts.ran_out_of_sheets = 1;
  return no_slot;
}

// A stale word only costs the atomic.
__device__ __forceinline__ void add_bits(uint32_t* word, uint32_t bits) {
  if ((*word & bits) != bits) atomicOr(word, bits);
}

__device__ __forceinline__ void raise_flags(TileTable& table, uint32_t slot, uint32_t flags) {
  add_bits(in_global(table.flags) + slot, flags);
}

__device__ __forceinline__ void note_tiles_site(TileTable& table, uint32_t slot, uint32_t site) {
  add_bits(in_global(table.sites) + slot, site | ~site << 16);
}

__device__ __forceinline__ void note_sites(TileTable& table, uint32_t sheet, uint32_t at,
                                           uint32_t count, uint32_t used, uint32_t site) {
  if (table.site_sheets == nullptr) return;
  uint16_t* sites = in_global(table.site_sheets)[sheet].sites + at;
  if ((at | count) % 4 == 0 && used == ~0U) {
#pragma unroll 1
    for (uint32_t i = 0; i < count; i += 4)
      *reinterpret_cast<uint2*>(sites + i) = {site * 0x10001, site * 0x10001};
    return;
  }
#pragma unroll 1
  for (uint32_t i = 0; i < count; ++i) {
    if ((used >> i & 1) != 0) sites[i] = site;
  }
}

// `bytes` has a bit for each of the word's that is accessed.
__device__ __forceinline__ void mark_word(TileTable& table, uint32_t slot, uint32_t position,
                                          uint32_t bytes, bool reads, bool writes) {
  Word* word = reinterpret_cast<Word*>(in_global(table.bits)[slot].words) + position;
  Word added = writes ? Word{bytes} << 32 : 0;
  if (reads) {
    const Word seen = fresh(*word);
    added = (added | (bytes & ~(seen >> 32))) & ~seen;
  }
  if (added != 0) atomicOr(word, added);
}

// For bytes without a gap.
__device__ __forceinline__ void mark_atomic(TileTable& table, uint32_t slot, uint32_t position,
                                            uint32_t bytes) {
  const uint32_t first = __ffs(static_cast<int>(bytes)) - 1;
  const uint32_t last = 31 - __clz(static_cast<int>(bytes));
  add_bits(in_global(table.bits)[slot].atomics + position / 4,
           ((2U << last / 4) - (1U << first / 4)) << position % 4 * 8);
}

struct HookedAccess {
  uint32_t site;
  Word address;
  uint32_t size_bytes;
  bool reads;
  bool writes;
  uint32_t flags = 0;   // of TileReport
  uint32_t used = ~0U;  // a bit for each of the first 32 bytes that counts
};

// An access within its tile, in one register.
class AccessPlace {
 public:
  AccessPlace() = default;
  __device__ AccessPlace(const HookedAccess& access, bool has_site)
      : bits_(access.address % tile_bytes | (__ffs(static_cast<int>(access.size_bytes)) - 1) << 12 |
              (has_site ? 1U << 15 : 0) | access.site << 16) {
    forget_parts();
  }

  // Or the compiler would keep them as well.
  __device__ void forget_parts() { asm volatile("" : "+r"(bits_)); }

  __device__ uint32_t at() const { return bits_ % tile_bytes; }
  __device__ uint32_t size_bytes() const { return 1U << (bits_ >> 12 & 7); }
  __device__ bool has_site() const { return (bits_ >> 15 & 1) != 0; }  // that is to be noted
  __device__ uint32_t site() const { return bits_ >> 16; }

 private:
  uint32_t bits_;
};

__device__ __forceinline__ void mark_as(Launch launch, HookedAccess access) {
  TileTable& table = *launch.table;
  auto& [site, address, size_bytes, reads, writes, flags, used] = access;
  const bool has_sites = writes && (launch.notes & notes_sites) != 0;
  uint32_t slot = no_slot;
  uint32_t sheet = no_slot;
  while (size_bytes > 0) {
    const uint32_t first = address % 32;
    const uint32_t count = min(size_bytes, 32 - first);
    const uint32_t position = address % tile_bytes / 32;
    if (slot == no_slot || position == 0) {
      slot = slot_of(launch, address);
      if (slot == no_slot) return;
      raise_flags(table, slot, flags);
      if (has_sites) note_tiles_site(table, slot, site);
      if (has_sites) sheet = sheet_of(table, table.stores, slot);
    }
    const uint32_t bytes = (low_bits(count) & used) << first;
    mark_word(table, slot, position, bytes, reads, writes);
    if ((flags & TileReport::atomic) != 0) mark_atomic(table, slot, position, bytes);
    if (sheet != no_slot) note_sites(table, sheet, address % tile_bytes, count, used, site);
    address += count;
    size_bytes -= count;
    used = ~0U;
  }
}

// What only some launches are asked for: the writers of watched bytes, and each block's accesses.
__device__ __forceinline__ void mark_details(Launch launch, const HookedAccess& access) {
  constexpr uint32_t most_tiles_for_blocks = 1 << 16;
  TileTable& table = *launch.table;
  if (access.writes && table.watched_bytes != 0)
    note_writer(launch, access.address, access.address + access.size_bytes);
  if ((launch.notes & notes_blocks) == 0) return;
  if (fresh(table.counts.used) < min(table.slot_mask / 4, most_tiles_for_blocks)) {
    launch.number += 1 + Launch::block();
    launch.notes = 0;
    mark_as(launch, {0, access.address, access.size_bytes, access.reads, access.writes,
                     TileReport::of_block, access.used});
  } else if (table.counts.dropped_blocks == 0) {
    table.counts.dropped_blocks = 1;
  }
}

// For an access of any size.
__device__ __forceinline__ void mark(Launch launch, const HookedAccess& access) {
  mark_as(launch, access);
  mark_details(launch, access);
}

}  // namespace gridscope::record
