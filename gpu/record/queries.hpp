// Answers cudaStreamQuery and cudaEventQuery as a device that is still busy might.
//
// The recorder waits for all work, so every query would succeed, and a program that goes on
// whatever the answer would pass for one that waits. So the first few after new work are told that
// it is not ready, and a loop asks again. Work that the host may have waited for is always ready.
#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <utility>

#include "gpu/record/messages.hpp"

namespace gridscope::record {

class Queries {
 public:
  static constexpr uint64_t most_refusals = 8;
  // A program that has left this much time may count on the answer.
  static constexpr std::chrono::milliseconds ample{100};

  enum class Answer { ready, not_ready, late };  // the last is ready only because time has passed

  void note_work(const Stream& stream) {
    work_[stream] = {stream, ++serial_, asked_};
    if (stream.kind != StreamKind::non_blocking) last_blocking_ = serial_;
    if (stream.kind == StreamKind::legacy) ties_blocking_ = true;
  }
  // For order that is not followed here: the next wait may cover any stream.
  void tie_all() { ties_all_ = true; }
  void forget(uint64_t event) { events_.erase(event); }

  void follow(const Ordering& ordering) {
    using Kind = Ordering::Kind;
    const Stream& stream = ordering.stream;
    const auto found = events_.find(ordering.event);
    const Mark* event = found != events_.end() ? &found->second : nullptr;
    if (ordering.kind != Kind::event_done && stream.kind == StreamKind::legacy)
      ties_blocking_ = true;
    switch (ordering.kind) {
      case Kind::record:
        events_[ordering.event] = {
            stream, stream.kind == StreamKind::non_blocking ? work_[stream].serial : last_blocking_,
            asked_};
        return;
      case Kind::wait:
        if (event == nullptr || !is_busy(*event)) return;
        tied_.insert(event->stream);
        return note_work(stream);
      case Kind::stream_done:
        waited_[stream] = serial_;
        return take_wait();
      case Kind::event_done:
        if (event != nullptr)
          waited_[event->stream] = std::max(waited_[event->stream], event->serial);
        return take_wait();
      default:
        tie_all();
        if (ordering.kind == Kind::context_done) take_wait();
    }
  }

  // `idle` is the time since the recorder last gave the program back a call that started work.
  Answer ask_stream(const Stream& stream, std::chrono::nanoseconds idle) {
    return ask(work_[stream], idle);
  }
  Answer ask_event(uint64_t event, std::chrono::nanoseconds idle) {
    return events_.contains(event) ? ask(events_.at(event), idle) : Answer::ready;
  }

 private:
  // A place in a stream.
  struct Mark {
    Stream stream;
    uint64_t serial = 0;  // of the work before it
    uint64_t asked = 0;   // queries of any kind, before it was made
    bool was_refused = false;
  };

  bool is_busy(const Mark& mark) {
    const bool is_blocking = mark.stream.kind != StreamKind::non_blocking;
    return mark.serial >
           std::max({waited_[mark.stream], all_waited_, is_blocking ? blocking_waited_ : 0});
  }

  void take_wait() {
    for (const Stream& stream : std::exchange(tied_, {})) waited_[stream] = serial_;
    if (std::exchange(ties_blocking_, false)) blocking_waited_ = serial_;
    if (std::exchange(ties_all_, false)) all_waited_ = serial_;
  }

  // All queries count together, or a pool that asks about its oldest event would fall behind.
  Answer ask(Mark& mark, std::chrono::nanoseconds idle) {
    const bool has_polled = asked_++ - mark.asked >= most_refusals;
    if (!is_busy(mark) || (mark.was_refused && (has_polled || idle > ample))) return Answer::ready;
    if (idle > ample) return Answer::late;
    mark.was_refused = true;
    return Answer::not_ready;
  }

  std::map<Stream, Mark> work_;
  std::map<uint64_t, Mark> events_;
  uint64_t serial_ = 0;
  uint64_t asked_ = 0;
  uint64_t last_blocking_ = 0;  // the last work that the legacy stream would wait for
  // The serials up to which the host may have waited.
  std::map<Stream, uint64_t> waited_;
  uint64_t blocking_waited_ = 0;
  uint64_t all_waited_ = 0;
  // What a wait for any other stream may cover.
  std::set<Stream> tied_;
  bool ties_blocking_ = false;
  bool ties_all_ = false;
};

}  // namespace gridscope::record
