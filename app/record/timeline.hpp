// The workspace of a recording, as it grows: allocations, names, events and their contents.
#pragma once

#include <set>

#include "app/record/callers.hpp"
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
  Report report;
  Reviewer reviewer{workspace_, report};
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
  // The region is null if the address is in none.
  void show(Region* region, const Shown& shown);
  void add_texture(Region* region, const TextureMade& made);
  // Returns 0 if there was nothing to log.
  EventId log(Draft& draft);
  void add_writer(const Region& region, int64_t offset_bytes, EventId event, ByteWriter writer);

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
  std::string free_name(const std::string& wanted);
  // Returns the name that the array gets; empty if it is left out.
  std::string declare(Region* region, const Shown& shown);
  void rename(Region& region, const Array& array);
  std::vector<RegionAccess> with_contents(const Draft& draft, Stored& stored);
  static void attach(Event& event, std::span<const RegionAccess> accesses, Stored& stored);
  void note_gaps(const Draft& draft, bool has_gaps);

  std::map<std::string, int64_t> counts_;  // of the names that are numbered
  std::set<std::string> names_;
  std::map<std::string, std::string> declared_;  // the names that they were given
  std::map<ChunkHash, CallId> call_ids_;         // by digest
  EventId first_lost_ = 0;
  bool cannot_spill_ = false;
};

}  // namespace gridscope::record
