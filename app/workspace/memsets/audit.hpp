// The findings that follow from the timeline itself: races, and reads of bytes that nobody wrote.
#pragma once

#include <set>
#include <unordered_set>

#include "app/workspace/memsets/races.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

// It looks only at events that are new since the last call, unless the timeline has been undone.
// Errors come from exact footprints alone, and events that repeat a mistake raise it once.
class Audit {
 public:
  // So many are listed. Checking stops only for an allocation that has as many of its own, so
  // that one which is freed later cannot use up the share of the others.
  static constexpr std::size_t most_findings = 1000;

  // Those of allocations that some array still shows.
  std::vector<Finding> findings(const Workspace& workspace);

 private:
  // What has been written in an allocation, or has been read and dealt with.
  struct Settled {
    std::vector<Footprint> footprints;
    std::unordered_set<Footprint, FootprintHash> distinct;
    bool whole = false;
    std::size_t findings = 0;
  };

  void catch_up(const Workspace& workspace);
  void check_access(const Workspace& workspace, const Event& event, const Access& access);
  void report(AllocationId allocation, Finding finding, std::string mistake);

  SharedList<std::shared_ptr<const Event>> seen_;
  RaceFinder races_;
  std::map<AllocationId, Settled> settled_;
  std::set<std::pair<AllocationId, std::string>> mistakes_;
  std::vector<std::pair<AllocationId, Finding>> findings_;
};

}  // namespace gridscope
