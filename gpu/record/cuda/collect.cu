// The recorder's own kernels: they empty the table of tiles, and find changes that no hook saw.
#include "gpu/record/tiles.hpp"

namespace gridscope::record {
namespace {

using Word = unsigned long long;

template <class T>
__device__ T* at(uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Each block has tile_words threads and takes a tile at a time, a word to a thread.
struct Bounds {
  uint32_t begin;
  uint32_t end;
  uint32_t bytes;

  __device__ void add(uint32_t bits) {
    if (bits == 0) return;
    atomicMin(&begin, threadIdx.x * 32 + __ffs(static_cast<int>(bits)) - 1);
    atomicMax(&end, threadIdx.x * 32 + 32 - __clz(static_cast<int>(bits)));
    atomicAdd(&bytes, __popc(bits));
  }
  __device__ uint32_t first() const { return bytes == 0 ? 0 : begin; }
  __device__ bool has_gaps() const { return bytes != end - first(); }
};

// The last of the list whose `field` is at most `value`; null if there is none.
__device__ Shadowed* find(Shadowed* list, uint32_t count, uint64_t Shadowed::* field,
                          uint64_t value) {
  uint32_t low = 0;
  while (low < count) {
    const uint32_t middle = (low + count) / 2;
    if (list[middle].*field <= value) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low == 0 ? nullptr : list + low - 1;
}

// Brings the shadow of these bytes of the word at `address` up to date.
__device__ void refresh(Shadowed* list, uint32_t count, uint64_t address, uint32_t bytes) {
  const Shadowed* memory = find(list, count, &Shadowed::address, address + 31);
  const auto* from = at<const char>(address);
  // Variables may be smaller than a word, so several can share one.
  for (; memory != nullptr && memory->address + memory->size_bytes > address;
       memory = memory == list ? nullptr : memory - 1) {
    const uint64_t offset = address - memory->address;
    auto* to = at<char>(memory->shadow + offset);
    if (bytes == ~0U && offset < memory->size_bytes && offset + 32 <= memory->size_bytes) {
      reinterpret_cast<uint4*>(to)[0] = reinterpret_cast<const uint4*>(from)[0];
      reinterpret_cast<uint4*>(to)[1] = reinterpret_cast<const uint4*>(from)[1];
      return;
    }
    for (int i = 0; i < 32; ++i) {
      if ((bytes >> i & 1) != 0 && offset + i < memory->size_bytes) to[i] = from[i];
    }
  }
}

// Which bytes of the word at `address` differ from the shadow, in fours.
__device__ uint32_t compare(const Shadowed& memory, uint64_t address) {
  const uint64_t offset = address - memory.address;
  uint32_t changed = 0;
  if (offset < memory.size_bytes && offset + 32 <= memory.size_bytes) {
    for (int half = 0; half < 2; ++half) {
      const uint4 now = at<const uint4>(address)[half];
      const uint4 old = at<const uint4>(memory.shadow + offset)[half];
      const uint32_t bits = (now.x != old.x ? 0xF : 0) | (now.y != old.y ? 0xF0 : 0) |
                            (now.z != old.z ? 0xF00 : 0) | (now.w != old.w ? 0xF000 : 0);
      changed |= bits << 16 * half;
    }
    return changed;
  }
  for (int i = 0; i < 32; ++i) {
    if (offset + i >= memory.size_bytes) continue;
    const char now = at<const char>(address)[i];
    if (now != *at<const char>(memory.shadow + offset + i)) changed |= 1U << i;
  }
  return changed;
}

// An address between two allocations may be one that was moved off the start or end of either.
__device__ void note_pointer(Shadowed* list, uint32_t count, uint64_t value, Mailbox& mailbox) {
  constexpr uint64_t near_bytes = 1 << 20;
  const Shadowed& last = list[count - 1];
  if (value + near_bytes < list->address || value > last.address + last.size_bytes) return;
  Shadowed* before = find(list, count, &Shadowed::address, value);
  Shadowed* after = before == nullptr ? list : before + 1;
  const bool is_inside = before != nullptr && value - before->address < before->size_bytes;
  const auto take = [&](Shadowed& memory) {
    if (memory.is_pointed_to == 0) memory.is_pointed_to = mailbox.has_new_pointers = 1;
  };
  if (before != nullptr && value - before->address < before->size_bytes + near_bytes) take(*before);
  if (!is_inside && after != list + count && after->address - value < near_bytes) take(*after);
}

// Takes these bytes of the word at `address` for pointers, both as they are and as they were.
__device__ void note_pointers(Shadowed* list, uint32_t count, const Shadowed& memory,
                              uint64_t address, uint32_t bytes, Mailbox& mailbox) {
  for (uint64_t i = 0; i < 32; i += 8) {
    const uint64_t offset = address + i - memory.address;
    if ((bytes >> i & 0xFF) == 0 || offset >= memory.size_bytes || offset + 8 > memory.size_bytes)
      continue;
    const uint64_t now = *at<const uint64_t>(address + i);
    const uint64_t before = *at<const uint64_t>(memory.shadow + offset);
    note_pointer(list, count, now, mailbox);
    if (before != now) note_pointer(list, count, before, mailbox);
  }
}

// Returns the sheet's owner to clear once all threads are done, or null if the slot has none.
__device__ uint32_t* clear_sheet(const TileTable& table, uint32_t slot, bool was_written) {
  for (uint32_t probe = 0; probe < sheet_probes && table.sheets != nullptr; ++probe) {
    const uint32_t sheet = (slot + probe) & table.sheet_mask;
    if (table.sheet_owners[sheet] != slot + 1) continue;
    auto* own = reinterpret_cast<uint4*>(table.sheets[sheet].stores + threadIdx.x * 8);
    for (int i = 0; i < 4 && was_written; ++i) own[i] = {};
    return &table.sheet_owners[sheet];
  }
  return nullptr;
}

// Says whether atomics touched all the bytes of the tile, or hands over which.
__device__ uint32_t sort_atomics(TileBits& bits, Word word, uint32_t flags, TileBits& reported) {
  if ((flags & TileReport::atomic) == 0) return flags;
  const auto touched = static_cast<uint32_t>(word | word >> 32);
  const bool is_mixed =
      __syncthreads_or(static_cast<int>(touched & ~bits.atomic_bytes(threadIdx.x))) != 0;
  if (threadIdx.x < sizeof bits.atomics / 4) {
    if (is_mixed) reported.atomics[threadIdx.x] = bits.atomics[threadIdx.x];
    bits.atomics[threadIdx.x] = 0;
  }
  return is_mixed ? flags ^ TileReport::atomic ^ TileReport::mixed : flags;
}

__device__ void report(Mailbox& mailbox, uint32_t position, uint64_t key, uint32_t flags,
                       Word word) {
  __shared__ Bounds reads;
  __shared__ Bounds writes;
  __syncthreads();
  if (threadIdx.x == 0) reads = writes = {tile_bytes, 0, 0};
  __syncthreads();
  reads.add(static_cast<uint32_t>(word));
  writes.add(static_cast<uint32_t>(word >> 32));
  __syncthreads();
  if (reads.has_gaps() || writes.has_gaps() || (flags & TileReport::mixed) != 0) {
    flags |= TileReport::scattered;
    mailbox.bits[position].words[threadIdx.x] = word;
  }
  if (threadIdx.x != 0) return;
  mailbox.reports[position] = {key,        reads.first(), reads.end, writes.first(),
                               writes.end, flags,         position};
}

}  // namespace

// Reports and frees a round of the table's slots, from the `first` that was taken.
extern "C" __global__ void gridscope_collect(TileTable* table, Shadowed* list, uint32_t count,
                                             uint32_t first, Mailbox* mailbox) {
  if (blockIdx.x == 0 && threadIdx.x == 0) mailbox->counts = table->counts;
  if (blockIdx.x == 0 && first == 0 && table->counts.has_conflicts != 0) {
    for (uint32_t i = threadIdx.x; i < most_conflicts; i += blockDim.x) {
      mailbox->conflicts[i] = table->conflicts[i];
      table->conflicts[i] = {};
    }
  }
  const uint32_t end = min(table->counts.used, first + reports_per_round);
  for (uint32_t i = first + blockIdx.x; i < end; i += gridDim.x) {
    const uint32_t slot = table->used[i];
    TileBits& bits = table->bits[slot];
    const TileReport tile{.key = table->keys[slot], .flags = table->flags[slot]};
    const Word word = bits.words[threadIdx.x];
    const uint64_t address = tile.address() + threadIdx.x * 32;
    bits.words[threadIdx.x] = 0;
    if (const auto read = static_cast<uint32_t>(word); read != 0) {
      if (const Shadowed* memory = find(list, count, &Shadowed::address, address + 31))
        note_pointers(list, count, *memory, address, read, *mailbox);
    }
    if (word >> 32 != 0) refresh(list, count, address, word >> 32);
    uint32_t* owner = clear_sheet(*table, slot, word >> 32 != 0);
    report(*mailbox, i - first, tile.key,
           sort_atomics(bits, word, tile.flags, mailbox->bits[i - first]), word);
    if (threadIdx.x != 0) continue;
    table->keys[slot] = table->flags[slot] = 0;
    if (owner != nullptr) *owner = 0;
  }
}

// Reports the tiles that differ from their shadows, and updates those. If `*found` passes
// reports_per_round, some were left for the next call.
extern "C" __global__ void gridscope_scan(Shadowed* list, uint32_t count, uint64_t tiles,
                                          uint32_t* found, Mailbox* mailbox) {
  __shared__ uint32_t position;
  for (uint64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    Shadowed& memory = *find(list, count, &Shadowed::first_tile, tile);
    const uint64_t key = (memory.address >> tile_shift) + tile - memory.first_tile;
    const uint64_t address = (key << tile_shift) + threadIdx.x * 32;
    if (memory.is_variable != 0) note_pointers(list, count, memory, address, ~0U, *mailbox);
    const uint32_t changed = compare(memory, address);
    if (__syncthreads_or(static_cast<int>(changed)) == 0) continue;
    if (threadIdx.x == 0) position = atomicAdd(found, 1);
    __syncthreads();
    if (position >= reports_per_round) return;
    if (changed != 0) refresh(&memory, 1, address, changed);
    report(*mailbox, position, key, 0, Word{changed} << 32);
  }
}

}  // namespace gridscope::record
