// One thing that happened to device memory: which bytes it read and wrote, and what it waited for.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/core/footprint.hpp"
#include "gpu/core/scalar.hpp"

namespace gridscope {

// All count from 1, in order; 0 is none.
using AllocationId = int64_t;
using EventId = int64_t;
using CallId = int64_t;

struct Contents;

enum class EventKind { alloc, free, memset, copy, kernel };
constexpr auto names_of(EventKind) {
  return std::array{"alloc", "free", "memset", "copy", "kernel"};
}

enum class AccessMode { read, write };
constexpr auto names_of(AccessMode) { return std::array{"read", "write"}; }

// Inferred: from the bytes that changed. Unknown: anything in the footprint may have been touched.
enum class Certainty { exact, inferred, unknown };
constexpr auto names_of(Certainty) { return std::array{"exact", "inferred", "unknown"}; }

// Says that a write gave every element of its footprint this value, so that history can replay it
// and need not store the result.
struct Fill {
  uint32_t value = 0;
  int element_bytes = 1;  // 1, 2 or 4

  std::byte byte_at(int64_t byte_in_row) const {
    return static_cast<std::byte>(value >> 8 * (byte_in_row % element_bytes));
  }
  bool operator==(const Fill&) const = default;
};

struct Access {
  AllocationId allocation = 0;
  Footprint footprint;
  AccessMode mode = AccessMode::write;
  Certainty certainty = Certainty::exact;
  std::optional<Fill> fill;
  bool is_atomic = false;  // two atomic accesses do not race
  // It is unknown only for being the bounds of scattered bytes, whose first and last are its own.
  bool has_sure_ends = false;
  // The sizes of a kernel's loads or stores, which are powers of two, added up. 0 if not known.
  uint8_t widths_bytes = 0;
  // Not the event's own doing: it brings in bytes that earlier events left and a recording lacked.
  bool is_catch_up = false;
  // A catch-up that fills an array of gridscope's own, whose bytes therefore count as written.
  bool is_derived = false;
  // For a write, the chunks as it left them. History fills this in later, on the worker's thread.
  std::shared_ptr<Contents> contents;

  bool writes() const { return mode == AccessMode::write; }
  // Calls `visit` with each footprint whose bytes were all surely accessed.
  void each_sure_part(const auto& visit) const {
    if (certainty == Certainty::exact) return visit(footprint);
    if (!has_sure_ends) return;
    visit(Footprint{footprint.offset_bytes, 1});
    visit(Footprint{footprint.span().end - 1, 1});
  }
  bool only_fetches() const { return is_catch_up && !is_derived; }
  // A write whose result a recording lacks. Its bytes hold 0xCD, and must never pass for values.
  bool is_uncaptured() const { return certainty == Certainty::unknown && fill.has_value(); }
};

// What an event wrote to one array, as the device summed it up. A recording has this also where it
// lacks the contents.
struct WriteSummary {
  AllocationId allocation = 0;
  int64_t origin_bytes = 0;  // where the array starts
  int64_t size_bytes = 0;    // that were written
  // Of those bytes and their places in the array. 0 where they were inferred from what changed.
  uint64_t hash = 0;
  std::optional<Scalar> scalar;  // what the rest takes the bytes for
  // NaNs first and infinities second, with the offset of the first of each.
  std::array<int64_t, 2> counts{};
  std::array<int64_t, 2> firsts_bytes{};
  double least = 0;  // of the finite values; above `most` if there are none
  double most = 0;
};

struct Event {
  EventId id = 0;
  EventKind kind = EventKind::kernel;
  std::string name;
  std::string detail;  // its arguments, for people to read
  int64_t stream = 0;
  std::vector<EventId> dependencies;  // earlier events that it waited for, beyond stream order
  std::vector<Access> accesses;       // in the order in which they took effect
  // An earlier event whose dependencies are this one's too. After a wait for thousands of streams,
  // only the first event has to list them.
  EventId waits_as = 0;
  CallId call = 0;
  // What an allocation or a free that is ordered on a stream begins or ends.
  AllocationId allocation = 0;
  // From this event on, the host may have known these to be done, in a way that cannot be seen.
  std::vector<EventId> may_follow;
  std::string op;                   // a framework's operation, as in its call's stack
  std::vector<std::string> ranges;  // NVTX's that were open, outermost first
  std::vector<WriteSummary> summaries;
};

// An event is known by this pointer, since its id recurs after an undo and in other captures.
using EventRef = std::shared_ptr<const Event>;

}  // namespace gridscope
