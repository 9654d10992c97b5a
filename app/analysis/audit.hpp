// The findings that follow from the timeline itself: races, and reads of bytes that nobody wrote.
#pragma once

#include "app/analysis/folded_findings.hpp"
#include "app/analysis/padding.hpp"
#include "app/analysis/races.hpp"
#include "app/analysis/written_bytes.hpp"

namespace gridscope {

// How much of a trace its findings speak for.
struct Scope {
  int64_t kernels = 0;
  int64_t checked = 0;              // kernels whose accesses were followed from start to end
  std::vector<std::string> limits;  // what could not be checked, a sentence each

  bool operator==(const Scope&) const = default;
};

// The message of an `uninitialised-read`.
Finding uninitialised_read(const Event& event, const std::string& array, int64_t read_bytes,
                           const Tally& unwritten, int64_t origin_bytes = 0);

// It looks only at events that are new since the last call, unless the timeline has been undone.
// Errors come from exact footprints alone, and a place that repeats a mistake raises it once.
class Audit {
 public:
  // So many are listed. Checking stops only for an allocation that has as many of its own, so
  // that one which is freed later cannot use up the share of the others.
  static constexpr std::size_t most_findings = 1000;

  // A trace that is growing is never undone, though its events may be replaced.
  explicit Audit(bool is_growing = false) : is_growing_(is_growing) {}

  // How many events `findings` would have to look at.
  int64_t backlog(const Trace& trace) const;
  // Looks at those, and returns the findings that are new.
  std::span<const Finding> advance(const Trace& trace);
  // Those of allocations that some array still shows.
  std::vector<Finding> findings(const Trace& trace);
  // As of the last call of `findings`.
  Scope scope(const Trace& trace) const;

 private:
  struct Settled {
    WrittenBytes written;
    bool whole = false;  // no read of it can be a finding any more
    KernelWrites writers;
    std::size_t findings = 0;
  };

  void count_kernel(const Trace& trace, const Event& event);
  void check_order(const Trace& trace, const Event& event);
  void check_access(const Trace& trace, const Event& event, const Access& access);
  void report(const Trace& trace, AllocationId allocation, const std::string& place,
              Finding finding);

  bool is_growing_;
  std::set<AllocationId> pools_;
  EventRef last_;  // that it has looked at
  RaceFinder races_;
  std::unordered_map<AllocationId, Settled> settled_;
  FoldedFindings findings_;
  std::vector<AllocationId> concerned_;             // by each finding
  std::vector<std::optional<bool>> checked_calls_;  // by id
  Scope scope_;
  bool has_scratch_ = false;
  std::string first_padding_;  // the event and the array
};

}  // namespace gridscope
