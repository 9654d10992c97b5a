// The functions that the Sanitizer API calls from a patched kernel: before each access to global
// memory, and where threads wait for each other.
#include <sanitizer_patching.h>

#include "gpu/record/cuda/hook_conflicts.cuh"
#include "gpu/record/library_level.hpp"
#include "gpu/record/tensor_map.hpp"

#define HOOK extern "C" __device__ __noinline__ SanitizerPatchResult

namespace gridscope::record {
namespace {

// Flags of an access that newer libraries set, and that the header in use may lack.
constexpr uint32_t scope_flags = 0xF0;
constexpr uint32_t write_only_flag = 0x100;

// The lanes that are here together, with the same address.
__device__ __forceinline__ uint32_t peers_at([[maybe_unused]] uint32_t lanes,
                                             [[maybe_unused]] Word address) {
#if __CUDA_ARCH__ >= 700
  return __match_any_sync(lanes, address);
#else
  return 0;
#endif
}

__device__ __forceinline__ SanitizerPatchResult note(void* data, const HookedAccess& access) {
  if (const Launch launch(data); launch.table != nullptr) mark(launch, access);
  return SANITIZER_PATCH_SUCCESS;
}

// Whether the next lane does not reach further into the same sector, and so speak for this one.
__device__ __forceinline__ bool is_furthest(uint32_t lanes, Word address) {
  const uint32_t lane = Launch::thread() % 32;
  const Word next = __shfl_down_sync(lanes, address, 1);
  return (lanes >> lane & 2) == 0 || next < address ||
         next / Witness::sector_bytes != address / Witness::sector_bytes;
}

// Neighbouring lanes mostly access neighbouring bytes. One lane then marks them for all those of a
// word, which would otherwise queue at it. All the lanes must call this.
__device__ __forceinline__ uint32_t mark_together(Launch launch, uint32_t lanes,
                                                  HookedAccess access, bool is_plain) {
  const uint32_t lane = Launch::thread() % 32;
  const Word key = is_plain ? access.address ^ Word{site_of(access.pc)} << 48 : 0;
  const Word before = __shfl_up_sync(lanes, key, 1);
  const bool follows = is_plain && (lanes << 1 >> lane & 1) != 0 && access.address % 32 != 0 &&
                       before + access.size_bytes == key;
  const uint32_t leaders = ~__ballot_sync(lanes, static_cast<int>(follows));
  uint32_t slot = no_slot;
  if (!follows) {
    access.size_bytes *= __ffs(static_cast<int>(leaders >> lane >> 1 | 1U << (31 - lane)));
    if (is_plain) access.used = ~0U;
    slot = mark(launch, access);
  }
  return __shfl_sync(lanes, slot,
                     31 - __clz(static_cast<int>(leaders << (31 - lane) >> (31 - lane))));
}

// A bit for each Float as which the value holds a NaN.
__device__ __forceinline__ uint32_t nans_in(const void* value, uint32_t size_bytes) {
  uint32_t kinds = 0;
  for (uint32_t at = 0; at + 2 <= size_bytes; at += 2) {
    const uint32_t high = static_cast<const uint16_t*>(value)[at / 2] & 0x7FFF;
    if (high > 0x7C00) kinds |= 1;
    // Every NaN that arithmetic gives has the highest bit of its fraction set.
    if (high > 0x7F80) kinds |= at % 4 == 2 ? 6 : 2;
    if (high > 0x7FF0 && at % 8 == 6) kinds |= 8;
  }
  return kinds;
}

// Many blocks load the same box of a matrix, and one thread notes a box far slower than it loads.
__device__ __forceinline__ bool is_new_box(Launch launch, const TensorBox& box) {
  const Word hash = mixed_bits(mixed_bits(box.address_of(0) ^ Word{launch.number} << 48) ^
                               box.address_of(box.rows() - 1) << 12 ^ box.row_bytes() ^
                               mixed_bits(Clock(*launch.table).start + box.rows()));
  Word* place = reinterpret_cast<Word*>(launch.table->boxes) + (hash >> 40) % remembered_boxes;
  return atomicExch(place, hash) != hash;
}

}  // namespace

HOOK gridscope_access(void* data, uint64_t pc, void* pointer, uint32_t size_bytes, uint32_t flags,
                      const void* value) {
  const auto address = reinterpret_cast<Word>(pointer);
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  const bool is_atomic = writes && (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const uint32_t lanes = __activemask();
  const uint32_t peers = writes && !is_atomic ? peers_at(lanes, address) : 0;
  const bool is_witness = is_furthest(lanes, address);
  const Launch launch(data);
  if (launch.table == nullptr) return SANITIZER_PATCH_SUCCESS;
  if ((flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) != 0) size_bytes = 0;
  HookedAccess access{pc, address, size_bytes,
                      !writes || (is_atomic && (flags & write_only_flag) == 0), writes};
  if (is_atomic) access.flags = TileReport::atomic;
  // The mask says which bytes of a load are used. For a load that the compiler has widened,
  // versions 12.9 and 13.0 of the API give 0 on Hopper.
  if (!writes && value != nullptr) access.used = *static_cast<const uint32_t*>(value);
  if (access.used == 0) {
    access.flags = TileReport::widened;
    access.used = ~0U;
  }
  // What a node stores may be gone by the time that its graph is done.
  if (launch.number >= launch_in_graph && writes && value != nullptr)
    access.flags |= nans_in(value, size_bytes) << TileReport::nans_shift;
  const bool is_plain = access.flags == 0 && size_bytes - 1 < 16 &&
                        ~access.used << (32 - size_bytes) == 0 &&
                        (!writes || launch.table->watched_bytes == 0);
  if (Launch::thread() % 32 == __ffs(static_cast<int>(lanes)) - 1)
    access.flags |=
        size_bytes << (writes ? TileReport::store_widths_shift : TileReport::load_widths_shift);
  const uint32_t slot = mark_together(launch, lanes, access, is_plain);
  if (size_bytes == 0) return SANITIZER_PATCH_SUCCESS;
  if (is_witness && slot != no_slot)
    note_witness(launch, slot, writes, pc, address + size_bytes - 1);
  const bool is_strong = is_atomic || (flags & scope_flags) != 0;
  if (is_strong && access.reads) note_acquire(launch);
  if (!is_strong && writes && value != nullptr && slot != no_slot)
    check_store(launch, slot, {pc, address, size_bytes, value, peers});
  return SANITIZER_PATCH_SUCCESS;
}

// Older libraries leave the last parameter as they find it.
HOOK gridscope_async_copy(void* data, uint64_t, void* from, uint32_t, uint32_t size_bytes,
                          uint32_t zero_fill_bytes) {
  const Launch launch(data);
  if (launch.table == nullptr || from == nullptr) return SANITIZER_PATCH_SUCCESS;
  if (launch.table->level >= level::cuda_13_5) size_bytes -= min(zero_fill_bytes, size_bytes);
  return note(data,
              {0, reinterpret_cast<Word>(from), size_bytes, true, false, TileReport::async_copy});
}

HOOK gridscope_bulk_load(void* data, uint64_t, uint64_t from, uint32_t, uint32_t,
                         uint32_t blocks_and_mask, uint32_t) {
  return note(data, {0, from, (blocks_and_mask & 0xFFFF) * 16, true, false});
}

// The mask has a bit for each byte of every block of 16.
HOOK gridscope_bulk_store(void* data, uint64_t pc, uint64_t to, uint32_t, uint32_t blocks_and_mask,
                          uint32_t has_mask) {
  const Launch launch(data);
  const uint32_t blocks = blocks_and_mask & 0xFFFF;
  if (launch.table == nullptr || launch.table->level < level::cuda_13_3 || has_mask == 0)
    return note(data, {pc, to, blocks * 16, false, true});
  for (uint32_t i = 0; i < blocks; ++i)
    mark(launch, {pc, to + 16 * i, 16, false, true, 0, blocks_and_mask >> 16});
  return SANITIZER_PATCH_SUCCESS;
}

HOOK gridscope_bulk_reduce(void* data, uint64_t pc, uint64_t to, uint32_t, uint32_t blocks) {
  return note(data, {pc, to, (blocks & 0xFFFF) * 16, true, true, TileReport::atomic});
}

// All the lanes that get here have the same arguments, and share the rows out.
HOOK gridscope_tensor_load(void* data, uint64_t, uint64_t map, uint32_t, uint32_t, int32_t x0,
                           int32_t x1, int32_t x2, int32_t x3, int32_t x4, uint32_t, uint32_t,
                           uint32_t, uint32_t mode) {
  const Launch launch(data);
  if (launch.table == nullptr) return SANITIZER_PATCH_SUCCESS;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const TensorBox box(*reinterpret_cast<const TensorBox::Words*>(map),
                      {x0, x1, x2, x3, x4});  // NOLINT
#if __CUDA_ARCH__ / 100 != 9
  mode = ~0U;  // the layout of a map is known for Hopper alone
#endif
  if (mode != 0 || !box.is_known()) {
    if (const uint32_t slot = slot_of(launch, box.address_of(0)); slot != no_slot)
      atomicOr(&launch.table->flags[slot], TileReport::unknown_tensor_map);
    return SANITIZER_PATCH_SUCCESS;
  }
  if (box.rows() == 0) return SANITIZER_PATCH_SUCCESS;
  const uint32_t lanes = __activemask();
  const uint32_t rank = __popc(lanes & ((1U << Launch::thread() % 32) - 1));
  if (__ballot_sync(lanes, rank == 0 && is_new_box(launch, box)) == 0)
    return SANITIZER_PATCH_SUCCESS;
  for (uint32_t row = rank; row < box.rows(); row += __popc(lanes))
    mark(launch, {0, box.address_of(row), box.row_bytes(), true, false});
  return SANITIZER_PATCH_SUCCESS;
}

HOOK gridscope_barrier_passed(void* data, uint64_t, uint32_t, uint32_t, uint32_t) {
  if (const Launch launch(data); launch.table != nullptr) note_barrier(launch);
  return SANITIZER_PATCH_SUCCESS;
}

// For barrier objects and a cluster's barrier. It needs none of their own parameters.
HOOK gridscope_other_barrier(void* data, uint64_t) {
  if (const Launch launch(data); launch.table != nullptr) note_acquire(launch);
  return SANITIZER_PATCH_SUCCESS;
}

}  // namespace gridscope::record
