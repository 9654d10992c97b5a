#include "app/workspace/memsets/audit.hpp"

#include "app/workspace/memsets/byte_history.hpp"
#include "app/workspace/recording/recording.hpp"
#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

std::string label_of(const Event& event) {
  return fmt::format("{} {} (event {})", name_of(event.kind), event.name, event.id);
}

std::string array_name(const Workspace& workspace, AllocationId id) {
  const Array* array = first_array_over(workspace, id);
  return array != nullptr ? array->name : workspace.allocation(id).made_by->name;
}

}  // namespace

std::vector<Finding> Audit::findings(const Workspace& workspace) {
  try {
    catch_up(workspace);
  } catch (...) {  // cancelled half way through an event
    *this = {};
    throw;
  }
  if (findings_.empty()) return {};
  std::set<AllocationId> shown;
  for (const Array& array : workspace.arrays) shown.insert(array.allocation);
  std::vector<Finding> found;
  for (const auto& [allocation, finding] : findings_) {
    if (!shown.contains(allocation)) continue;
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

void Audit::catch_up(const Workspace& workspace) {
  const bool continues = seen_.empty() || (seen_.size() <= workspace.present() &&
                                           seen_.back() == workspace.events[seen_.size() - 1]);
  if (!continues) *this = {};
  const EventId first = seen_.size() + 1;
  seen_ = workspace.events;
  for (EventId id = first; id <= workspace.present(); ++id) {
    stop_if_cancelled();
    const Event& event = workspace.event(id);
    for (const Race& race : races_.add(event)) {
      const Recording& recording = workspace.get<Recording>();
      if (recording.is_atomic(*race.earlier, *race.earlier_access) &&
          recording.is_atomic(event, *race.later_access)) {
        continue;
      }
      const std::string array = array_name(workspace, race.later_access->allocation);
      const std::string message = fmt::format(
          "The {}, on streams {} and {} with nothing to order them. Put both on one stream, or "
          "make event {} wait for event {}.",
          race.describe(label_of(*race.earlier), "the " + label_of(event), array),
          race.earlier->stream, event.stream, event.id, race.earlier->id);
      report(race.later_access->allocation,
             {"race", Severity::error, message, array, race.shared.first_byte, id},
             race.describe(race.earlier->name, event.name, array));
    }
    for (const Access& access : event.accesses) check_access(workspace, event, access);
  }
}

void Audit::check_access(const Workspace& workspace, const Event& event, const Access& access) {
  Settled& settled = settled_[access.allocation];
  const Footprint& footprint = access.footprint;
  if (settled.whole || (!access.writes() && access.certainty == Certainty::unknown)) return;
  if (!settled.distinct.insert(footprint).second && access.certainty == Certainty::exact) return;
  if (access.writes()) {
    settled.footprints.push_back(footprint);
    // A write that was inferred from changed bytes may have stored their old values in others.
    settled.whole = access.certainty == Certainty::inferred ||
                    footprint.size_bytes() == workspace.allocation(access.allocation).size_bytes;
    return;
  }
  const Tally unwritten = uncovered_bytes(footprint, settled.footprints);
  if (unwritten.bytes == 0) return;
  settled.distinct.erase(footprint);  // it is not written, and a write of it must still count
  // An inferred read uses only some of its bytes, which is a sure mistake if it can find no value.
  if (access.certainty == Certainty::inferred && unwritten.bytes != footprint.size_bytes()) return;
  const std::string array = array_name(workspace, access.allocation);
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
