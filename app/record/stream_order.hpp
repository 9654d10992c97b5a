// Works out what each operation waited for, from streams, CUDA events, graphs and host waits.
#pragma once

#include <map>

#include "app/workspace/event.hpp"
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
  using Clock = std::map<int64_t, EventId>;  // by stream, the newest event that comes before

  struct Lane {
    int64_t number = 0;  // 0 until it has an event
    Clock clock;
    Clock told;  // what its events have named as dependencies
  };
  // The branches of a graph run on lanes of their own. Lane 0 is the stream itself.
  struct Track {
    Stream stream;
    std::vector<Lane> lanes{1};
  };
  struct Node {
    std::size_t lane;
    Clock clock;
  };

  Track& track_of(const Stream& stream);
  Clock& begin_work(Track& track);
  std::size_t choose_lane(const Operation& operation, Track& track);

  std::map<std::pair<uint64_t, uint64_t>, Track> tracks_;
  std::map<uint64_t, Clock> recorded_;
  Clock host_;
  int64_t numbered_ = 0;
  // Of the graph launch that is being placed.
  Clock start_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> tails_;  // by lane, its last node
};

}  // namespace gridscope::record
