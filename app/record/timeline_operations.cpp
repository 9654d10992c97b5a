// How an operation becomes an event, with the contents that it left.
#include "app/record/descriptions.hpp"
#include "app/record/footprint_fitter.hpp"
#include "app/record/timeline.hpp"
#include "app/trace/history.hpp"
#include "app/trace/recipe.hpp"

namespace gridscope::record {
namespace {

// Unknown contents are a fill like this, so that they cost nothing and every state can be shown.
constexpr Fill blank{unwritten_byte};

RegionAccess unknown_write(Region* region, const Footprint& footprint,
                           std::optional<Fill> fill = {}) {
  return {region, {0, footprint, AccessMode::write, Certainty::unknown, fill}};
}

bool needs_contents(const RegionAccess& one) { return one.access.writes() && !one.access.fill; }

bool is_blanking(const RegionAccess& one) { return one.access.is_uncaptured(); }

// The writes keep their certainty, for the checks, and what they left becomes unknown.
void blank_out(std::vector<RegionAccess>& accesses, const std::set<const Region*>& regions) {
  for (std::size_t i = 0, count = accesses.size(); i < count; ++i) {
    if (!needs_contents(accesses[i]) || !regions.contains(accesses[i].region)) continue;
    accesses[i].access.fill = blank;
    if (!is_blanking(accesses[i])) {
      accesses.push_back(unknown_write(accesses[i].region, accesses[i].access.footprint, blank));
    }
  }
}

void note_writes(const Draft& draft) {
  for (Region* region : draft.lost) region->unwritten = Unwritten();
  for (const auto& [region, mode, bounds, runs] : draft.scattered) {
    if (mode == AccessMode::write) region->unwritten.write_scattered(bounds, runs);
  }
  for (const RegionAccess& one : draft.accesses) {
    if (one.access.writes() && !one.has_runs) one.region->unwritten.write(one.access.footprint);
  }
}

void apply(std::span<const RegionAccess> accesses) {
  for (const RegionAccess& one : accesses) {
    if (one.access.fill) {
      one.region->mirror.fill(one.access.footprint, *one.access.fill);
    } else if (one.access.writes()) {
      one.region->mirror.take(one.access.footprint);
    }
  }
}

}  // namespace

std::vector<RegionAccess> Timeline::all_accesses(const Draft& draft) {
  std::vector<RegionAccess> accesses;
  for (Region* region : draft.exposed) {
    // From here on, nobody can say that a byte of the region was never written.
    std::vector<Footprint> pieces = region->unwritten.give_up(most_footprints + 1);
    if (pieces.size() > most_footprints) pieces = {region->whole()};
    for (const Footprint& piece : pieces) accesses.push_back(unknown_write(region, piece));
    if (!pieces.empty() && !region->is_hosts() && region->made.kind != MemoryKind::module) {
      report.note_limit(
          "Some memory may have been written in a way that no hook sees, so reads of it were not "
          "checked from then on.");
    }
  }
  for (Region* region : draft.lost) {
    if (region->allocation == 0 || region->is_blank) continue;
    accesses.push_back(unknown_write(region, region->whole(), blank));
  }
  for (const RegionAccess& one : draft.accesses) {
    if (one.region->allocation != 0) accesses.push_back(one);
  }
  for (const RegionAccess& one : draft.accesses) {
    if (one.region->allocation == 0) continue;
    for (const Footprint& piece : one.overwritten) {
      accesses.push_back(unknown_write(one.region, piece, blank));
    }
  }
  return accesses;
}

std::vector<RegionAccess> Timeline::with_contents(const Draft& draft, Stored& stored) {
  std::vector<RegionAccess> accesses = all_accesses(draft);
  std::set<const Region*> missing;
  std::map<Region*, std::vector<ChunkRun>> reached;
  for (const RegionAccess& one : accesses) {
    if (!needs_contents(one)) continue;
    if (one.region->mirror.received().empty() || !spool_.why_full().empty()) {
      missing.insert(one.region);
    } else {
      reached[one.region].push_back(chunks_of(one.access.footprint));
    }
  }
  blank_out(accesses, missing);
  apply(accesses);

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
  if (missing.empty()) return accesses;
  blank_out(accesses, missing);
  apply(accesses);
  return accesses;
}

// Each chunk goes with the last of the event's writes that reaches it.
void Timeline::attach(Event& event, std::span<const RegionAccess> accesses, Stored& stored) {
  for (auto i = std::ssize(accesses) - 1; i >= 0; --i) {
    Access& access = event.accesses[i];
    if (!needs_contents(accesses[i])) continue;
    access.contents = std::make_shared<Contents>();
    const ChunkRun run = chunks_of(access.footprint);
    const auto begin = stored.lower_bound({accesses[i].region, run.begin});
    const auto end = stored.lower_bound({accesses[i].region, run.end});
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
  const std::vector<RegionAccess> accesses = with_contents(draft, stored);
  const bool is_call = operation.kind < Operation::Kind::host_write;
  if (!is_call && accesses.empty()) return 0;
  Event event = event_of(draft);
  event.id = present() + 1;
  event.stream = stream_of_the_host;
  const StreamOrder::Placed placed =
      is_call ? order.place(operation, event) : StreamOrder::Placed();

  for (const RegionAccess& one : accesses) {
    event.accesses.push_back(one.access);
    event.accesses.back().allocation = one.region->allocation;
    if (!one.access.writes()) continue;
    one.region->is_blank =
        is_blanking(one) && (one.region->is_blank || one.access.footprint == one.region->whole());
  }
  const bool has_gaps = std::ranges::any_of(accesses, is_blanking) || !draft.lost.empty();
  Call call = call_from(operation.stack, operation.name, call_of(draft));
  call.footprint = draft.is_scattered ? Certainty::unknown : draft.certainty;
  call.has_gaps = has_gaps;
  attach(event, accesses, stored);
  const EventRef logged = append(std::move(event), std::move(call));
  reviewer.review(draft, *logged);
  if (is_call) host_memory.take_call(draft, *logged, placed);
  if (operation.kind == Operation::Kind::host_write) host_memory.take_host_writes(draft, *logged);
  note_writes(draft);
  note_gaps(draft, has_gaps);
  return logged->id;
}

void Timeline::note_gaps(const Draft& draft, bool has_gaps) {
  if (has_gaps && !spool_.why_full().empty()) {
    note_gap(spool_.why_full());
  } else if (has_gaps && draft.operation.place.graph != 0) {
    note_gap(
        "a graph's contents are read once a launch, so values that it overwrote or freed "
        "itself are unknown",
        Severity::note);
  }
}

}  // namespace gridscope::record
