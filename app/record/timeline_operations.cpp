// How an operation becomes an event, with the contents that it left.
#include "app/analysis/byte_history.hpp"
#include "app/record/descriptions.hpp"
#include "app/record/footprint_fitter.hpp"
#include "app/record/timeline.hpp"
#include "app/trace/history.hpp"
#include "app/trace/recipe.hpp"
#include "gpu/memset/memset_review.hpp"

namespace gridscope::record {
namespace {

// Unknown contents are a fill like this, so that they cost nothing and every state can be shown.
constexpr Fill blank{unwritten_byte};

RegionAccess unknown_write(Region* region, const Footprint& footprint,
                           std::optional<Fill> fill = {}) {
  return {region, {0, footprint, AccessMode::write, Certainty::unknown, fill}};
}

bool needs_contents(const RegionAccess& use) { return use.access.writes() && !use.access.fill; }

bool is_blanking(const RegionAccess& use) { return use.access.is_uncaptured(); }

// The writes keep their certainty, for the checks, and what they left becomes unknown.
void blank_out(std::vector<RegionAccess>& uses, const std::set<const Region*>& regions) {
  for (std::size_t i = 0, count = uses.size(); i < count; ++i) {
    if (!needs_contents(uses[i]) || !regions.contains(uses[i].region)) continue;
    uses[i].access.fill = blank;
    if (!is_blanking(uses[i])) {
      uses.push_back(unknown_write(uses[i].region, uses[i].access.footprint, blank));
    }
  }
}

// From here on, nobody can say that a byte of the region was never written.
void expose(Region* region, std::vector<RegionAccess>& uses) {
  if (!std::exchange(region->has_unwritten, false)) return;
  std::vector<Footprint> pieces =
      uncovered_bytes(region->whole(), region->writes, most_footprints + 1).pieces;
  if (pieces.size() > most_footprints) pieces = {region->whole()};
  for (const Footprint& piece : pieces) uses.push_back(unknown_write(region, piece));
  region->writes = {};
}

void note_write(Region& region, const Footprint& footprint) {
  constexpr std::size_t recent = 16;
  if (!region.has_unwritten) return;
  region.has_unwritten = footprint != region.whole();
  const auto newest = std::span(region.writes).last(std::min(region.writes.size(), recent));
  if (std::ranges::count(newest, footprint) == 0) region.writes.push_back(footprint);
}

void apply(std::span<const RegionAccess> uses) {
  for (const RegionAccess& use : uses) {
    if (use.access.fill) {
      use.region->mirror.fill(use.access.footprint, *use.access.fill);
    } else if (use.access.writes()) {
      use.region->mirror.take(use.access.footprint);
    }
  }
}

std::vector<RegionAccess> all_uses(const Draft& draft) {
  std::vector<RegionAccess> uses;
  for (Region* region : draft.exposed) expose(region, uses);
  for (Region* region : draft.lost) {
    if (region->allocation == 0 || region->is_blank) continue;
    uses.push_back(unknown_write(region, region->whole(), blank));
  }
  for (const RegionAccess& use : draft.uses) {
    if (use.region->allocation != 0) uses.push_back(use);
  }
  for (const RegionAccess& use : draft.uses) {
    if (use.region->allocation == 0) continue;
    for (const Footprint& piece : use.overwritten) {
      uses.push_back(unknown_write(use.region, piece, blank));
    }
  }
  return uses;
}

}  // namespace

std::vector<RegionAccess> Timeline::with_contents(const Draft& draft, Stored& stored) {
  std::vector<RegionAccess> uses = all_uses(draft);
  std::set<const Region*> missing;
  std::map<Region*, std::vector<ChunkRun>> reached;
  for (const RegionAccess& use : uses) {
    if (!needs_contents(use)) continue;
    if (use.region->mirror.received().empty() || !spool_.why_full().empty()) {
      missing.insert(use.region);
    } else {
      reached[use.region].push_back(chunks_of(use.access.footprint));
    }
  }
  blank_out(uses, missing);
  apply(uses);

  missing.clear();
  for (auto& [region, runs] : reached) {
    std::vector<int64_t> numbers;
    for (const ChunkRun run : merged(std::move(runs))) {
      for (int64_t number = run.begin; number < run.end; ++number) numbers.push_back(number);
    }
    const std::vector<ChunkRef> chunks = region->mirror.store(spool_, numbers);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (!chunks[i]) missing.insert(region);
      stored[{region, numbers[i]}] = chunks[i];
    }
  }
  if (missing.empty()) return uses;
  blank_out(uses, missing);
  apply(uses);
  return uses;
}

// Each chunk goes with the last of the event's writes that reaches it.
void Timeline::attach(Event& event, std::span<const RegionAccess> uses, Stored& stored) {
  for (auto i = std::ssize(uses) - 1; i >= 0; --i) {
    Access& access = event.accesses[i];
    if (!needs_contents(uses[i])) continue;
    access.contents = std::make_shared<Contents>();
    const ChunkRun run = chunks_of(access.footprint);
    const auto begin = stored.lower_bound({uses[i].region, run.begin});
    const auto end = stored.lower_bound({uses[i].region, run.end});
    for (auto chunk = begin; chunk != end; ++chunk) {
      access.contents->chunks[chunk->first.second] = chunk->second;
    }
    stored.erase(begin, end);
  }
}

EventId Timeline::log(Draft& draft) {
  const Operation& operation = draft.operation;
  for (Region* region : draft.exposed) allocate(*region);
  Stored stored;
  const std::vector<RegionAccess> uses = with_contents(draft, stored);
  const bool is_call = operation.kind < Operation::Kind::host_write;
  if (!is_call && uses.empty()) return 0;
  Event event = event_of(draft);
  event.id = present() + 1;
  event.stream = stream_of_the_host;
  if (is_call) order.place(operation, event);

  for (const RegionAccess& use : uses) {
    event.accesses.push_back(use.access);
    event.accesses.back().allocation = use.region->allocation;
    if (!use.access.writes()) continue;
    note_write(*use.region, use.access.footprint);
    use.region->is_blank =
        is_blanking(use) && (use.region->is_blank || use.access.footprint == use.region->whole());
  }
  const bool has_gaps = std::ranges::any_of(uses, is_blanking) || !draft.lost.empty();
  Call call = call_of(draft);
  if (std::string caller = callers.caller_of(operation.stack, operation.name); !caller.empty())
    call.stack = {{std::move(caller)}};
  call.footprint = draft.is_scattered ? Certainty::unknown : draft.certainty;
  call.has_gaps = has_gaps;
  attach(event, uses, stored);
  const EventRef logged = append(std::move(event), std::move(call));
  review(draft, *logged);

  if (has_gaps && !spool_.why_full().empty()) {
    note_gap(spool_.why_full());
  } else if (has_gaps && operation.place.graph != 0) {
    note_gap(
        "a graph's contents are read once a launch, so values that it overwrote or freed "
        "itself are unknown",
        Severity::note);
  }
  if (draft.is_scattered) {
    note_gap(
        "a kernel's accesses to an allocation were too scattered to keep, so only their "
        "bounds are known, and they are not checked",
        Severity::note);
  }
  return logged->id;
}

void Timeline::review(const Draft& draft, const Event& event) {
  const Operation& operation = draft.operation;
  for (const Stray& stray : draft.strays) {
    raise(finding_of(stray, draft, event),
          fmt::format("{} {} {}", event.name, stray.region->made.region, name_of(stray.mode)));
  }
  if (operation.kind > Operation::Kind::copy || draft.is_kernel() || draft.uses.empty()) return;
  const RegionAccess& use = draft.uses.back();
  const Footprint& where = use.access.footprint;
  const auto meant = lasting_.find({use.region->allocation, where.offset_bytes});
  // Clearing or copying a whole pool is no mistake of the first array in it.
  if (!use.access.writes() || meant == lasting_.end() ||
      (where == use.region->whole() && meant->second.name != use.region->name)) {
    return;
  }
  const Target target = target_of(workspace_, meant->second);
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
  } else if (where != use.region->whole()) {
    findings = review_write(where, target);
  }
  for (Finding& finding : findings) {
    finding.event = event.id;
    const std::string about = finding.message;
    raise(std::move(finding), about);
  }
}

}  // namespace gridscope::record
