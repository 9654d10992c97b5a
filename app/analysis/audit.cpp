#include "app/analysis/audit.hpp"

#include "app/analysis/byte_history.hpp"
#include "app/analysis/origins.hpp"
#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

// With the byte from which a message counts.
struct Named {
  std::string name;
  int64_t origin_bytes = 0;
  bool is_in_pool = false;
};

Named array_at(const Trace& trace, EventId event, AllocationId id, int64_t offset_bytes) {
  if (trace.arrays.count_over(id) > 1 && !trace.recording.program.empty()) {
    const Array* array = LivingArrays(trace, event).holding(id, {offset_bytes, offset_bytes + 1});
    if (array != nullptr && array->from != 0)
      return {array->name, array->layout.span().begin, true};
  }
  const Array* array = first_array_over(trace, id);
  return {array != nullptr ? array->name : trace.allocation(id).made_by->name};
}

std::string reuse_message(const Race& race, const Event& earlier, const Event& later,
                          const std::string& old_array, const std::string& new_array) {
  return fmt::format(
      "The {0} {1}s {2} on stream {3}. The pool has reused its block for {4}, which the {5} {6}s "
      "on "
      "stream {7} with nothing to order them: record_stream is missing. Call it on {2} with the "
      "first of those streams, or keep {2} alive until that is done.",
      mention_of(earlier), name_of(race.earlier_mode), old_array, earlier.stream, new_array,
      mention_of(later), name_of(race.later->mode), later.stream);
}

// For ordering, to allocate or free on a stream is to write every byte.
Event as_write(const Trace& trace, Event event) {
  event.accesses = {{event.allocation, {0, trace.allocation(event.allocation).size_bytes}}};
  return event;
}

std::string race_message(const Race& race, const Event& earlier, const Event& later,
                         const std::string& array) {
  std::string deeds = race.describe(mention_of(earlier), "the " + mention_of(later), array);
  if (later.allocation != 0 && later.kind == EventKind::free && !later.detail.empty()) {
    return fmt::format(
        "The {} may still be using {} when cudaFree frees it (event {}), which does not wait for "
        "memory from a pool. Use cudaFreeAsync on that stream, or wait for it first.",
        mention_of(earlier), array, later.id);
  }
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
                           const Tally& unwritten, int64_t origin_bytes) {
  return {
      "uninitialised-read",
      Severity::error,
      fmt::format("The {} reads {} bytes of {}, and {} of them were never written, from byte {} "
                  "on. Clear or fill them first, or read only what was written.",
                  mention_of(event), read_bytes, array, unwritten.bytes,
                  unwritten.first_byte - origin_bytes),
      array,
      unwritten.first_byte,
      event.id};
}

int64_t Audit::backlog(const Trace& trace) const {
  const bool continues =
      last_ && last_->id <= trace.present() && (is_growing_ || trace.event(last_->id) == last_);
  return trace.present() - (continues ? last_->id : 0);
}

std::span<const Finding> Audit::advance(const Trace& trace) {
  const EventId first = trace.present() - backlog(trace) + 1;
  if (first == 1) *this = Audit(is_growing_);
  const std::size_t known = findings_.all().size();
  const SharedList<AllocationId>& pools = trace.recording.pools;
  for (int64_t i = std::ssize(pools_); i < pools.size(); ++i) pools_.insert(pools[i]);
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
  return std::span(findings_.all()).subspan(known);
}

std::vector<Finding> Audit::findings(const Trace& trace) {
  advance(trace);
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
  if (has_scratch_ && std::ranges::count(scope.limits, scratch_limit) == 0)
    scope.limits.emplace_back(scratch_limit);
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
    const AllocationId allocation = race.later->allocation;
    const CallRef call = trace.call_of(event);
    const std::string bytes = call ? std::to_string(allocation)
                                   : race.describe("", "", array_at(trace, 0, allocation, 0).name);
    const std::string place =
        fmt::format("race {} {} {} {}", place_of(trace, *earlier, bytes),
                    place_of(trace, event, bytes), race.may_be_ordered, call ? 0 : allocation);
    if (!places.insert(place).second || findings_.repeat(place)) continue;
    const int64_t byte = race.shared.first_byte;
    const Named before = array_at(trace, earlier->id, allocation, byte);
    const Named now = array_at(trace, event.id, allocation, byte);
    Race within = race;
    within.shared.first_byte -= now.origin_bytes;
    report(trace, allocation, place,
           {"race", race.may_be_ordered ? Severity::warning : Severity::error,
            before.is_in_pool && now.is_in_pool && before.name != now.name
                ? reuse_message(race, *earlier, event, before.name, now.name)
                : race_message(within, *earlier, event, now.name),
            now.name, byte, event.id, earlier->id});
  }
}

void Audit::check_access(const Trace& trace, const Event& event, const Access& access) {
  Settled& settled = settled_[access.allocation];
  const Footprint& footprint = access.footprint;
  if (settled.whole || access.is_catch_up || pools_.contains(access.allocation) ||
      (!access.writes() && access.certainty == Certainty::unknown))
    return;
  if (access.writes()) {
    settled.written.add(footprint);
    settled.writers.add(event, access);
    // A write that was inferred from changed bytes may have stored their old values in others.
    settled.whole = access.certainty == Certainty::inferred ||
                    footprint.size_bytes() == trace.allocation(access.allocation).size_bytes;
    return;
  }
  const Tally unwritten = settled.written.missing_from(footprint, most_padding_pieces);
  if (unwritten.bytes == 0) return;
  // An inferred read uses only some of its bytes, which is a sure mistake if it can find no value.
  if (access.certainty == Certainty::inferred && unwritten.bytes != footprint.size_bytes()) return;
  const auto array = [&] {
    return array_at(trace, event.id, access.allocation, unwritten.first_byte).name;
  };
  const GapVerdict gaps = judge_gaps(trace, event, access, unwritten, settled.writers);
  if (gaps.kind == GapVerdict::Kind::like_padding && gaps.member.empty() && first_padding_.empty())
    first_padding_ = fmt::format("{} reads {}", mention_of(event), array());
  if (gaps.kind != GapVerdict::Kind::values && gaps.member.empty()) return;
  if (const CallRef maker =
          event.op.empty() ? nullptr : trace.call_of(*trace.allocation(access.allocation).made_by);
      maker && event.call != 0 &&
      is_frameworks_scratch(*maker->stack, *trace.call_of(event)->stack)) {
    has_scratch_ = true;
    return;
  }
  const std::string bytes =
      fmt::format("{} {}", access.allocation, event.call == 0 ? unwritten.first_byte : 0);
  const std::string place = "read " + place_of(trace, event, bytes);
  if (findings_.repeat(place)) return;
  Finding finding = uninitialised_read(event, array(), footprint.size_bytes(), unwritten);
  if (!gaps.member.empty()) {
    finding.severity = Severity::warning;
    finding.message += fmt::format(
        " They are the member `{}`, which the kernel may only be carrying along.", gaps.member);
  }
  report(trace, access.allocation, place, std::move(finding));
}

void Audit::report(const Trace& trace, AllocationId allocation, const std::string& place,
                   Finding finding) {
  Settled& settled = settled_[allocation];
  if (settled.findings > most_findings) return;
  const SharedList<Culprit>& culprits = trace.recording.culprits;
  const auto culprit = std::ranges::find_if(culprits, [&](const Culprit& one) {
    return one.event == finding.event && one.allocation == allocation &&
           one.offset_bytes == finding.offset_bytes;
  });
  add_origins(finding, trace, culprit != culprits.end() ? &*culprit : nullptr);
  findings_.add(place, std::move(finding));
  concerned_.push_back(allocation);
  if (++settled.findings <= most_findings) return;
  settled.whole = true;
  races_.ignore(allocation);
}

}  // namespace gridscope
