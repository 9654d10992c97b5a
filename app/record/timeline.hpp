// The workspace of a recording, as it grows: allocations, names, events and their contents.
#pragma once

#include <set>

#include "app/record/grid_book.hpp"
#include "app/record/host_memory_races.hpp"
#include "app/record/reviewer.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope::record {

// For events that are on no stream. Not stream 0, which would order all that comes before and
// after.
inline constexpr int64_t stream_of_the_host = -1;

class Timeline {
  Spool& spool_;
  Workspace workspace_;

 public:
  explicit Timeline(Spool& spool) : spool_(spool) {}

  Callers callers;
  StreamOrder order;
  Report report{workspace_};
  KernelOrigins origins;
  Sources sources{workspace_.recording};
  ArrayBook arrays{workspace_, report, callers, sources};
  GridBook grids{workspace_, report, arrays};
  Reviewer reviewer{workspace_, report, origins};
  HostMemoryRaces host_memory{workspace_, order, report};
  bool has_pools = true;  // or the recorder has turned those of frameworks off

  // With the findings that say what is missing from it.
  Workspace workspace() const;
  EventId present() const { return workspace_.present(); }
  void set_program(const std::string& command);
  // Between messages: once so many events are in memory, it leaves them to the spool's file.
  void spill_past(int64_t events);

  void allocate(Region& region);  // does nothing the second time
  void free(Region& region, const Freed& how);
  void take(const Ordering& ordering);
  void add_pool(Region& region);
  void begin(const TenantRef& tenant, const std::optional<Stream>& stream);
  // The region is null if the address is in none, and the tenant if it is in no block.
  void show(Region* region, const TenantRef& tenant, const Shown& shown);
  void add_texture(Region* region, const TextureMade& made);
  // Returns 0 if there was nothing to log.
  EventId log(Draft& draft);
  // Gives the last event the contents that were received for what the capture lacked.
  void catch_up(const std::set<Region*>& received);
  // Whether a call since the last time had a new finding and lacks contents.
  bool take_wish_for_evidence() { return std::exchange(wants_evidence_, false); }

  // At the newest event.
  void note_gap(const std::string& reason, Severity severity = Severity::warning) {
    report.note_gap(reason, severity, present());
  }
  // The window opens on the state before this event.
  void open_before(EventId event) { first_lost_ = first_lost_ == 0 ? event : first_lost_; }

 private:
  using Stored = std::map<std::pair<const Region*, int64_t>, ChunkRef>;

  EventRef append(Event event, std::optional<Call> call);
  // An allocation or a free: the host's, unless it is ordered on a stream.
  Event lifetime_event(EventKind kind, const Region& region, const std::optional<Stream>& stream);
  Call call_from(uint32_t stack, const std::string& kernel, Call call);
  std::vector<RegionAccess> all_accesses(const Draft& draft);
  std::vector<RegionAccess> with_contents(std::vector<RegionAccess> accesses, Stored& stored);
  static void attach(Event& event, std::span<const RegionAccess> accesses, Stored& stored);
  void note_gaps(const Draft& draft, bool has_gaps);

  std::vector<Region*> unchanged_;        // whose mirrors count as received for one event
  std::vector<Region*> freed_;            // since the last kernel, so their last state may yet come
  std::map<ChunkHash, CallId> call_ids_;  // by digest
  EventId first_lost_ = 0;
  bool cannot_spill_ = false;
  bool wants_evidence_ = false;
  int evidence_left_ = 16;
};

}  // namespace gridscope::record
