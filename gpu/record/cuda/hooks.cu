// The functions that the Sanitizer API calls before each global-memory access of a patched kernel.
#include <sanitizer_patching.h>

#include "gpu/record/tiles.hpp"

namespace gridscope::record {
namespace {

using Word = unsigned long long;

constexpr uint32_t no_slot = ~0U;

__device__ __forceinline__ uint32_t slot_of(TileTable& table, Word key) {
  constexpr int most_probes = 128;
  Word hash = key * 0x9E3779B97F4A7C15ULL;
  hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL;
  const uint32_t step = static_cast<uint32_t>(hash >> 8) | 1;
  auto slot = static_cast<uint32_t>(hash >> 40);
  for (int probe = 0; probe < most_probes; ++probe, slot += step) {
    slot &= table.slot_mask;
    Word* place = reinterpret_cast<Word*>(table.keys) + slot;
    Word found = *place;  // a stale 0 only costs the exchange
    if (found == 0) {
      found = atomicCAS(place, 0, key);
      if (found == 0) table.used[atomicAdd(&table.used_count, 1)] = slot;
    }
    if (found == 0 || found == key) return slot;
    if (probe == 8 && *static_cast<volatile uint32_t*>(&table.overflowed) != 0) break;
  }
  table.overflowed = 1;
  return no_slot;
}

__device__ __forceinline__ void note_writer(TileTable& table, Word launch, Word begin, Word end) {
  const Word first = max(begin, static_cast<Word>(table.watched_address));
  const Word last = min(end, Word{table.watched_address} + table.watched_bytes);
  if (first >= last) return;
  const Word block = (Word{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const Word thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (Word byte = first; byte < last; ++byte) {
    reinterpret_cast<volatile Word*>(table.writers)[byte - table.watched_address] =
        min(block, Word{0xFFFFFFFF}) | thread << 32 | launch << 48;
  }
}

// `used` has a bit for each of the first 32 bytes that a load's result is taken from. For a load
// that the compiler has widened, versions 12.9 and 13.0 of the API give 0 on Hopper.
__device__ __forceinline__ SanitizerPatchResult note(void* data, Word address, uint32_t size_bytes,
                                                     bool reads, bool writes, uint32_t used = ~0U) {
  Word launch = reinterpret_cast<Word>(data) % launch_limit;
  if (launch == 0) return SANITIZER_PATCH_SUCCESS;
  TileTable& table = *reinterpret_cast<TileTable*>(static_cast<char*>(data) - launch);
  if (launch == launch_in_graph) {
    Word grid_id = 0;
    asm("mov.u64 %0, %%gridid;" : "=l"(grid_id));
    launch = launch_of_node(grid_id);
  }
  if (writes && table.watched_bytes != 0) note_writer(table, launch, address, address + size_bytes);
  const uint32_t flags =
      (reads && writes ? TileReport::atomic : 0) | (used == 0 ? TileReport::widened : 0);
  if (used == 0) used = ~0U;
  while (size_bytes > 0) {
    const uint32_t first = address % 32;
    const uint32_t count = min(size_bytes, 32 - first);
    const Word tile = address >> tile_shift << launch_bits >> launch_bits;
    const uint32_t slot = slot_of(table, launch << launch_shift | tile);
    if (slot == no_slot) break;
    Word* word = reinterpret_cast<Word*>(table.bits[slot].words) + address % tile_bytes / 32;
    const Word bytes = (((Word{1} << count) - 1) & used) << first;
    Word fresh = writes ? bytes << 32 : 0;
    if (reads) {
      const Word seen = *static_cast<volatile Word*>(word);
      fresh = (fresh | (bytes & ~(seen >> 32))) & ~seen;
    }
    if (fresh != 0) atomicOr(word, fresh);
    if (flags != 0 && (table.flags[slot] & flags) != flags) atomicOr(&table.flags[slot], flags);
    address += count;
    size_bytes -= count;
    used = ~0U;
  }
  return SANITIZER_PATCH_SUCCESS;
}

}  // namespace

extern "C" __device__ __noinline__ SanitizerPatchResult gridscope_access(
    void* data, uint64_t, void* address, uint32_t size_bytes, uint32_t flags, const void* value) {
  if ((flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) != 0) return SANITIZER_PATCH_SUCCESS;
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  const uint32_t used = !writes && value != nullptr ? *static_cast<const uint32_t*>(value) : ~0U;
  return note(data, reinterpret_cast<Word>(address), size_bytes, reads, writes, used);
}

extern "C" __device__ __noinline__ SanitizerPatchResult gridscope_async_copy(void* data, uint64_t,
                                                                             void* from, uint32_t,
                                                                             uint32_t size_bytes) {
  return note(data, reinterpret_cast<Word>(from), from == nullptr ? 0 : size_bytes, true, false);
}

extern "C" __device__ __noinline__ SanitizerPatchResult gridscope_bulk_load(
    void* data, uint64_t, uint64_t from, uint32_t, uint32_t, uint32_t blocks_and_mask, uint32_t) {
  return note(data, from, (blocks_and_mask & 0xFFFF) * 16, true, false);
}

extern "C" __device__ __noinline__ SanitizerPatchResult gridscope_bulk_store(void* data, uint64_t,
                                                                             uint64_t to, uint32_t,
                                                                             uint32_t blocks) {
  return note(data, to, blocks * 16, false, true);
}

extern "C" __device__ __noinline__ SanitizerPatchResult gridscope_bulk_reduce(void* data, uint64_t,
                                                                              uint64_t to, uint32_t,
                                                                              uint32_t blocks) {
  return note(data, to, blocks * 16, true, true);
}

}  // namespace gridscope::record
