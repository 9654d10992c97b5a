// The functions that the Sanitizer API calls from a patched kernel: before each access to global
// memory, and where threads wait for each other.
#include <sanitizer_patching.h>

#include "gpu/record/cuda/hook_access.cuh"
#include "gpu/record/library_level.hpp"
#include "gpu/record/tensor_map.hpp"

#define HOOK extern "C" __device__ __noinline__ SanitizerPatchResult

namespace gridscope::record {
namespace {

// Flags of an access that newer libraries set, and that the header in use may lack.
constexpr uint32_t scope_flags = 0xF0;
constexpr uint32_t write_only_flag = 0x100;

__device__ __forceinline__ SanitizerPatchResult note(void* data, const HookedAccess& access) {
  if (const Launch launch(data); launch.table != nullptr) mark(launch, access);
  return SANITIZER_PATCH_SUCCESS;
}

// The arguments of gridscope_access, in few registers.
struct HookCall {
  void* data;
  Word address;
  const void* value;
  uint32_t bits;  // the site, and from bits 16 and 22 on the size and the flags
  uint32_t lanes;

  __device__ Launch launch() const { return Launch(data); }
  __device__ uint32_t size_bytes() const { return bits >> 16 & 63; }
  __device__ bool has(uint32_t flags) const { return (bits & flags << 22) != 0; }
  __device__ bool writes() const { return has(SANITIZER_MEMORY_DEVICE_FLAG_WRITE); }
  __device__ bool is_atomic() const { return writes() && has(SANITIZER_MEMORY_DEVICE_FLAG_READ); }
  __device__ bool is_strong() const { return is_atomic() || has(scope_flags); }
  __device__ bool reads() const { return !writes() || (is_atomic() && !has(write_only_flag)); }

  __device__ HookedAccess store() const {
    return {
        bits & 0xFFFF,
        address,
        size_bytes(),
        reads(),
        true,
        size_bytes() << TileReport::store_widths_shift | (is_atomic() ? TileReport::atomic : 0)};
  }
  __device__ StoredValue stored_value() const {
    Word word =
        is_atomic() ? 0 : reinterpret_cast<Word>(value) | (is_strong() ? StoredValue::strong : 0);
    asm volatile("" : "+l"(word));  // or the compiler would keep its parts
    return {word};
  }
  // The mask says which bytes of a load are used. For a load that the compiler has widened,
  // versions 12.9 and 13.0 of the API give 0 on Hopper.
  __device__ HookedAccess load() const {
    const uint32_t used = value != nullptr ? *static_cast<const uint32_t*>(value) : ~0U;
    return {bits & 0xFFFF,
            address,
            size_bytes(),
            true,
            false,
            size_bytes() << TileReport::load_widths_shift | (used == 0 ? TileReport::widened : 0),
            used == 0 ? ~0U : used};
  }

  // What a node stores may be gone by the time that its graph is done.
  __device__ uint32_t lost_nans() const {
    return launch().number >= launch_in_graph && writes() && value != nullptr
               ? nans_in(value, size_bytes())
               : 0;
  }
  __device__ bool is_unusual() const {
    return (is_strong() && reads()) || (launch().notes & notes_blocks) != 0 ||
           (writes() && (launch().table->watched_bytes != 0 || lost_nans() != 0));
  }
};

__device__ __forceinline__ void note_unusual(const HookCall& call) {
  const Launch launch = call.launch();
  if (call.is_strong() && call.reads()) note_acquire(launch);
  if (const uint32_t nans = call.lost_nans(); nans != 0) {
    if (const uint32_t slot = slot_of(launch, call.address); slot != no_slot)
      raise_flags(*launch.table, slot, nans << TileReport::nans_shift);
  }
  mark_details(launch, call.writes() ? call.store() : call.load());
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
  HookCall call{data, reinterpret_cast<Word>(pointer), value,
                site_of(pc) | min(size_bytes, 32U) << 16 | flags << 22, __activemask()};
  asm volatile("" : "+r"(call.bits));
  if (call.launch().table == nullptr || call.has(SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) ||
      size_bytes == 0)
    return SANITIZER_PATCH_SUCCESS;
  if (call.is_unusual()) {
    const Parked parked(call);
    note_unusual(parked.get());
    call = parked.get();
  }
  if (call.writes()) {
    note_access<true>(call.launch(), call.lanes, call.store(), call.stored_value());
  } else {
    note_access<false>(call.launch(), call.lanes, call.load());
  }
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
    return note(data, {site_of(pc), to, blocks * 16, false, true, TileReport::bulk_store});
  for (uint32_t i = 0; i < blocks; ++i)
    mark(launch, {site_of(pc), to + 16 * i, 16, false, true, TileReport::bulk_store,
                  blocks_and_mask >> 16});
  return SANITIZER_PATCH_SUCCESS;
}

HOOK gridscope_bulk_reduce(void* data, uint64_t pc, uint64_t to, uint32_t, uint32_t blocks) {
  return note(data, {site_of(pc), to, (blocks & 0xFFFF) * 16, true, true, TileReport::atomic});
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
      raise_flags(*launch.table, slot, TileReport::unknown_tensor_map);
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
