// Finds accesses that conflict with no order between them, from streams and dependencies alone.
#pragma once

#include <set>

#include "app/analysis/order.hpp"
#include "app/analysis/span_index.hpp"
#include "gpu/core/byte_set.hpp"

namespace gridscope {

// Of an access with an earlier one. At least one writes, both are sure, and not both are atomic.
struct Race {
  EventId earlier = 0;
  AccessMode earlier_mode = AccessMode::write;
  const Access* later = nullptr;
  Tally shared;
  bool may_be_ordered = false;  // see Event::may_follow

  // What the two do to which bytes; the caller adds why they are unordered, and the fix.
  std::string describe(std::string_view earlier_name, std::string_view later_name,
                       std::string_view array) const;
};

// Stream 0 waits for all others and holds them all up, as CUDA's legacy default stream does.
class RaceFinder {
 public:
  // Events come in order of id. Of each access's races, this gives the newest on each other stream.
  std::vector<Race> add(const Event& event);
  void ignore(AllocationId allocation) { ignored_.insert(allocation); }

 private:
  struct Past {
    Footprint footprint;
    EventId event = 0;
  };
  // One stream's accesses of one kind to one allocation. A newer one takes the place of those that
  // it holds.
  class Pile {
   public:
    void add(const Past& past);
    // The newest of those after `finished` that shares bytes with the footprint.
    std::optional<Race> race_with(const Footprint& footprint, EventId finished);

    ByteRange bounds;
    EventId newest = 0;

   private:
    void drop_repeats();
    void index_older();

    // Most checks need only the last few, so the others are indexed only when one needs more.
    std::vector<Past> recent_;     // oldest first
    std::vector<Past> unindexed_;  // likewise
    std::size_t distinct_ = 0;     // of those, when repeats were last dropped
    SpanIndex<FootprintShape, Past> older_;
    EventId newest_older_ = 0;
  };
  // All streams' piles of one kind, for one allocation.
  struct Piles {
    std::map<int64_t, Pile> by_stream;
    SpanIndex<int64_t, int64_t> by_bounds;
  };
  // Reads, atomic reads, writes and atomic writes.
  using Kinds = std::array<Piles, 4>;

  void add_part(const Access& access, const Footprint& part, const EventOrder::Moment& now,
                EventId event, std::map<int64_t, Race>& by_stream);
  void search(Piles& piles, const Access& access, const Footprint& part, AccessMode mode,
              const EventOrder::Moment& now, std::map<int64_t, Race>& by_stream) const;

  std::set<AllocationId> ignored_;
  // These reach back to the last event on stream 0.
  EventOrder order_;
  VectorClock may_be_done_;
  std::unordered_map<AllocationId, Kinds> accesses_;
};

}  // namespace gridscope
