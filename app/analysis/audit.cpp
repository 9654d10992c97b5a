#include "app/analysis/audit.hpp"

#include "app/analysis/byte_history.hpp"
#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

std::string label_of(const Event& event) {
  return fmt::format("{} {} (event {})", name_of(event.kind), event.name, event.id);
}

std::string array_name(const Trace& trace, AllocationId id) {
  const Array* array = first_array_over(trace, id);
  return array != nullptr ? array->name : trace.allocation(id).made_by->name;
}

}  // namespace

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
    check_event(trace, *event);
    last_ = std::move(event);
  }
  std::vector<Finding> found;
  for (const auto& [allocation, finding] : findings_) {
    if (trace.arrays.count_over(allocation) == 0) continue;
    if (found.size() == most_findings) {
      found.push_back(
          {"too-many-findings", Severity::note,
           fmt::format("Only the first {} races and uninitialised reads are listed. Fix "
                       "those first.",
                       most_findings)});
      break;
    }
    found.push_back(finding);
  }
  return found;
}

void Audit::check_event(const Trace& trace, const Event& event) {
  for (const Race& race : races_.add(event)) {
    const EventRef earlier = trace.event(race.earlier);
    const std::string array = array_name(trace, race.later->allocation);
    const std::string message = fmt::format(
        "The {}, on streams {} and {} with nothing to order them. Put both on one stream, or "
        "make event {} wait for event {}.",
        race.describe(label_of(*earlier), "the " + label_of(event), array), earlier->stream,
        event.stream, event.id, earlier->id);
    report(race.later->allocation,
           {"race", Severity::error, message, array, race.shared.first_byte, event.id},
           race.describe(earlier->name, event.name, array));
  }
  for (const Access& access : event.accesses) check_access(trace, event, access);
}

void Audit::check_access(const Trace& trace, const Event& event, const Access& access) {
  Settled& settled = settled_[access.allocation];
  const Footprint& footprint = access.footprint;
  if (settled.whole || (!access.writes() && access.certainty == Certainty::unknown)) return;
  if (access.writes()) {
    settled.written.add(footprint);
    // A write that was inferred from changed bytes may have stored their old values in others.
    settled.whole = access.certainty == Certainty::inferred ||
                    footprint.size_bytes() == trace.allocation(access.allocation).size_bytes;
    return;
  }
  const Tally unwritten = settled.written.missing_from(footprint);
  if (unwritten.bytes == 0) return;
  // An inferred read uses only some of its bytes, which is a sure mistake if it can find no value.
  if (access.certainty == Certainty::inferred && unwritten.bytes != footprint.size_bytes()) return;
  const std::string array = array_name(trace, access.allocation);
  report(
      access.allocation,
      {"uninitialised-read", Severity::error,
       fmt::format("The {} reads {} bytes of {}, and {} of them were never written, from byte {} "
                   "on. Clear or fill them first, or read only what was written.",
                   label_of(event), footprint.size_bytes(), array, unwritten.bytes,
                   unwritten.first_byte),
       array, unwritten.first_byte, event.id},
      fmt::format("{} reads {} from {}", event.name, array, unwritten.first_byte));
}

void Audit::report(AllocationId allocation, Finding finding, std::string mistake) {
  Settled& settled = settled_[allocation];
  if (settled.findings > most_findings ||
      !mistakes_.emplace(allocation, std::move(mistake)).second) {
    return;
  }
  findings_.emplace_back(allocation, std::move(finding));
  if (++settled.findings <= most_findings) return;
  settled.whole = true;
  races_.ignore(allocation);
}

}  // namespace gridscope
