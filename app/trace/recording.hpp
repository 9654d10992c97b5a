// What a recording knows of its events, beyond their accesses and calls.
#pragma once

#include <string>

#include "app/trace/event.hpp"
#include "app/trace/shared_list.hpp"

namespace gridscope {

// Consecutive watched bytes that one thread of a kernel wrote last. Both numbers count x first.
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
  // What could not be checked in this program, a sentence each.
  std::vector<std::string> limits;

  bool is_unnamed(std::string_view array) const;
  bool has_made_texture(std::string_view name) const;
  // The last naming up to the event, or else the first after it; null if there is none.
  const Naming* naming_near(const std::string& array, EventId event) const;
  const ThreadWrite* thread_write(EventId event, AllocationId allocation,
                                  int64_t offset_bytes) const;
};

}  // namespace gridscope
