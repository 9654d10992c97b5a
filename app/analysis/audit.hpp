// The findings that follow from the timeline itself: races, and reads of bytes that nobody wrote.
#pragma once

#include "app/analysis/races.hpp"
#include "app/analysis/written_bytes.hpp"
#include "app/trace/trace.hpp"

namespace gridscope {

// It looks only at events that are new since the last call, unless the timeline has been undone.
// Errors come from exact footprints alone, and events that repeat a mistake raise it once.
class Audit {
 public:
  // So many are listed. Checking stops only for an allocation that has as many of its own, so
  // that one which is freed later cannot use up the share of the others.
  static constexpr std::size_t most_findings = 1000;

  // How many events `findings` would have to look at.
  int64_t backlog(const Trace& trace) const;
  // Those of allocations that some array still shows.
  std::vector<Finding> findings(const Trace& trace);

 private:
  struct Settled {
    WrittenBytes written;
    bool whole = false;  // no read of it can be a finding any more
    std::size_t findings = 0;
  };

  void check_event(const Trace& trace, const Event& event);
  void check_access(const Trace& trace, const Event& event, const Access& access);
  void report(AllocationId allocation, Finding finding, std::string mistake);

  EventRef last_;  // that it has looked at
  RaceFinder races_;
  std::unordered_map<AllocationId, Settled> settled_;
  std::set<std::pair<AllocationId, std::string>> mistakes_;
  std::vector<std::pair<AllocationId, Finding>> findings_;
};

}  // namespace gridscope
