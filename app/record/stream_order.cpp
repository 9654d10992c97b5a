#include "app/record/stream_order.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace gridscope::record {
namespace {

void join(VectorClock& clock, const VectorClock& other) { clock = clock.joined(other); }

// A primary context includes the green contexts that were made from it.
bool is_part_of(const Stream& stream, const Stream& context) {
  return stream.context == context.context &&
         (context.green_context == 0 || stream.green_context == context.green_context);
}

Stream all_like(const Stream& stream, StreamKind kind) {
  return {0, stream.context, kind, stream.green_context};
}

}  // namespace

// Whatever follows on the stream comes after all the branches of its last graph.
StreamOrder::Track& StreamOrder::track_of(const Stream& stream) {
  Track& track = tracks_[stream];
  track.stream = stream;
  for (const Lane& lane : track.lanes | std::views::drop(1)) join(track.lanes[0].clock, lane.clock);
  return track;
}

void StreamOrder::publish(const Stream& stream, const VectorClock& clock) {
  join(by_kind_[all_like(stream, stream.kind)], clock);
}

VectorClock& StreamOrder::begin_work(Track& track) {
  const Stream& stream = track.stream;
  VectorClock& clock = track.lanes[0].clock;
  join(clock, host_);
  for (const auto& [context, waited] : context_waits_) {
    if (is_part_of(stream, context)) join(clock, waited);
  }
  if (stream.kind != StreamKind::non_blocking) {
    join(clock, by_kind_[all_like(stream, stream.kind == StreamKind::legacy ? StreamKind::blocking
                                                                            : StreamKind::legacy)]);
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
      return join(host_, all_of(ordering.stream));
    case Ordering::Kind::context_record:
      recorded_[ordering.event] = all_of(ordering.stream);
      return;
    case Ordering::Kind::context_wait:
      publish(ordering.stream, recorded_[ordering.event]);
      return join(context_waits_[all_like(ordering.stream, StreamKind::legacy)],
                  recorded_[ordering.event]);
    case Ordering::Kind::host_function:
      return join(before_host_functions_, recorded_[ordering.event]);
    case Ordering::Kind::event_may_be_done:
      recorded_[ordering.event].ahead_of(signalled_.joined(host_), [&](int64_t, EventId event) {
        may_follow_.push_back(event);
        return true;
      });
      join(signalled_, recorded_[ordering.event]);
      recorded_.erase(ordering.event);
  }
}

void StreamOrder::take(const NodeRecord& record) {
  if (record.operations == 0) start_ = begin_work(track_of(record.stream));
  recorded_[record.event] = clock_after(record.after, record.waits);
}

VectorClock StreamOrder::all_of(const Stream& context) const {
  VectorClock all;
  for (const auto& [streams, clock] : by_kind_) {
    if (is_part_of(streams, context)) join(all, clock);
  }
  return all;
}

bool StreamOrder::has_host_waited_for(Placed earlier) const {
  return std::max(host_.at(earlier.lane), before_host_functions_.at(earlier.lane)) >= earlier.event;
}

bool StreamOrder::is_before(Placed earlier, EventId later) const {
  return std::max(placed_.after(later).at(earlier.lane), signalled_.at(earlier.lane)) >=
         earlier.event;
}

VectorClock StreamOrder::clock_after(std::span<const uint32_t> nodes,
                                     std::span<const uint64_t> waits) {
  VectorClock clock = start_;
  for (const uint32_t before : nodes) {
    if (before < nodes_.size()) join(clock, nodes_[before].clock);
  }
  for (const uint64_t event : waits) join(clock, recorded_[event]);
  return clock;
}

std::size_t StreamOrder::choose_lane(const Operation& operation, Track& track) {
  std::size_t lane = tails_.size();
  const VectorClock clock = clock_after(operation.after, operation.waits);
  for (const uint32_t before : operation.after) {
    if (before < nodes_.size() && tails_[nodes_[before].lane] == before)
      lane = std::min(lane, nodes_[before].lane);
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

StreamOrder::Placed StreamOrder::place(const Operation& operation, Event& event) {
  if (operation.place.node == 0) {
    start_ = begin_work(track_of(operation.stream));
    nodes_.clear();
    tails_.clear();
  }
  Track& track = tracks_[operation.stream];
  const std::size_t position = choose_lane(operation, track);
  Lane& lane = track.lanes[position];
  if (lane.number == 0) lane.number = ++numbered_;
  event.stream = lane.number;
  name_dependencies(lane, event);
  event.may_follow = std::exchange(may_follow_, {});
  const Placed placed{event.id, placed_.add(event).stream};
  lane.told = lane.clock = lane.clock.with(placed.lane, event.id);
  publish(operation.stream, lane.clock);
  nodes_.push_back({position, lane.clock});
  return placed;
}

}  // namespace gridscope::record
