// Works out what each operation waited for, from streams, CUDA events, graphs and host waits.
#pragma once

#include <map>

#include "app/analysis/order.hpp"
#include "gpu/record/messages.hpp"

namespace gridscope::record {

// Streams are numbered from 1 in order of use. None is the timeline's stream 0, which orders
// everything: CUDA's default stream does not hold up the non-blocking ones. What one host thread
// has waited for counts for all threads.
class StreamOrder {
 public:
  // An event, with its stream's number in clocks.
  struct Placed {
    EventId event = 0;
    int64_t lane = 0;
  };

  void take(const Ordering& ordering);
  void take(const NodeRecord& record);
  // Sets the stream and the dependencies of the event, which has its id.
  Placed place(const Operation& operation, Event& event);

  // 0 until the stream has had an event.
  int64_t number_of(const Stream& stream) const {
    const auto found = tracks_.find(stream);
    return found != tracks_.end() ? found->second.lanes[0].number : 0;
  }

  // Both give the program the benefit of any doubt about its host functions.
  bool has_host_waited_for(Placed earlier) const;
  bool is_before(Placed earlier, EventId later) const;

 private:
  struct Lane {
    int64_t number = 0;  // 0 until it has an event
    VectorClock clock;
    VectorClock told;  // what the dependencies of its events have covered
  };
  // The branches of a graph run on lanes of their own. Lane 0 is the stream itself.
  struct Track {
    Stream stream;
    std::vector<Lane> lanes{1};
  };
  struct Node {
    std::size_t lane;
    VectorClock clock;
  };

  Track& track_of(const Stream& stream);
  VectorClock& begin_work(Track& track);
  void publish(const Stream& stream, const VectorClock& clock);
  VectorClock all_of(const Stream& context) const;
  VectorClock clock_after(std::span<const uint32_t> nodes, std::span<const uint64_t> waits);
  std::size_t choose_lane(const Operation& operation, Track& track);
  void name_dependencies(Lane& lane, Event& event);

  std::map<Stream, Track> tracks_;
  std::map<uint64_t, VectorClock> recorded_;
  // Both have a stream without its id for a key: all of a kind, and what a context has to wait for.
  std::map<Stream, VectorClock> by_kind_;
  std::map<Stream, VectorClock> context_waits_;
  VectorClock host_;
  VectorClock before_host_functions_;
  VectorClock signalled_;            // what those that have run may have told the host
  std::vector<EventId> may_follow_;  // for the next event
  EventOrder placed_;
  // The last event that had to name many dependencies, and what they cover.
  EventId long_wait_ = 0;
  VectorClock long_waited_;
  int64_t numbered_ = 0;
  // Of the graph launch that is being placed.
  VectorClock start_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> tails_;  // by lane, its last node
};

}  // namespace gridscope::record
