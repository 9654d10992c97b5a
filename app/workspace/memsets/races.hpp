// Finds accesses that conflict with no order between them, from streams and dependencies alone.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "app/workspace/event.hpp"
#include "gpu/memset/byte_set.hpp"

namespace gridscope {

// At least one of the two accesses writes, and both are exact.
struct Race {
  const Event* earlier = nullptr;
  const Event* later = nullptr;
  const Access* earlier_access = nullptr;
  const Access* later_access = nullptr;
  Tally shared;

  // What the two do to which bytes; the caller adds why they are unordered, and the fix.
  std::string describe(std::string_view earlier_name, std::string_view later_name,
                       std::string_view array) const;
};

// Stream 0 waits for all others and holds them all up, as CUDA's legacy default stream does.
class RaceFinder {
 public:
  // Events come in order of id and outlive the finder. Of each access's races, this gives the
  // newest on each other stream.
  std::vector<Race> add(const Event& event);
  void ignore(AllocationId allocation) { ignored_.insert(allocation); }

 private:
  // By stream number, the newest event that is known to have finished.
  using Clock = std::vector<EventId>;
  struct Moment {
    int stream = 0;
    std::shared_ptr<const Clock> clock;  // shared along a stream until it waits for another
  };
  // One stream's accesses to one allocation; of equal ones, only the newest.
  class Accesses {
   public:
    void add(const Event& event, const Access& access);
    // With the newest of those after `finished` that it conflicts with.
    std::optional<Race> race_with(const Event& event, const Access& access, EventId finished) const;

   private:
    struct Entry {
      const Event* event;
      const Access* access;
    };
    using Key = std::array<int64_t, 7>;  // the footprint, from its offset on, and the mode

    // By the power of two that their spans are below, which says how far back to look.
    std::map<int, std::map<Key, Entry>> by_length_;
    EventId newest_ = 0;
  };

  Moment advance(const Event& event);

  std::set<AllocationId> ignored_;
  // All of these reach back to the last event on stream 0.
  std::unordered_map<int64_t, Moment> streams_;
  std::unordered_map<EventId, Moment> moments_;
  std::map<AllocationId, std::map<int, Accesses>> accesses_;
};

}  // namespace gridscope
