// Whose bytes an event touched, and which line and thread of the program did it.
#pragma once

#include "app/trace/trace.hpp"

namespace gridscope {

// The arrays that were alive at one event. It looks at every array once, when it is made.
class LivingArrays {
 public:
  LivingArrays(const Trace& trace, EventId event);

  // The one that holds all these bytes, or else the one that the allocation was made as, or null.
  // A tensor comes before its pool, and what the program named before what it did not.
  const Array* holding(AllocationId allocation, ByteRange bytes) const;

 private:
  const Trace& trace_;
  EventId event_;
  std::multimap<AllocationId, const Array*> arrays_;
};

// "file:line", as editors jump to it; empty if the place is not known.
std::string place_text(const SourcePlace& place);

// Whether the file is not part of a compiler, of CUDA or of an installed Python package.
bool is_users_file(std::string_view path);

// Whether a framework reads memory for its own ends, which its user could not have written: the
// scratch of one operation, or the copies that its compiler makes while it times kernels.
bool is_frameworks_scratch(const CallStack& maker, const CallStack& reader);
inline constexpr std::string_view scratch_limit =
    "A framework's operations read unwritten bytes of their own scratch memory. That is not the "
    "program's doing, and was not counted.";

// Of the event's call, in the user's own code.
SourcePlace source_of(const Trace& trace, EventId event);
// The line of the kernel's store if that is the user's, and else that of the call.
SourcePlace source_of_write(const Trace& trace, EventId event, AllocationId allocation,
                            int64_t offset_bytes);

// Who wrote the watched bytes of the allocation in this event; none unless they were watched.
std::vector<ThreadRun> thread_runs(const Trace& trace, const Event& event, AllocationId allocation);
// The writer of a watched byte, as in ThreadRun.
std::optional<int64_t> watched_writer(const Trace& trace, const Event& event,
                                      AllocationId allocation, int64_t offset_bytes);

// Which compiler flag would give the call the lines that it lacks; empty if none would.
std::string missing_lines(const Call& call);

// x first, from a number that counts x first.
std::array<int64_t, 3> coordinates_of(int64_t number, const std::array<int64_t, 3>& sizes);

// Gives a finding its lines, and its block and thread where there is a culprit.
void add_origins(Finding& finding, const Trace& trace, const Culprit* culprit);

}  // namespace gridscope
