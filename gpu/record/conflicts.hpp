// Judges two stores that threads of one launch make to the same bytes.
//
// Each 4 bytes that a launch stores have a record of their last store. A thread swaps its own in,
// and so meets the store before it. The two are ordered if its block has passed a barrier since. An
// atomic meets that record too, and leaves it there.
#pragma once

#include <bit>
#include <cstdint>

namespace gridscope::record {

// Nanoseconds since the launch began, in 20 bits. Later times get coarser, and never go back.
constexpr uint32_t short_time(uint64_t nanoseconds) {
  const uint64_t ticks = nanoseconds / 32;
#ifdef __CUDA_ARCH__
  const uint32_t halvings = 64 - __clzll(static_cast<int64_t>(ticks >> 16));
#else
  const uint32_t halvings = std::bit_width(ticks >> 16);
#endif
  return halvings > 30 ? (1 << 20) - 1
                       : (halvings << 15) + static_cast<uint32_t>(ticks >> halvings);
}

// Values that differ in one byte alone never get the same 10 bits.
constexpr uint32_t short_value(uint32_t value) {
  return (value ^ value >> 10 ^ value >> 20 ^ value >> 30) & 0x3FF;
}

inline constexpr uint32_t distinct_blocks = 1 << 20;

struct LastStore {
  uint64_t block : 20;  // counting x first, and modulo distinct_blocks
  uint64_t thread : 10;
  uint64_t bytes : 4;  // a bit for each; 0 if there was no store
  uint64_t time : 20;
  uint64_t value : 10;
};
static_assert(sizeof(LastStore) == 8);

// What the thread of the later store has done in this launch to wait for others. To acquire is to
// use an atomic, a volatile load or a barrier object: whatever could have been a lock or a flag.
struct Waiting {
  bool has_passed_barrier = false;
  uint32_t barrier_time = 0;
  bool warp_has_acquired = false;  // since that barrier
  bool block_has_acquired = false;
};

// What may excuse two stores. Whether it does depends on the kernel's code, which the host knows.
namespace doubt {
inline constexpr uint32_t acquired = 1;    // there may have been a lock, a flag or a grid's sync
inline constexpr uint32_t one_result = 2;  // equal values, perhaps from reads before a barrier
inline constexpr uint32_t one_warp = 4;    // the compiler drops a __syncwarp that changes nothing
inline constexpr uint32_t strong = 8;      // the later store is volatile, or an atomic store
inline constexpr uint32_t ordered = ~0U;   // beyond doubt
}  // namespace doubt

constexpr bool may_conflict(LastStore earlier, LastStore later) {
  return (earlier.bytes & later.bytes) != 0 &&
         (earlier.block != later.block || earlier.thread != later.thread);
}

// For two stores that may conflict. `was_read` says that the launch read the bytes first.
constexpr uint32_t doubts_about(LastStore earlier, LastStore later, bool is_one_instruction,
                                bool was_read, Waiting waiting) {
  const bool is_one_block = earlier.block == later.block;
  const bool is_one_warp = is_one_block && earlier.thread / 32 == later.thread / 32;
  // A barrier orders other blocks too once it follows an atomic, as in a sync of the grid.
  const uint32_t after_barrier = !waiting.has_passed_barrier  ? 0
                                 : is_one_block               ? doubt::one_result
                                 : waiting.block_has_acquired ? doubt::acquired
                                                              : 0;
  uint32_t doubts = 0;
  // A lane of this instruction may have made its store in an earlier one.
  if (!is_one_instruction || !is_one_warp || waiting.barrier_time > earlier.time) {
    const bool is_across_barrier = after_barrier != 0 && waiting.barrier_time >= earlier.time;
    if (is_across_barrier && is_one_block) return doubt::ordered;
    if (is_across_barrier || waiting.warp_has_acquired) doubts |= doubt::acquired;
    if (is_one_warp) doubts |= doubt::one_warp;
  }
  if (earlier.bytes == later.bytes && earlier.value != later.value) return doubts;
  // Two threads that each add 1 store equal values. So do those that read before a barrier and
  // then all store one result, which is correct.
  return was_read ? doubts | after_barrier : doubt::ordered;
}

// The first conflict with these doubts at one instruction of a launch, and how many there were.
struct Conflict {
  uint64_t key;  // 0 for a free place
  uint64_t address;
  uint64_t block;
  uint64_t count;
  uint32_t launch;
  uint32_t grid_id;
  uint32_t thread;
  uint32_t other_block;
  uint32_t other_thread;
  uint32_t was_read;
  uint32_t site;
  uint32_t doubts;
  uint32_t is_atomic;  // the later access
  uint32_t is_update;  // as updates_in has it; the host fills this in

  constexpr bool is_in_one_block() const { return block % distinct_blocks == other_block; }
};

// Half are for those without doubts, which the others must not crowd out.
inline constexpr uint32_t most_conflicts = 512;

}  // namespace gridscope::record
