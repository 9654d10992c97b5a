// Finds races on pinned and managed memory that a capture's audit cannot: those with the host's own
// writes, and those between copies of pinned memory that no kernel uses, which a capture leaves
// out.
#pragma once

#include "app/analysis/span_index.hpp"
#include "app/record/draft.hpp"
#include "app/record/report.hpp"
#include "app/record/stream_order.hpp"

namespace gridscope::record {

class HostMemoryRaces {
 public:
  HostMemoryRaces(const Trace& trace, const StreamOrder& order, Report& report)
      : trace_(trace), order_(order), report_(report) {}

  void take_call(const Draft& draft, const Event& event, StreamOrder::Placed placed);
  void take_host_writes(const Draft& draft, const Event& event);
  void take(const BufferChanged& change);
  void forget(const Region& region) { pending_.erase(&region); }

 private:
  // An access that the host may not have waited for.
  struct Pending {
    StreamOrder::Placed placed;
    Access access;
    const Region* region = nullptr;
    bool is_watched = false;  // BufferChanged tells of the host's writes to it
  };
  // A newer access takes the place of one with the same key.
  using Key = std::tuple<int64_t, AccessMode, FootprintShape>;
  static Key key_of(const Pending& pending);

  // Calls `visit` for those that share bytes with the access, where one of the two writes.
  void each_conflict(const RegionAccess& later,
                     const std::function<void(const Pending&, const Tally&)>& visit);
  void raise_host_write(const Pending& earlier, EventId event, int64_t first_byte);

  const Trace& trace_;
  const StreamOrder& order_;
  Report& report_;
  std::map<const Region*, std::array<SpanIndex<Key, Pending>, 2>> pending_;  // reads, writes
  std::map<uint64_t, Pending> watched_;                                      // by serial
};

}  // namespace gridscope::record
