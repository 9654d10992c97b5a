#include "app/record/host_memory_races.hpp"

#include "gpu/core/text.hpp"

namespace gridscope::record {
namespace {

std::string host_memory_name(const Region& region) {
  return region.allocation != 0
             ? region.name
             : fmt::format("a pinned buffer of {} bytes", format_count(region.whole().width_bytes));
}

}  // namespace

HostMemoryRaces::Key HostMemoryRaces::key_of(const Pending& pending) {
  return {pending.placed.lane, pending.access.mode, footprint_shape(pending.access.footprint)};
}

void HostMemoryRaces::each_conflict(
    const RegionAccess& later, const std::function<void(const Pending&, const Tally&)>& visit) {
  const Footprint& where = later.access.footprint;
  for (auto& index : std::span(pending_[later.region]).subspan(later.access.writes() ? 0 : 1)) {
    std::vector<Pending> done;
    index.each_meeting(where.span(), [&](const Pending& earlier) {
      if (order_.has_host_waited_for(earlier.placed)) return done.push_back(earlier);
      if (const Tally shared = shared_bytes(earlier.access.footprint, where); shared.bytes > 0)
        visit(earlier, shared);
    });
    for (const Pending& earlier : done)
      index.erase(earlier.access.footprint.span(), key_of(earlier));
  }
}

void HostMemoryRaces::take_call(const Draft& draft, const Event& event,
                                StreamOrder::Placed placed) {
  // Such a kernel may be exchanging signals with the host.
  if ((draft.operation.traits & trait::strong_accesses) != 0) return;
  for (const RegionAccess& one : draft.accesses) {
    const Access& access = one.access;
    if (!one.region->is_hosts() || access.certainty != Certainty::exact || access.is_atomic)
      continue;
    if (one.region->allocation == 0) {
      each_conflict(one, [&](const Pending& earlier, const Tally& shared) {
        if (order_.is_before(earlier.placed, event.id)) return;
        const EventRef other = trace_.event(earlier.placed.event);
        const std::string message = fmt::format(
            "The {} {}s and the {} {}s the same {} bytes of {}, on streams {} and {} with nothing "
            "to "
            "order them. Put both on one stream, or make event {} wait for event {}.",
            mention_of(*other), name_of(earlier.access.mode), mention_of(event),
            name_of(access.mode), shared.bytes, host_memory_name(*one.region), other->stream,
            event.stream, event.id, other->id);
        report_.raise({"race", Severity::error, message, "", -1, event.id, other->id},
                      place_of(trace_, *other, "") + place_of(trace_, event, ""));
      });
    }
    const Pending pending{
        placed,
        {.footprint = access.footprint, .mode = access.mode},
        one.region,
        draft.operation.serial != 0 && access.writes() == (draft.operation.watches_target != 0)};
    pending_[one.region][access.writes() ? 1 : 0].put(access.footprint.span(), key_of(pending),
                                                      pending);
    if (!pending.is_watched) continue;
    while (!watched_.empty() && order_.has_host_waited_for(watched_.begin()->second.placed))
      watched_.erase(watched_.begin());
    watched_[draft.operation.serial] = pending;
  }
}

void HostMemoryRaces::raise_host_write(const Pending& earlier, EventId event, int64_t first_byte) {
  const EventRef other = trace_.event(earlier.placed.event);
  const Region& region = *earlier.region;
  const std::string message = fmt::format(
      "The host changes {} while the {} may still be {} it: the program has not waited for that. "
      "Wait for an event that is recorded after event {} first, or use another buffer.",
      host_memory_name(region), mention_of(*other), earlier.access.writes() ? "writing" : "reading",
      other->id);
  const bool is_listed = region.allocation != 0;
  report_.raise({"race", Severity::error, message, is_listed ? region.name : "",
                 is_listed ? first_byte : -1, event, event == other->id ? 0 : other->id},
                "host " + place_of(trace_, *other, ""));
}

void HostMemoryRaces::take_host_writes(const Draft& draft, const Event& event) {
  // Changes are found in steps of this size, so less may be a neighbour's.
  constexpr int64_t step_bytes = 4;
  for (const RegionAccess& one : draft.accesses) {
    if (!one.region->is_hosts() || one.access.certainty == Certainty::unknown) continue;
    each_conflict(one, [&](const Pending& earlier, const Tally& shared) {
      if (shared.bytes >= step_bytes && !earlier.is_watched)
        raise_host_write(earlier, event.id, shared.first_byte);
    });
  }
}

void HostMemoryRaces::take(const BufferChanged& change) {
  const auto found = watched_.extract(change.serial);
  if (!found || order_.has_host_waited_for(found.mapped().placed)) return;
  if (change.is_unknown != 0) {
    return report_.note_limit(
        "The pinned memory of a copy could not be watched until the program waited for it, so the "
        "host's later changes to it were not looked for.");
  }
  raise_host_write(found.mapped(), found.mapped().placed.event,
                   found.mapped().access.footprint.offset_bytes);
}

}  // namespace gridscope::record
