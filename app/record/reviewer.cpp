#include "app/record/reviewer.hpp"

#include "app/analysis/byte_history.hpp"
#include "app/record/finding_texts.hpp"
#include "app/record/limits.hpp"
#include "gpu/memset/memset_review.hpp"

namespace gridscope::record {

bool Reviewer::review(const Draft& draft, const Event& event) {
  const std::size_t known = report_.raised();
  const bool is_call = draft.operation.kind <= Operation::Kind::copy;
  review_onsets(draft, event, is_call && review_reads(draft, event));
  if (!is_call) return false;
  review_strays(draft, event);
  review_escapes(draft, event);
  if (!draft.is_kernel()) {
    review_transfer(draft, event);
    review_batch(draft, event);
  } else if (draft.operation.launch != 0) {
    review_conflicts(draft, event);
    review_textures(draft, event);
    review_widths(draft, event);
    note_limits(draft, report_);
  }
  return run_audit(draft, event) || report_.raised() != known;
}

void Reviewer::review_strays(const Draft& draft, const Event& event) {
  for (const Stray& stray : draft.strays) {
    const std::string what =
        fmt::format("{} {} {}", stray.was_freed, name_of(stray.mode), stray.offset_bytes < 0);
    const uint64_t first = stray.region->made.address + stray.offset_bytes +
                           (stray.tenant ? stray.tenant->bytes.begin : 0);
    const auto is_stray = [&](uint64_t address) {
      return address >= first && address <= stray.last_address;
    };
    for (const TenantRef& tenant : {stray.tenant, stray.victim_tenant}) {
      if (tenant) tenant->is_mentioned = true;
    }
    report_.raise(finding_of(stray, draft, event),
                  what + place_of(trace_, event, stray.region->name),
                  origins_.find_culprit(draft, stray.mode, is_stray));
  }
}

bool Reviewer::run_audit(const Draft& draft, const Event& event) {
  const std::span<const Finding> found = audit_.advance(trace_);
  for (const Finding& finding : found) {
    const auto one = std::ranges::find_if(draft.accesses, [&](const RegionAccess& access) {
      const Array* subject = trace_.arrays.find(finding.subject);
      return subject != nullptr && subject->allocation == access.region->allocation &&
             access.access.footprint.contains(finding.offset_bytes) &&
             (finding.other_event != 0 || !access.access.writes());
    });
    if (finding.event != event.id || one == draft.accesses.end()) continue;
    const Region& region = *one->region;
    const auto is_shared = [&](uint64_t address) {
      const auto has_it = [&](const Access& other) {
        return other.allocation == region.allocation && (other.writes() || one->access.writes()) &&
               other.footprint.contains(region.offset_of(address));
      };
      return std::ranges::any_of(trace_.event(finding.other_event)->accesses, has_it);
    };
    std::optional<Culprit> culprit = finding.other_event != 0
                                         ? origins_.find_culprit(draft, one->access.mode, is_shared)
                                         : unwritten_reader(draft, region, *one->region);
    if (!culprit) continue;
    culprit->event = event.id;
    culprit->allocation = region.allocation;
    culprit->offset_bytes = finding.offset_bytes;
    trace_.recording.culprits.push_back(*std::move(culprit));
  }
  return !found.empty();
}

void Reviewer::review_escapes(const Draft& draft, const Event& event) {
  const auto [first, end] = escapes_.equal_range(draft.operation.place.capture);
  for (const RegionAccess& one : draft.accesses) {
    if (one.region->allocation == 0 || one.access.writes()) continue;
    for (const Escape& escape : std::ranges::subrange(first, end) | std::views::values) {
      if (escape.region != one.region) continue;
      const auto review = [&](const Footprint& read) { review_escape(escape, read, draft, event); };
      if (one.access.certainty == Certainty::inferred) review(one.access.footprint);
      one.access.each_sure_part(review);
    }
  }
  if (draft.operation.place.node == 0) launch_start_ = event.id;
  if (draft.operation.escapes == 0) return;
  for (const RegionAccess& one : draft.accesses) {
    if (!one.access.writes()) continue;
    const bool is_in_place = std::ranges::any_of(draft.accesses, [&](const RegionAccess& read) {
      return !read.access.writes() && read.region == one.region &&
             read.access.footprint == one.access.footprint;
    });
    escapes_.emplace(draft.operation.escapes,
                     Escape{event.id, one.region, one.access.footprint, is_in_place});
  }
}

// Work in place counts even where the graph has written the bytes since: it was to come in between.
void Reviewer::review_escape(const Escape& escape, const Footprint& read, const Draft& draft,
                             const Event& event) {
  const int64_t byte = shared_bytes(escape.written, read).first_byte;
  if (byte < 0) return;
  const AccessRef last =
      trace_.allocation(escape.region->allocation).last_write(byte, event.id - 1);
  if (!last) return;
  const bool is_graphs = draft.operation.place.node != 0 && last.event->id >= launch_start_;
  if (last.event->id != escape.event && !(escape.is_in_place && is_graphs)) return;
  const EventRef escaped = trace_.event(escape.event);
  report_.raise(escaped_capture(*escaped, event, *escape.region, byte, is_graphs),
                place_of(trace_, *escaped, ""));
}

// CUDA runs the copies of one batch in any order.
void Reviewer::review_batch(const Draft& draft, const Event& event) {
  if (draft.operation.continues_call == 0) batch_.clear();
  const std::string& name = draft.operation.name;
  if (!name.starts_with("cuMemcpy") || !name.ends_with("BatchAsync")) return;
  for (const RegionAccess& one : draft.accesses) {
    const Access& access = one.access;
    if (one.region->allocation == 0 || access.certainty != Certainty::exact) continue;
    auto& kinds = batch_[one.region];
    for (auto& index : std::span(kinds).subspan(access.writes() ? 0 : 1)) {
      index.each_meeting(access.footprint.span(), [&](const auto& earlier) {
        const Tally shared = shared_bytes(earlier.second, access.footprint);
        if (earlier.first != event.id && shared.bytes != 0)
          report_.raise(batch_race(earlier.first, event, *one.region, shared),
                        place_of(trace_, event, ""));
      });
    }
    kinds.at(access.writes() ? 1 : 0)
        .put(access.footprint.span(), footprint_shape(access.footprint),
             {event.id, access.footprint});
  }
}

void Reviewer::review_transfer(const Draft& draft, const Event& event) {
  const Operation& operation = draft.operation;
  if (draft.accesses.empty() || operation.is_conditional != 0) return;
  const RegionAccess& one = draft.accesses.back();
  const Footprint& where = one.access.footprint;
  const auto meant = lasting_.find({one.region->allocation, where.offset_bytes});
  // Clearing or copying a whole pool is no mistake of the first array in it.
  if (!one.access.writes() || meant == lasting_.end() ||
      (where == one.region->whole() && meant->second.name != one.region->name)) {
    return;
  }
  const Target target = target_of(trace_, meant->second);
  std::vector<Finding> findings;
  if (operation.kind == Operation::Kind::memset && operation.to.slices == 1) {
    const int64_t element_bytes = operation.element_bytes;
    findings =
        review_memset({.offset_bytes = where.offset_bytes,
                       .value = operation.value,
                       .element_bytes = element_bytes,
                       .width = static_cast<int64_t>(operation.to.width_bytes) / element_bytes,
                       .height = static_cast<int64_t>(operation.to.rows),
                       .pitch_bytes = static_cast<int64_t>(operation.to.pitch_bytes)},
                      target);
  } else if (where != one.region->whole()) {
    findings = review_write(where, target);
  }
  for (Finding& finding : findings) {
    finding.event = event.id;
    const std::string place = place_of(trace_, event, finding.message);
    report_.raise(std::move(finding), place);
  }
}

}  // namespace gridscope::record
