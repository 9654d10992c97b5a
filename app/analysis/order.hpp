// Which events are sure to have finished before which others, from streams and dependencies alone.
#pragma once

#include <functional>
#include <unordered_map>

#include "app/trace/event.hpp"

namespace gridscope {

// For each stream, by a number from 0, the newest of its events that has finished. It is a tree
// whose branches are shared between clocks, so thousands of streams cost little where few have
// moved on.
class VectorClock {
 public:
  EventId at(int64_t stream) const;
  VectorClock with(int64_t stream, EventId event) const;  // unless it is further already
  // The later and the earlier of each pair. Where both agree, they share the branches of `other`.
  VectorClock joined(const VectorClock& other) const;
  VectorClock met(const VectorClock& other) const;
  // Calls visit(stream, event) where this is further than `other`, for as long as it returns true.
  bool ahead_of(const VectorClock& other, const std::function<bool(int64_t, EventId)>& visit) const;
  EventId newest() const;

  bool is_same_object(const VectorClock& other) const { return root_ == other.root_; }

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

// Events come in order of id. Stream 0 is no different from the others here.
class EventOrder {
 public:
  struct Moment {
    int64_t stream = 0;  // its number in clocks
    VectorClock clock;   // what had finished on the other streams when it started
  };

  Moment add(const Event& event);
  bool empty() const { return streams_.empty(); }
  // With the event itself. It is empty for one that was never added.
  VectorClock after(EventId event) const;

 private:
  std::unordered_map<int64_t, Moment> streams_;
  // By the first of a run of events that have the same.
  std::vector<std::pair<EventId, Moment>> moments_;
  std::unordered_map<EventId, VectorClock> long_waits_;  // for Event::waits_as
};

// An event that has this many dependencies may be named in the `waits_as` of later ones.
inline constexpr std::size_t least_shared_wait = 16;

}  // namespace gridscope
