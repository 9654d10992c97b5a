// Judges two stores that threads of one launch make to the same bytes.
//
// Each 4 bytes that a launch stores have a record of their last store. A thread swaps its own in,
// and so meets the store before it. The two are ordered if this thread has passed a barrier since,
// or may have taken a lock or seen a flag. Each doubt counts as order, so that a conflict is sure.
#pragma once

#include <cstdint>

namespace gridscope::record {

// Nanoseconds since the launch began, in 20 bits. Later times get coarser, and never go back.
constexpr uint32_t short_time(uint64_t nanoseconds) {
  uint64_t ticks = nanoseconds / 32;
  uint32_t halvings = 0;
  for (; ticks >= 1 << 16; ticks /= 2) ++halvings;
  return halvings > 30 ? (1 << 20) - 1 : (halvings << 15) + static_cast<uint32_t>(ticks);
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

constexpr bool may_conflict(LastStore earlier, LastStore later, bool is_one_instruction) {
  if ((earlier.bytes & later.bytes) == 0) return false;
  // The compiler drops a __syncwarp that changes nothing, so order within a warp cannot be seen.
  return is_one_instruction
             ? earlier.block != later.block || earlier.thread != later.thread
             : earlier.block != later.block || earlier.thread / 32 != later.thread / 32;
}

// For two stores that may conflict. `was_read` says that the launch read the bytes first.
constexpr bool do_conflict(LastStore earlier, LastStore later, bool is_one_instruction,
                           bool was_read, Waiting waiting) {
  const bool is_one_block = earlier.block == later.block;
  const bool is_one_warp = is_one_block && earlier.thread / 32 == later.thread / 32;
  // A barrier orders other blocks too once it follows an atomic, as in a sync of the grid.
  const bool barrier_counts =
      waiting.has_passed_barrier && (is_one_block || waiting.block_has_acquired);
  if (!(is_one_instruction && is_one_warp) &&
      (waiting.warp_has_acquired || (barrier_counts && waiting.barrier_time >= earlier.time))) {
    return false;
  }
  if (earlier.bytes == later.bytes && earlier.value != later.value) return true;
  // Two threads that each add 1 store equal values. So do those that read before a barrier and
  // then all store one result, which is correct.
  return was_read && !barrier_counts;
}

// The first conflict at one instruction of a launch, with how many there were.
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

  constexpr bool is_in_one_block() const { return block % distinct_blocks == other_block; }
};

inline constexpr uint32_t most_conflicts = 256;

}  // namespace gridscope::record
