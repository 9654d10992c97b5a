// What a recording knows of its events, beyond their accesses and calls.
#pragma once

#include <map>
#include <string>

#include "app/trace/event.hpp"
#include "app/trace/shared_list.hpp"
#include "gpu/core/finding.hpp"

namespace gridscope {

// Consecutive watched bytes that one thread of a kernel wrote last, as captures of versions 1 and 2
// have them in place of Call::Threads. Both numbers count x first.
struct ThreadWrite {
  EventId event = 0;
  AllocationId allocation = 0;
  int64_t offset_bytes = 0;
  int64_t size_bytes = 0;
  int64_t block = 0;  // -1 if it was too large to keep
  int64_t thread = 0;
};

// The program named an array in memory that a pool may later give to another.
struct Naming {
  EventId after = 0;
  std::string array;
};

// A thread of a kernel that did what a finding is about.
struct Culprit {
  EventId event = 0;
  AllocationId allocation = 0;
  int64_t offset_bytes = 0;
  int64_t block = -1;  // both count x first, and are -1 if unknown
  int64_t thread = -1;
  SourcePlace place;
};

// An event that wrote a NaN or an infinity, although it read none and is no deliberate fill.
struct Onset {
  Culprit first;
  bool is_nan = true;
  int64_t count = 0;  // 0 if a later node of its graph overwrote them
};

// The lines of a source file that are near those which the program ran, by number.
using Excerpt = std::map<int64_t, std::string>;

// Memory that the program did not name is one of these and a number.
inline constexpr std::string_view device_stem = "alloc";
inline constexpr std::string_view host_stem = "host";
inline constexpr std::string_view symbol_stem = "symbol";
inline constexpr std::string_view texture_stem = "texture";

struct Recording {
  std::string program;      // its command line; empty unless the workspace is a recording
  EventId event_count = 0;  // those after them were made by commands
  SharedList<ThreadWrite> thread_writes;  // sorted by event
  SharedList<Naming> namings;             // sorted by event
  // No command has seen it, so its cursor and panes are nobody's choice.
  bool is_unopened = false;
  // What could not be checked in this program, a sentence each.
  std::vector<std::string> limits;
  SharedList<AllocationId> pools;  // whose blocks were checked while the program was recorded
  SharedList<Culprit> culprits;    // one for each finding that the audit derives, where known
  SharedList<Onset> onsets;        // sorted by event; the first most_onsets of each kind
  static constexpr int64_t most_onsets = 1000;
  std::shared_ptr<std::map<std::string, Excerpt>> sources;  // by file; null for none

  bool is_unnamed(std::string_view array) const;
  bool has_made_texture(std::string_view name) const;
  // The last naming up to the event, or else the first after it; null if there is none.
  const Naming* naming_near(const std::string& array, EventId event) const;
};

}  // namespace gridscope
