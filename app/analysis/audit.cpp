#include "app/analysis/audit.hpp"

#include <bit>

#include "app/analysis/byte_history.hpp"
#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

std::string array_name(const Trace& trace, AllocationId id) {
  const Array* array = first_array_over(trace, id);
  return array != nullptr ? array->name : trace.allocation(id).made_by->name;
}

// For ordering, to allocate or free on a stream is to write every byte.
Event as_write(const Trace& trace, Event event) {
  event.accesses = {{event.allocation, {0, trace.allocation(event.allocation).size_bytes}}};
  return event;
}

std::string race_message(const Race& race, const Event& earlier, const Event& later,
                         const std::string& array) {
  std::string deeds = race.describe(mention_of(earlier), "the " + mention_of(later), array);
  if (later.allocation != 0) {
    deeds = fmt::format("{} uses {} and cudaFreeAsync frees it (event {})", mention_of(earlier),
                        array, later.id);
  } else if (earlier.allocation != 0) {
    deeds = fmt::format("{} uses {} and cudaMallocAsync allocates it (event {})", mention_of(later),
                        array, earlier.id);
  }
  return fmt::format(
      "The {}, on streams {} and {} with nothing to order them{}. Put both on one stream, or make "
      "event {} wait for event {}.",
      deeds, earlier.stream, later.stream,
      race.may_be_ordered ? ", unless the host waited for a signal from a host function" : "",
      later.id, earlier.id);
}

// Captures before version 3 do not say which kernels had hooks, but only hooks see a read or make
// a footprint exact.
bool shows_hooks(const Event& event) {
  return std::ranges::any_of(event.accesses, [](const Access& access) {
    return access.certainty == Certainty::exact ||
           (!access.writes() && access.certainty == Certainty::inferred);
  });
}

}  // namespace

Finding uninitialised_read(const Event& event, const std::string& array, int64_t read_bytes,
                           const Tally& unwritten) {
  return {
      "uninitialised-read",
      Severity::error,
      fmt::format("The {} reads {} bytes of {}, and {} of them were never written, from byte {} "
                  "on. Clear or fill them first, or read only what was written.",
                  mention_of(event), read_bytes, array, unwritten.bytes, unwritten.first_byte),
      array,
      unwritten.first_byte,
      event.id};
}

int64_t Audit::backlog(const Trace& trace) const {
  const bool continues = last_ && last_->id <= trace.present() && trace.event(last_->id) == last_;
  return trace.present() - (continues ? last_->id : 0);
}

std::vector<Finding> Audit::findings(const Trace& trace) {
  const EventId first = trace.present() - backlog(trace) + 1;
  if (first == 1) *this = {};
  for (EventId id = first; id <= trace.present(); ++id) {
    stop_if_cancelled();
    EventRef event = trace.event(id);
    last_ = nullptr;  // if it is cancelled half way through the event, it starts again
    if (event->kind == EventKind::kernel) count_kernel(trace, *event);
    event->allocation == 0 ? check_order(trace, *event)
                           : check_order(trace, as_write(trace, *event));
    for (const Access& access : event->accesses) check_access(trace, *event, access);
    last_ = std::move(event);
  }
  std::vector<Finding> found;
  for (std::size_t i = 0; i < concerned_.size(); ++i) {
    if (trace.arrays.count_over(concerned_[i]) == 0) continue;
    if (found.size() == most_findings) {
      found.push_back(
          {"too-many-findings", Severity::note,
           fmt::format("Only the first {} races and uninitialised reads are listed. Fix "
                       "those first.",
                       most_findings)});
      break;
    }
    found.push_back(findings_.all()[i]);
  }
  return found;
}

Scope Audit::scope(const Trace& trace) const {
  Scope scope = scope_;
  scope.limits = trace.recording.limits;
  if (!first_padding_.empty()) {
    scope.limits.push_back(fmt::format(
        "Unwritten bytes that lie as the padding of structs does were taken for padding, first "
        "where the {}.",
        first_padding_));
  }
  return scope;
}

void Audit::count_kernel(const Trace& trace, const Event& event) {
  ++scope_.kernels;
  if (event.call == 0) {
    ++scope_.checked;  // gridscope ran it itself
    return;
  }
  checked_calls_.resize(std::max<int64_t>(trace.calls.size() + 1, std::ssize(checked_calls_)));
  std::optional<bool>& is_checked = checked_calls_[event.call];
  if (!is_checked) {
    const CallRef call = trace.call_of(event);
    is_checked = call->is_checked;
    if (!is_checked && call->footprint == Certainty::exact) is_checked = true;
  }
  if (is_checked ? *is_checked : shows_hooks(event)) ++scope_.checked;
}

void Audit::check_order(const Trace& trace, const Event& event) {
  std::set<std::string> places;  // an event counts once at each
  for (const Race& race : races_.add(event)) {
    const EventRef earlier = trace.event(race.earlier);
    const std::string array = array_name(trace, race.later->allocation);
    const std::string bytes = event.call == 0 ? race.describe("", "", array) : array;
    const std::string place = fmt::format("race {} {} {} {}", place_of(trace, *earlier, bytes),
                                          place_of(trace, event, bytes), race.may_be_ordered,
                                          event.call == 0 ? race.later->allocation : 0);
    if (!places.insert(place).second || findings_.repeat(place)) continue;
    report(race.later->allocation, place,
           {"race", race.may_be_ordered ? Severity::warning : Severity::error,
            race_message(race, *earlier, event, array), array, race.shared.first_byte, event.id,
            earlier->id});
  }
}

void Audit::check_access(const Trace& trace, const Event& event, const Access& access) {
  Settled& settled = settled_[access.allocation];
  const Footprint& footprint = access.footprint;
  if (settled.whole || (!access.writes() && access.certainty == Certainty::unknown)) return;
  if (access.writes()) {
    settled.written.add(footprint);
    if (event.kind == EventKind::kernel) settled.last_kernel = event.id;
    settled.widest_store_bytes =
        std::max<int>(settled.widest_store_bytes, std::bit_floor(access.widths_bytes));
    // A write that was inferred from changed bytes may have stored their old values in others.
    settled.whole = access.certainty == Certainty::inferred ||
                    footprint.size_bytes() == trace.allocation(access.allocation).size_bytes;
    return;
  }
  const Tally unwritten = settled.written.missing_from(footprint, most_padding_pieces);
  if (unwritten.bytes == 0) return;
  // An inferred read uses only some of its bytes, which is a sure mistake if it can find no value.
  if (access.certainty == Certainty::inferred && unwritten.bytes != footprint.size_bytes()) return;
  const std::string array = array_name(trace, access.allocation);
  if (is_padding(trace, access, unwritten)) {
    if (first_padding_.empty())
      first_padding_ = fmt::format("{} reads {}", mention_of(event), array);
    return;
  }
  const std::string bytes =
      fmt::format("{} {}", access.allocation, event.call == 0 ? unwritten.first_byte : 0);
  const std::string place = "read " + place_of(trace, event, bytes);
  if (findings_.repeat(place)) return;
  report(access.allocation, place,
         uninitialised_read(event, array, footprint.size_bytes(), unwritten));
}

bool Audit::is_padding(const Trace& trace, const Access& read, const Tally& unwritten) {
  const Settled& settled = settled_[read.allocation];
  if (settled.last_kernel == 0) return false;
  const CallRef call = trace.call_of(*trace.event(settled.last_kernel));
  if (!call || !call->launch) return false;
  ElementClues clues{settled.widest_store_bytes};
  for (const Call::Argument& argument : call->launch->arguments) {
    if (std::ranges::count(argument.pointers, read.allocation, &Call::Pointer::allocation) != 0)
      clues.add_pointer_type(argument.type);
  }
  return looks_like_padding(read.footprint, unwritten, clues);
}

void Audit::report(AllocationId allocation, const std::string& place, Finding finding) {
  Settled& settled = settled_[allocation];
  if (settled.findings > most_findings) return;
  findings_.add(place, std::move(finding));
  concerned_.push_back(allocation);
  if (++settled.findings <= most_findings) return;
  settled.whole = true;
  races_.ignore(allocation);
}

}  // namespace gridscope
