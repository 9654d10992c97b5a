// How an operation becomes an event, with the contents that it left.
#include "app/record/descriptions.hpp"
#include "app/record/footprint_fitter.hpp"
#include "app/record/timeline.hpp"
#include "app/record/write_summaries.hpp"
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

void note_writes(const Draft& draft, const Event& event) {
  for (Region* region : draft.lost) region->unwritten = Unwritten();
  for (const auto& [region, mode, bounds, runs, tenant] : draft.scattered) {
    if (mode != AccessMode::write) continue;
    region->unwritten.write_scattered(bounds, runs);
    if (tenant) tenant->unwritten.write_scattered(bounds, runs);
  }
  for (const RegionAccess& one : draft.accesses) {
    if (!one.access.writes()) continue;
    if (one.tenant) one.tenant->writers.add(event, one.access);
    if (one.has_runs) continue;
    one.region->unwritten.write(one.access.footprint);
    if (one.tenant) one.tenant->unwritten.write(one.access.footprint);
  }
}

// Takes the range out of a set of them, and returns the parts that were in it.
std::vector<ByteRange> cut_out(std::map<int64_t, int64_t>& ranges, ByteRange range) {
  std::vector<ByteRange> parts;
  auto next = ranges.upper_bound(range.begin);
  if (next != ranges.begin() && std::prev(next)->second > range.begin) --next;
  while (next != ranges.end() && next->first < range.end) {
    const auto [begin, end] = *next;
    next = ranges.erase(next);
    parts.push_back({std::max(begin, range.begin), std::min(end, range.end)});
    if (begin < range.begin) ranges[begin] = range.begin;
    if (end > range.end) ranges[range.end] = end;
  }
  return parts;
}

void note_blanks(std::span<const RegionAccess> accesses) {
  for (const RegionAccess& one : accesses) {
    if (!one.access.writes()) continue;
    Region& region = *one.region;
    const Footprint& where = one.access.footprint;
    region.is_blank = is_blanking(one) && (region.is_blank || where == region.whole());
    if (is_blanking(one) || where.size_bytes() == where.span().size())
      cut_out(region.blanks, where.span());
    if (is_blanking(one)) region.blanks[where.span().begin] = where.span().end;
  }
}

// The tensors that the operation may have written in a way that no hook sees.
std::vector<std::pair<Region*, TenantRef>> exposed_tenants(const Draft& draft) {
  std::vector<std::pair<Region*, TenantRef>> tenants;
  std::set<Region*> wholly(draft.lost.begin(), draft.lost.end());
  for (const Pointer& pointer : draft.pointers) {
    if (!may_write_unseen(draft, *pointer.region)) continue;
    if (pointer.tenant) tenants.emplace_back(pointer.region, pointer.tenant);
    if (pointer.region->is_pointed_to) wholly.insert(pointer.region);
  }
  for (const RegionAccess& one : draft.accesses) {
    if (one.tenant && one.access.writes() && one.access.certainty != Certainty::exact &&
        !one.has_runs)
      tenants.emplace_back(one.region, one.tenant);
  }
  for (Region* region : wholly) {
    for (const TenantRef& tenant : region->tenants.blocks() | std::views::values)
      tenants.emplace_back(region, tenant);
  }
  return tenants;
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
    if (!pieces.empty() && !region->is_hosts() && !region->is_checked_by_block &&
        region->made.kind != MemoryKind::module) {
      report.note_limit(
          "Some memory may have been written in a way that no hook sees, so reads of it were not "
          "checked from then on.");
    }
  }
  for (const auto& [region, tenant] : exposed_tenants(draft)) {
    if (tenant->from == 0 || tenant->until != 0) continue;
    std::vector<Footprint> pieces = tenant->unwritten.give_up(most_footprints + 1);
    if (pieces.size() > most_footprints) pieces = {footprint_of(tenant->bytes)};
    // Where nothing changed, the capture has the bytes already.
    const bool is_unchanged =
        draft.is_checked && std::ranges::none_of(draft.accesses, [&](const RegionAccess& one) {
          return one.region == region && one.access.writes();
        });
    if (is_unchanged && !pieces.empty()) {
      region->mirror.receive(0, {}, nullptr);
      unchanged_.push_back(region);
    }
    for (const Footprint& piece : pieces) accesses.push_back(unknown_write(region, piece));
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

std::vector<RegionAccess> Timeline::with_contents(std::vector<RegionAccess> accesses,
                                                  Stored& stored) {
  std::set<const Region*> missing;
  std::map<Region*, std::vector<ChunkRun>> reached;
  for (const RegionAccess& one : accesses) {
    if (!needs_contents(one)) continue;
    if (one.region->mirror.received().empty() || !spool_.has_room()) {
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
  if (draft.is_kernel()) {
    for (Region* region : std::exchange(freed_, {})) region->mirror = Mirror();
  }
  Stored stored;
  const std::vector<RegionAccess> accesses = with_contents(all_accesses(draft), stored);
  for (Region* region : std::exchange(unchanged_, {})) region->mirror.end_batch();
  const bool is_call = operation.kind < Operation::Kind::host_write;
  if (!is_call && accesses.empty()) return 0;
  Call call = call_from(operation.stack, operation.name, call_of(draft));
  arrays.take(draft, call);
  Event event = event_of(draft);
  event.op = call.stack->op;
  event.summaries = summaries_of(draft);
  event.id = present() + 1;
  event.stream = stream_of_the_host;
  const StreamOrder::Placed placed =
      is_call ? order.place(operation, event) : StreamOrder::Placed();

  for (const RegionAccess& one : accesses) {
    event.accesses.push_back(one.access);
    event.accesses.back().allocation = one.region->allocation;
  }
  note_blanks(accesses);
  const bool has_gaps = std::ranges::any_of(accesses, is_blanking) || !draft.lost.empty();
  call.footprint = draft.is_scattered ? Certainty::unknown : draft.certainty;
  call.has_gaps = has_gaps;
  attach(event, accesses, stored);
  const EventRef logged = append(std::move(event), std::move(call));
  const bool had_nan = reviewer.has_first_nan();
  if (reviewer.review(draft, *logged) &&
      (evidence_left_ > 0 || (!had_nan && reviewer.has_first_nan()))) {
    wants_evidence_ = std::ranges::any_of(
        accesses, [](const RegionAccess& one) { return !one.region->blanks.empty(); });
    evidence_left_ -= wants_evidence_ ? 1 : 0;
  }
  if (is_call) host_memory.take_call(draft, *logged, placed);
  if (operation.kind == Operation::Kind::host_write) host_memory.take_host_writes(draft, *logged);
  note_writes(draft, *logged);
  note_gaps(draft, has_gaps);
  return logged->id;
}

void Timeline::catch_up(const std::set<Region*>& received) {
  std::vector<Region*> regions(received.begin(), received.end());
  std::ranges::sort(regions, {}, &Region::allocation);
  std::vector<RegionAccess> accesses;
  for (Region* region : regions) {
    std::map<int64_t, int64_t> blanks = region->blanks;
    std::vector<ByteRange> parts;
    for (const ByteRange range : region->mirror.received())
      std::ranges::copy(cut_out(blanks, range), std::back_inserter(parts));
    std::ranges::sort(parts, {}, &ByteRange::begin);
    for (const ByteRange part : parts) {
      if (!accesses.empty() && accesses.back().region == region &&
          accesses.back().access.footprint.span().end == part.begin) {
        accesses.back().access.footprint.width_bytes += part.size();
      } else if (std::ssize(accesses) < IndexEntry::most_accesses / 4) {
        accesses.push_back(
            {region,
             {region->allocation, footprint_of(part), AccessMode::write, Certainty::inferred}});
      }
    }
  }
  Stored stored;
  accesses = with_contents(std::move(accesses), stored);
  note_blanks(accesses);
  Event event;
  for (const RegionAccess& one : accesses) {
    event.accesses.push_back(one.access);
    event.accesses.back().allocation = one.region->allocation;
    event.accesses.back().is_catch_up = true;
    event.accesses.back().contents = std::make_shared<Contents>();
  }
  attach(event, accesses, stored);
  if (!accesses.empty()) workspace_.amend(present(), event.accesses);
}

void Timeline::note_gaps(const Draft& draft, bool has_gaps) {
  if (has_gaps && !spool_.why_full().empty()) {
    note_gap(spool_.why_full());
  } else if (has_gaps && draft.operation.place.graph != 0 && spool_.keeps_all()) {
    note_gap(
        "a graph's contents are read once a launch, so values that it overwrote or freed "
        "itself are unknown",
        Severity::note);
  }
}

}  // namespace gridscope::record
