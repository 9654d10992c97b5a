// The writes of a run, and their counterparts in another run of the same program.
#pragma once

#include <deque>
#include <unordered_map>

#include "app/trace/trace.hpp"

namespace gridscope {

// What one event wrote to one array.
struct RunWrite {
  EventId event = 0;
  AllocationId allocation = 0;
  ByteRange span;          // of some of the bytes, to find the array by
  uint64_t hash = 0;       // 0 if the capture has none
  uint64_t kind = 0;       // a hash of the operation, and of which of its outputs this is
  uint64_t size_kind = 0;  // the same with the size in place of the operation
};

std::vector<RunWrite> writes_of(const Trace& trace);

// Pairs writes of one kind in their order. Where one run has more of a kind, as from timing its
// kernels, those that nothing reads or that upset the order are left out.
class WritePairs {
 public:
  WritePairs(const Trace& own_trace, std::vector<RunWrite> own, const Trace& other_trace,
             std::vector<RunWrite> others);

  // In the first run's order.
  std::optional<std::pair<RunWrite, RunWrite>> next();
  // Call it for a pair that differs. If that is no pair after all, it returns true and goes on
  // without the extra one.
  bool was_mismatched();
  std::array<int64_t, 2> unmatched() const;

 private:
  struct Run {
    const Trace& trace;
    std::vector<RunWrite> writes;
    std::unordered_map<uint64_t, std::deque<uint32_t>> waiting;  // positions, by kind
  };

  // Whether the write at the front of its queue is one that the other run lacks.
  static bool is_extra(const Run& run, const Run& other, uint64_t kind);

  std::array<Run, 2> runs_;
  std::size_t position_ = 0;
  bool has_pair_ = false;  // the fronts of two queues have been handed out
  std::array<int64_t, 2> left_out_{};
};

}  // namespace gridscope
