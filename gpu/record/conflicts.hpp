// Judges two stores that threads of one launch make to the same bytes.
//
// Each address that a launch stores to has a record of its last store; a wide store counts as
// several of 4 bytes. A thread swaps its own record in, and so meets the store before it. The two
// are ordered if its block has passed a barrier since. An atomic meets that record too, and leaves
// its own only where there is none.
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

inline constexpr uint32_t distinct_blocks = 1 << 20;

// Which of 4 bytes a store covers. Its lowest bit is their count.
constexpr uint32_t part_of(uint32_t offset, uint32_t size_bytes) { return 2 * offset + size_bytes; }

// One word, which is 0 if there was no store. Bit fields would cost a hook too many registers.
struct LastStore {
  static constexpr uint32_t exact_values = 256;

  uint64_t bits = 0;

  // Without a value, it stands for an atomic. An access is early if no warp has passed a barrier
  // yet. Its time is then of no use, and those bits hold more of the value.
  static constexpr LastStore of(uint32_t block, uint32_t thread, uint32_t part, bool is_early,
                                uint32_t time) {
    return {block % distinct_blocks | thread << 20 | uint64_t{part} << 30 |
            uint64_t{is_early ? 1 : time << 1} << 33};
  }
  // The divisors are primes, so early values are confused only if they are 797,964,053 apart, or a
  // multiple of that.
  constexpr LastStore with_value(uint32_t value) const {
    const uint32_t code = 1 + (value < exact_values ? value : exact_values + value % 761);
    return {bits | uint64_t{code << 20 | (is_early() ? value % 1048573 : 0)} << 34};
  }

  constexpr uint32_t block() const { return field(0, 20); }  // counting x first
  constexpr uint32_t thread() const { return field(20, 10); }
  constexpr uint32_t part() const { return field(30, 3); }
  constexpr bool is_early() const { return field(33, 1) != 0; }
  constexpr int32_t time() const { return is_early() ? -1 : static_cast<int32_t>(field(34, 20)); }
  constexpr bool is_atomic() const { return code() == 0; }
  // A bit for each.
  constexpr uint32_t bytes() const {
    const uint32_t count = part() & -part();
    return ((1U << count) - 1) << (part() - count) / 2;
  }

  constexpr bool surely_differs(LastStore other) const {
    return part() == other.part() && (bits ^ other.bits) >> (are_early(other) ? 34 : 54) != 0;
  }
  constexpr bool has_value_of(LastStore other) const {
    return part() == other.part() && !surely_differs(other) &&
           (code() <= exact_values || are_early(other));
  }

 private:
  constexpr uint32_t field(int first, int count) const {
    return static_cast<uint32_t>(bits >> first) & ((1U << count) - 1);
  }
  constexpr uint32_t code() const { return field(54, 10); }
  constexpr bool are_early(LastStore other) const { return is_early() && other.is_early(); }
};

// What the thread of the later store has done in this launch to wait for others. To acquire is to
// use an atomic, a volatile load or a barrier object: whatever could have been a lock or a flag.
struct Waiting {
  bool has_passed_barrier = false;
  int32_t barrier_time = 0;
  bool warp_has_acquired = false;  // since that barrier
  bool block_has_acquired = false;
};

// What may excuse two stores. Whether it does depends on the kernel's code, which the host knows.
namespace doubt {
inline constexpr uint32_t acquired = 1;     // there may have been a lock, a flag or a grid's sync
inline constexpr uint32_t one_result = 2;   // equal values, perhaps from reads before a barrier
inline constexpr uint32_t one_warp = 4;     // the compiler drops a __syncwarp that changes nothing
inline constexpr uint32_t strong = 8;       // the later store is volatile, or an atomic store
inline constexpr uint32_t alike = 16;       // the records do not show whether the values differ
inline constexpr uint32_t same_value = 32;  // stored to bytes that were read, perhaps as a flag
inline constexpr uint32_t ordered = ~0U;    // beyond doubt
}  // namespace doubt

// What the code shows of a store.
namespace store_kind {
inline constexpr uint32_t follows_load = 1;  // of the same address, with no barrier in between
inline constexpr uint32_t ignores_old_value = 2;
}  // namespace store_kind

constexpr bool may_conflict(LastStore earlier, LastStore later) {
  return (earlier.bytes() & later.bytes()) != 0 && !(earlier.is_atomic() && later.is_atomic()) &&
         (earlier.block() != later.block() || earlier.thread() != later.thread());
}

// The lanes that store to one address with one instruction.
enum class Peers : uint8_t { others, agreeing, differing };  // `others`: the earlier lane is none

// For two stores that may conflict. `was_read` says that the launch read the bytes first.
constexpr uint32_t doubts_about(LastStore earlier, LastStore later, Peers peers, bool was_read,
                                Waiting waiting) {
  const bool is_one_block = earlier.block() == later.block();
  const bool is_one_warp = is_one_block && earlier.thread() / 32 == later.thread() / 32;
  // A barrier orders other blocks too once it follows an atomic, as in a sync of the grid.
  const uint32_t after_barrier = !waiting.has_passed_barrier  ? 0
                                 : is_one_block               ? doubt::one_result
                                 : waiting.block_has_acquired ? doubt::acquired
                                                              : 0;
  // A lane of this instruction may have made its store in an earlier one.
  const bool is_one_instruction =
      is_one_warp && peers != Peers::others && !earlier.is_atomic() && !later.is_atomic() &&
      !(peers == Peers::agreeing && earlier.surely_differs(later)) &&
      !(waiting.has_passed_barrier && waiting.barrier_time > earlier.time());
  uint32_t doubts = 0;
  if (!is_one_instruction) {
    const bool is_across_barrier = after_barrier != 0 && waiting.barrier_time >= earlier.time();
    if (is_across_barrier && is_one_block) return doubt::ordered;
    if (is_across_barrier || waiting.warp_has_acquired) doubts |= doubt::acquired;
    if (is_one_warp) doubts |= doubt::one_warp;
  }
  if (later.is_atomic()) return (doubts & doubt::one_warp) | doubt::acquired;
  // A thread may learn from its own atomic that it is the last, and then needs no fence to store.
  if (earlier.is_atomic()) return (doubts & doubt::acquired) != 0 ? doubt::ordered : doubts;
  if (earlier.surely_differs(later)) return doubts;
  // Two threads that each add 1 store equal values. So do those that set a flag if it is not set,
  // or that read before a barrier and then all store one result, and those are correct.
  if (was_read) return doubts | after_barrier | doubt::same_value;
  return earlier.has_value_of(later) ? doubt::ordered : doubt::alike;
}

// The first conflict with these doubts at one instruction of a launch, and how many there were.
struct Conflict {
  enum class Atomic : uint32_t { neither, later, earlier };  // NOLINT(performance-enum-size)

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
  Atomic atomic;
  uint32_t store_kind;  // of the later; the host fills this in

  constexpr bool is_in_one_block() const { return block % distinct_blocks == other_block; }
};

// Half are for those that nothing can have ordered, which the others must not crowd out.
inline constexpr uint32_t most_conflicts = 512;

}  // namespace gridscope::record
