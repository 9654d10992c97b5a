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
  void take(const Ordering& ordering);
  // Sets the stream and the dependencies of the event, which has its id.
  void place(const Operation& operation, Event& event);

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
  std::size_t choose_lane(const Operation& operation, Track& track);
  void name_dependencies(Lane& lane, Event& event);

  std::map<std::pair<uint64_t, uint64_t>, Track> tracks_;
  std::map<uint64_t, VectorClock> recorded_;
  std::map<std::pair<uint64_t, StreamKind>, VectorClock>
      by_kind_;  // all streams of a context and kind
  VectorClock host_;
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
