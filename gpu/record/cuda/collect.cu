// The recorder's own kernels: they empty the table of tiles, and find changes that no hook saw.
#include "gpu/record/cuda/collect_summaries.cuh"

namespace gridscope::record {
namespace {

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
    const auto own = static_cast<int>(bits);
    const uint32_t count = sum_in_warp<uint32_t>(__popc(bits));
    if (count == 0) return;
    const uint32_t at = threadIdx.x * 32;
    const uint32_t low = ~most_in_warp<uint32_t>(bits != 0 ? ~(at + __ffs(own) - 1) : 0);
    const uint32_t high = most_in_warp<uint32_t>(bits != 0 ? at + 32 - __clz(own) : 0);
    if (threadIdx.x % 32 != 0) return;
    atomicMin(&begin, low);
    atomicMax(&end, high);
    atomicAdd(&bytes, count);
  }
  __device__ uint32_t first() const { return bytes == 0 ? 0 : begin; }
  __device__ bool has_gaps() const { return bytes != end - first(); }
};

// How many of a sorted list are at most `value`.
template <class Item, class Key>
__device__ uint32_t count_up_to(const Item* list, uint32_t count, uint64_t value, Key key_of) {
  uint32_t low = 0;
  while (low < count) {
    const uint32_t middle = (low + count) / 2;
    if (key_of(list[middle]) <= value) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// The last of the list that starts at or before the address; null if there is none.
__device__ Shadowed* find(Shadowed* list, uint32_t count, uint64_t address) {
  count = count_up_to(list, count, address, [](const Shadowed& one) { return one.address; });
  return count == 0 ? nullptr : list + count - 1;
}

// Those of the bytes that lie in shadowed memory, with the summary that they count for.
__device__ WrittenWord written_word(const Readout& in, uint32_t launch, uint64_t address,
                                    uint32_t bytes, WordStores stores = {}) {
  const Shadowed* memory = bytes != 0 ? find(in.list, in.count, address) : nullptr;
  if (memory == nullptr || address - memory->address >= memory->size_bytes) return {address};
  if (const uint64_t left = memory->address + memory->size_bytes - address; left < 32)
    bytes &= (1U << left) - 1;
  const uint32_t cuts =
      count_up_to(in.cuts, in.cut_count, address, [](uint64_t cut) { return cut; });
  const uint64_t start = max(memory->address, cuts == 0 ? 0 : in.cuts[cuts - 1]);
  return {address, bytes, uint64_t{launch} << 48 | start, stores};
}

// Brings the shadow of these bytes of the word at `address` up to date. Returns whether it
// differed.
__device__ bool refresh(Shadowed* list, uint32_t count, uint64_t address, uint32_t bytes) {
  bool differs = false;
  const Shadowed* memory = find(list, count, address + 31);
  const auto* from = at<const char>(address);
  // Variables may be smaller than a word, so several can share one.
  for (; memory != nullptr && memory->address + memory->size_bytes > address;
       memory = memory == list ? nullptr : memory - 1) {
    const uint64_t offset = address - memory->address;
    auto* to = at<char>(memory->shadow + offset);
    if (bytes == ~0U && offset < memory->size_bytes && offset + 32 <= memory->size_bytes) {
      for (int half = 0; half < 2; ++half) {
        const uint4 now = reinterpret_cast<const uint4*>(from)[half];
        uint4& old = reinterpret_cast<uint4*>(to)[half];
        if (now.x == old.x && now.y == old.y && now.z == old.z && now.w == old.w) continue;
        old = now;
        differs = true;
      }
      return differs;
    }
    for (int i = 0; i < 32; ++i) {
      if ((bytes >> i & 1) == 0 || offset + i >= memory->size_bytes || to[i] == from[i]) continue;
      to[i] = from[i];
      differs = true;
    }
  }
  return differs;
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
  // A pointer with a tag in its top bits counts only if it is exact, or any data might.
  constexpr uint64_t address_bits = (uint64_t{1} << 48) - 1;
  const bool is_tagged = value > address_bits;
  value &= address_bits;
  if (value + near_bytes < list->address || value > last.address + last.size_bytes) return;
  Shadowed* before = find(list, count, value);
  if (is_tagged && (before == nullptr || value != before->address)) return;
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
    // In a packed struct, this may be the high half of one.
    if (offset != 0 && static_cast<uint32_t>(now) >> 8 == memory.address >> 40)
      note_pointer(list, count, now << 32 | *at<const uint32_t>(address + i - 4), mailbox);
  }
}

// -1 if the owner has none. The lanes of a warp call it together, and each looks in one place.
template <class Sheet>
__device__ int sheet_number(const SheetPool<Sheet>& pool, uint32_t owner) {
  if (pool.sheets == nullptr) return -1;
  const uint32_t sheet = pool.place(owner, threadIdx.x % SheetPool<Sheet>::probes);
  return static_cast<int>(most_in_warp(pool.owners[sheet] == owner + 1 ? sheet + 1 : 0)) - 1;
}

// For TileReport::sites. Tiles mostly repeat a few patterns, so each goes to the host only once.
__device__ uint64_t report_sites(const Readout& in, uint32_t slot, int sheet, uint32_t written) {
  __shared__ Word hash;
  __shared__ uint32_t position;
  TileTable& table = *in.table;
  const uint32_t both = table.sites[slot];
  if ((both & both >> 16) == 0) return both == 0 ? 0 : (both & 0xFFFF) + 1;
  if (sheet < 0 || table.site_sheets == nullptr) return 0;
  if (threadIdx.x == 0) hash = 0;
  __syncthreads();
  const uint16_t* own = table.site_sheets[sheet].sites + threadIdx.x * 32;
  const auto site_at = [&](int i) { return (written >> i & 1) != 0 ? own[i] : no_site; };
  if (written != 0) {
    Word part = threadIdx.x + 1;
    for (int i = 0; i < 32; ++i)
      part = (part ^ part >> 29 ^ site_at(i) << 8) * 0x9E3779B97F4A7C15ULL;
    atomicAdd(&hash, part ^ part >> 32);
  }
  __syncthreads();
  const Word whole = hash | TileReport::first_sheet_hash;
  if (threadIdx.x == 0) {
    Word* sent = reinterpret_cast<Word*>(table.sent_site_sheets) + whole % remembered_site_sheets;
    const bool is_new = atomicExch(sent, whole) != whole;
    position = is_new ? atomicAdd(&table.counts.site_sheets, 1) : ~0U;
    if (position < in.site_sheet_room) in.mailbox->site_sheet_hashes[position] = whole;
    if (is_new && position >= in.site_sheet_room) *sent = 0;
  }
  __syncthreads();
  for (int i = 0; i < 32 && position < in.site_sheet_room; i += 4) {
    reinterpret_cast<ushort4*>(in.mailbox->site_sheets[position].sites)[threadIdx.x * 8 + i / 4] = {
        site_at(i), site_at(i + 1), site_at(i + 2), site_at(i + 3)};
  }
  return whole;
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

__device__ void report(const Readout& in, uint32_t position, uint64_t key, uint32_t flags,
                       Word word, uint64_t sites = 0) {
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
    in.details->bits[position].words[threadIdx.x] = word;
  }
  if (threadIdx.x != 0) return;
  in.mailbox->reports[position] = {key,        reads.first(), reads.end, writes.first(),
                                   writes.end, flags,         position,  sites};
}

__device__ void add_to_fingerprint(TileTable& table, const uint64_t (&parts)[4]) {
  const Word hash = sum_in_warp<Word>(write_hash::of_word(parts, 0));
  if (threadIdx.x % 32 == 0) atomicAdd(reinterpret_cast<Word*>(&table.counts.fingerprint), hash);
}

// Reports the slot and clears it, and brings the shadow of its tile up to date.
__device__ void collect_slot(const Readout& in, uint32_t slot, uint32_t position,
                             WarpSummary& summary) {
  TileTable& table = *in.table;
  Mailbox& mailbox = *in.mailbox;
  TileBits& bits = table.bits[slot];
  const TileReport tile{.key = table.keys[slot], .flags = table.flags[slot]};
  const Word word = bits.words[threadIdx.x];
  const uint64_t address = tile.address() + threadIdx.x * 32;
  const auto read = static_cast<uint32_t>(word);
  const auto written = static_cast<uint32_t>(word >> 32);
  const int sheet = sheet_number(table.stores, slot);
  const int inner = sheet < 0 ? -1 : sheet_number(table.inner, sheet);
  const WordStores stores{sheet < 0 ? nullptr : table.stores.sheets[sheet].stores + threadIdx.x * 8,
                          inner < 0 ? nullptr : table.inner.sheets[inner].stores[threadIdx.x * 8]};
  bits.words[threadIdx.x] = 0;
  bool differs = false;
  if ((tile.flags & TileReport::of_block) == 0) {
    if (const Shadowed* memory = read != 0 ? find(in.list, in.count, address + 31) : nullptr)
      note_pointers(in.list, in.count, *memory, address, read, mailbox);
    differs = written != 0 && refresh(in.list, in.count, address, written);
    summary.take(written_word(in, tile.launch(), address, written, stores));
  }
  if (written != 0) stores.clear();
  if (threadIdx.x < sizeof(TileWitnesses) / 8) {
    Word& witness = reinterpret_cast<Word*>(table.witnesses + slot)[threadIdx.x];
    reinterpret_cast<Word*>(in.details->witnesses + position)[threadIdx.x] = witness;
    witness = 0;
  }
  const uint64_t sites = report_sites(in, slot, sheet, written);
  const uint32_t atomics =
      (tile.flags & TileReport::atomic) != 0 ? bits.atomic_bytes(threadIdx.x) : 0;
  add_to_fingerprint(table, {address, word, Word{tile.flags} << 32 | atomics, sites});
  const uint32_t changed =
      __syncthreads_or(static_cast<int>(differs)) != 0 ? TileReport::changed : 0;
  report(in, position, tile.key,
         sort_atomics(bits, word, tile.flags, in.details->bits[position]) | changed, word, sites);
  if (threadIdx.x != 0) return;
  table.keys[slot] = table.flags[slot] = table.sites[slot] = 0;
  if (sheet >= 0) table.stores.owners[sheet] = 0;
  if (inner >= 0) table.inner.owners[inner] = 0;
}

}  // namespace

// Takes a round of the table's slots, from the `first` that was taken.
extern "C" __global__ void gridscope_collect(Readout in, uint32_t first) {
  const uint32_t end = min(in.table->counts.used, first + reports_per_round);
  WarpSummary summary(*in.table);
  for (uint32_t i = first + blockIdx.x; i < end; i += gridDim.x)
    collect_slot(in, in.table->used[i], i - first, summary);
  summary.flush();
}

// Reports the tiles that differ from their shadows, and updates those. If `changed_tiles` passes
// reports_per_round, some were left for the next call.
extern "C" __global__ void gridscope_scan(Readout in, const ScanRange* ranges, uint32_t count,
                                          uint64_t tiles) {
  __shared__ uint32_t position;
  WarpSummary summary(*in.table);
  for (uint64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const ScanRange& range = ranges
        [count_up_to(ranges, count, tile, [](const ScanRange& one) { return one.first_tile; }) - 1];
    Shadowed& memory = in.list[range.shadowed];
    const uint64_t key = (range.address >> tile_shift) + tile - range.first_tile;
    const uint64_t address = (key << tile_shift) + threadIdx.x * 32;
    if (memory.is_variable != 0)
      note_pointers(in.list, in.count, memory, address, ~0U, *in.mailbox);
    const uint32_t changed = compare(memory, address);
    if (__syncthreads_or(static_cast<int>(changed)) == 0) continue;
    if (threadIdx.x == 0) position = atomicAdd(&in.table->counts.changed_tiles, 1);
    __syncthreads();
    if (position >= reports_per_round) break;
    if (changed != 0) refresh(&memory, 1, address, changed);
    summary.take(written_word(in, 0, address, changed));
    report(in, position, key, 0, Word{changed} << 32);
  }
  summary.flush();
}

// For a copy, of rows that are `pitch_bytes` apart from `begin` to `end`.
extern "C" __global__ void gridscope_summarise(Readout in, uint32_t number, uint64_t begin,
                                               uint64_t end, uint64_t width_bytes,
                                               uint64_t pitch_bytes) {
  WarpSummary summary(*in.table);
  for (uint64_t tile = (begin >> tile_shift) + blockIdx.x; tile << tile_shift < end;
       tile += gridDim.x) {
    const uint64_t address = (tile << tile_shift) + threadIdx.x * 32;
    const uint64_t first = max(address, begin);
    uint64_t column = (first - begin) % pitch_bytes;
    uint32_t bytes =
        first == address && address + 32 <= end && column + 32 <= width_bytes ? ~0U : 0;
    for (uint64_t at = first; bytes != ~0U && at < min(address + 32, end); ++at) {
      if (column < width_bytes) bytes |= 1U << (at - address);
      if (++column == pitch_bytes) column = 0;
    }
    summary.take(written_word(in, number, address, bytes));
  }
  summary.flush();
}

// One block runs it after each of the others, to hand over what they have counted. The table keeps
// its own counts until a round has reached slot `end`.
extern "C" __global__ void gridscope_hand_over(Readout in, uint32_t end) {
  constexpr uint32_t words = sizeof(Summary) / 8;
  TileTable& table = *in.table;
  const TableCounts counts = table.counts;
  for (uint32_t i = threadIdx.x; i < counts.summaries * words; i += blockDim.x) {
    Word& word =
        reinterpret_cast<Word*>(table.summaries + table.used_summaries[i / words])[i % words];
    reinterpret_cast<Word*>(in.mailbox->summaries)[i] = word;
    word = 0;
  }
  const bool is_done = end >= counts.used;
  for (uint32_t i = threadIdx.x; is_done && counts.has_conflicts != 0 && i < most_conflicts;
       i += blockDim.x) {
    in.mailbox->conflicts[i] = table.conflicts[i];
    table.conflicts[i] = {};
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  in.mailbox->counts = counts;
  table.counts.summaries = table.counts.site_sheets = table.counts.changed_tiles = 0;
  if (is_done) table.counts = {};
}

}  // namespace gridscope::record
