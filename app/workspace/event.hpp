// One thing that happened to device memory: which bytes it read and wrote, and what it waited for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/core/footprint.hpp"

namespace gridscope {

// Both count from 1, in order; 0 is none.
using AllocationId = int64_t;
using EventId = int64_t;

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

  bool writes() const { return mode == AccessMode::write; }
};

struct Event {
  EventId id = 0;
  EventKind kind = EventKind::kernel;
  std::string name;
  std::string detail;  // its arguments, for people to read
  int64_t stream = 0;
  std::vector<EventId> dependencies;  // earlier events that it waited for, beyond stream order
  std::vector<Access> accesses;       // in the order in which they took effect
};

}  // namespace gridscope
