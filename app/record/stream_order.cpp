#include "app/record/stream_order.hpp"

#include <ranges>
#include <utility>

namespace gridscope::record {
namespace {

void join(std::map<int64_t, EventId>& clock, const std::map<int64_t, EventId>& other) {
  for (const auto& [stream, event] : other) clock[stream] = std::max(clock[stream], event);
}

}  // namespace

// Whatever follows on the stream comes after all the branches of its last graph.
StreamOrder::Track& StreamOrder::track_of(const Stream& stream) {
  Track& track = tracks_[{stream.context, stream.id}];
  track.stream = stream;
  for (const Lane& lane : track.lanes | std::views::drop(1)) join(track.lanes[0].clock, lane.clock);
  return track;
}

StreamOrder::Clock& StreamOrder::begin_work(Track& track) {
  Clock& clock = track.lanes[0].clock;
  join(clock, host_);
  if (track.stream.kind == StreamKind::non_blocking) return clock;
  for (const Track& other : tracks_ | std::views::values) {
    if (other.stream.context != track.stream.context || other.stream.kind == track.stream.kind ||
        other.stream.kind == StreamKind::non_blocking) {
      continue;
    }
    for (const Lane& lane : other.lanes) join(clock, lane.clock);
  }
  return clock;
}

void StreamOrder::take(const Ordering& ordering) {
  switch (ordering.kind) {
    case Ordering::Kind::record:
      recorded_[ordering.event] = begin_work(track_of(ordering.stream));
      return;
    case Ordering::Kind::wait:
      return join(begin_work(track_of(ordering.stream)), recorded_[ordering.event]);
    case Ordering::Kind::stream_done:
      return join(host_, begin_work(track_of(ordering.stream)));
    case Ordering::Kind::event_done:
      return join(host_, recorded_[ordering.event]);
    case Ordering::Kind::context_done:
      for (const Track& track : tracks_ | std::views::values) {
        if (track.stream.context != ordering.stream.context) continue;
        for (const Lane& lane : track.lanes) join(host_, lane.clock);
      }
  }
}

std::size_t StreamOrder::choose_lane(const Operation& operation, Track& track) {
  std::size_t lane = tails_.size();
  Clock clock = start_;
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
  for (const auto& [stream, earlier] : lane.clock) {
    if (stream != lane.number && std::exchange(lane.told[stream], earlier) != earlier) {
      event.dependencies.push_back(earlier);
    }
  }
  lane.clock[lane.number] = event.id;
  nodes_.push_back({position, lane.clock});
}

}  // namespace gridscope::record
