#include "app/record/stream_order.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace gridscope::record {
namespace {

void join(VectorClock& clock, const VectorClock& other) { clock = clock.joined(other); }

}  // namespace

// Whatever follows on the stream comes after all the branches of its last graph.
StreamOrder::Track& StreamOrder::track_of(const Stream& stream) {
  Track& track = tracks_[{stream.context, stream.id}];
  track.stream = stream;
  for (const Lane& lane : track.lanes | std::views::drop(1)) join(track.lanes[0].clock, lane.clock);
  return track;
}

void StreamOrder::publish(const Stream& stream, const VectorClock& clock) {
  join(by_kind_[{stream.context, stream.kind}], clock);
}

VectorClock& StreamOrder::begin_work(Track& track) {
  const Stream& stream = track.stream;
  VectorClock& clock = track.lanes[0].clock;
  join(clock, host_);
  if (stream.kind != StreamKind::non_blocking) {
    join(clock, by_kind_[{stream.context, stream.kind == StreamKind::legacy ? StreamKind::blocking
                                                                            : StreamKind::legacy}]);
  }
  publish(stream, clock);
  return clock;
}

void StreamOrder::take(const Ordering& ordering) {
  switch (ordering.kind) {
    case Ordering::Kind::record:
      recorded_[ordering.event] = begin_work(track_of(ordering.stream));
      return;
    case Ordering::Kind::wait:
      join(begin_work(track_of(ordering.stream)), recorded_[ordering.event]);
      return publish(ordering.stream, recorded_[ordering.event]);
    case Ordering::Kind::stream_done:
      return join(host_, begin_work(track_of(ordering.stream)));
    case Ordering::Kind::event_done:
      return join(host_, recorded_[ordering.event]);
    case Ordering::Kind::context_done:
      for (const auto& [key, clock] : by_kind_) {
        if (key.first == ordering.stream.context) join(host_, clock);
      }
  }
}

std::size_t StreamOrder::choose_lane(const Operation& operation, Track& track) {
  std::size_t lane = tails_.size();
  VectorClock clock = start_;
  for (const uint32_t before : operation.after) {
    if (before >= nodes_.size()) continue;
    join(clock, nodes_[before].clock);
    if (tails_[nodes_[before].lane] == before) lane = std::min(lane, nodes_[before].lane);
  }
  if (lane == tails_.size()) tails_.emplace_back();
  if (lane == track.lanes.size()) track.lanes.emplace_back();
  tails_[lane] = nodes_.size();
  join(track.lanes[lane].clock, clock);
  return lane;
}

// Among a few streams an event names all that it waits for. Among many it leaves out those that
// others imply, or thousands of streams would each name all the rest.
void StreamOrder::name_dependencies(Lane& lane, Event& event) {
  std::vector<std::pair<EventId, int64_t>> untold;  // with their streams
  const auto list_untold = [&](std::size_t most) {
    untold.clear();
    return lane.clock.ahead_of(lane.told, [&](int64_t stream, EventId earlier) {
      untold.emplace_back(earlier, stream);
      return untold.size() < most;
    });
  };
  if (list_untold(least_shared_wait)) {
    for (const auto& [earlier, stream] : untold) event.dependencies.push_back(earlier);
    return;
  }
  VectorClock waited;
  const auto name = [&](EventId earlier) {
    event.dependencies.push_back(earlier);
    join(waited, placed_.after(earlier));
  };
  if (long_wait_ != 0 && long_waited_.joined(lane.clock).is_same_object(lane.clock)) {
    event.waits_as = long_wait_;
    waited = long_waited_;
  }
  if (const EventId newest = lane.clock.newest(); newest > waited.newest()) name(newest);
  lane.told = lane.told.joined(waited);
  list_untold(SIZE_MAX);
  std::ranges::sort(untold, std::greater{});
  for (const auto& [earlier, stream] : untold) {
    if (waited.at(stream) < earlier) name(earlier);
  }
  std::ranges::sort(event.dependencies);
  if (event.dependencies.size() < least_shared_wait) return;
  long_wait_ = event.id;
  long_waited_ = waited.met(lane.clock);  // the same, but sharing that clock's branches
}

void StreamOrder::place(const Operation& operation, Event& event) {
  if (operation.place.node == 0) {
    start_ = begin_work(track_of(operation.stream));
    nodes_.clear();
    tails_.clear();
  }
  Track& track = tracks_[{operation.stream.context, operation.stream.id}];
  const std::size_t position = choose_lane(operation, track);
  Lane& lane = track.lanes[position];
  if (lane.number == 0) lane.number = ++numbered_;
  event.stream = lane.number;
  name_dependencies(lane, event);
  lane.told = lane.clock = lane.clock.with(placed_.add(event).stream, event.id);
  publish(operation.stream, lane.clock);
  nodes_.push_back({position, lane.clock});
}

}  // namespace gridscope::record
