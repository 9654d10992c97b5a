// The workspace of a recording, as it grows: allocations, names, events and their contents.
#pragma once

#include <set>

#include "app/record/callers.hpp"
#include "app/record/draft.hpp"
#include "app/record/stream_order.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope::record {

// For events that are on no stream. Not stream 0, which would order all that comes before and
// after.
inline constexpr int64_t stream_of_the_host = -1;

class Timeline {
 public:
  explicit Timeline(Spool& spool) : spool_(spool) {}

  Callers callers;
  StreamOrder order;

  // With the findings that say what is missing from it.
  Workspace workspace() const;
  EventId present() const { return workspace_.present(); }
  void set_program(const std::string& command);
  // Between messages: once so many events are in memory, it leaves them to the spool's file.
  void spill_past(int64_t events);

  void allocate(Region& region);  // does nothing the second time
  void free(Region& region);
  // The region is null if the address is in none.
  void show(Region* region, const Shown& shown);
  void add_texture(Region* region, const TextureMade& made);
  // Returns 0 if there was nothing to log.
  EventId log(Draft& draft);
  void add_writer(const Region& region, int64_t offset_bytes, EventId event, ByteWriter writer);

  // Repeats of a kind about the same thing are dropped, so that a loop raises a finding once.
  void raise(Finding finding, const std::string& about);
  // Notes a reason why the capture is incomplete, at the newest event. It is an error if the
  // program ran unchecked although the user had not asked for that.
  void note_gap(const std::string& reason, Severity severity = Severity::warning);
  // The window opens on the state before this event.
  void open_before(EventId event) { first_lost_ = first_lost_ == 0 ? event : first_lost_; }

 private:
  struct Gap {
    Severity severity;
    EventId first;
    int64_t count;
  };
  using Stored = std::map<std::pair<const Region*, int64_t>, ChunkRef>;

  EventRef append(Event event, std::optional<Call> call);
  std::string free_name(const std::string& wanted);
  // Returns the name that the array gets; empty if it is left out.
  std::string declare(Region* region, const Shown& shown);
  void rename(Region& region, const Array& array);
  std::vector<RegionAccess> with_contents(const Draft& draft, Stored& stored);
  static void attach(Event& event, std::span<const RegionAccess> uses, Stored& stored);
  void review(const Draft& draft, const Event& event);

  Spool& spool_;
  Workspace workspace_;
  std::map<std::string, int64_t> counts_;  // of the names that are numbered
  std::set<std::string> names_;
  std::map<std::string, std::string> declared_;                // the names that they were given
  std::map<std::pair<AllocationId, int64_t>, Array> lasting_;  // by where they start
  std::map<ChunkHash, CallId> call_ids_;                       // by digest
  std::map<Severity, std::set<std::string>> raised_;
  std::map<std::string, Gap> gaps_;
  EventId first_lost_ = 0;
  bool cannot_spill_ = false;
};

}  // namespace gridscope::record
