#include "app/record/receiver.hpp"

#include "app/record/pool_strays.hpp"
#include "app/record/strays.hpp"
#include "app/record/write_summaries.hpp"
#include "gpu/record/join_tiles.hpp"

namespace gridscope::record {
namespace {

constexpr std::size_t few_reports = 4096;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

void add_tiles(Tiles& all, const Tiles& more) {
  for (TileReport report : more.reports) {
    report.bits += all.bits.size();
    all.reports.push_back(report);
  }
  all.bits.insert(all.bits.end(), more.bits.begin(), more.bits.end());
  all.summaries.insert(all.summaries.end(), more.summaries.begin(), more.summaries.end());
  all.witnesses.insert(all.witnesses.end(), more.witnesses.begin(), more.witnesses.end());
  // Runs go on from one message to the next.
  if (all.reports.size() <= few_reports) join_tiles(all.reports);
}

// The first kernel that ran while the region existed, or else the first operation.
Draft* first_during(std::span<Draft> drafts, const Region& region) {
  Draft* first = nullptr;
  for (Draft& draft : drafts) {
    if (draft.number < region.born || draft.number >= region.died) continue;
    if (draft.is_kernel()) return &draft;
    if (first == nullptr) first = &draft;
  }
  return first;
}

bool starts_call(const Draft& draft) {
  return draft.operation.place.node == 0 && draft.operation.continues_call == 0;
}

bool overlap(std::span<const Draft> drafts) {
  return std::ranges::any_of(drafts, [&](const Draft& draft) {
    return draft.operation.kind <= Operation::Kind::copy &&
           draft.operation.stream != drafts.front().operation.stream;
  });
}

// Work that overlapped may have run in any order, whatever the order of its calls.
void doubt_order(Draft& draft) {
  if (draft.is_kernel()) draft.certainty = Certainty::unknown;
  draft.is_checked = false;
  std::erase_if(draft.scattered,
                [](const ScatteredAccess& one) { return one.mode == AccessMode::read; });
  for (RegionAccess& one : draft.accesses) {
    one.access.certainty =
        one.access.writes() && !draft.is_kernel() ? Certainty::inferred : Certainty::unknown;
    one.access.has_sure_ends = false;
  }
}

// Kernels that overlapped have no state of their own, so what they wrote comes in after them all.
Draft outcome_of(std::span<const Draft> drafts) {
  Draft outcome{.operation = {.kind = Operation::Kind::catch_up}, .certainty = Certainty::unknown};
  for (const Draft& draft : drafts) {
    for (const RegionAccess& one : draft.accesses) {
      const bool is_live = one.region->died == INT64_MAX;
      if (draft.is_kernel() && one.access.writes() && is_live) outcome.accesses.push_back(one);
    }
  }
  return outcome;
}

}  // namespace

void Receiver::take(Message message) {
  const auto on_hello = [&](Hello& hello) {
    if (hello.version != protocol_version) refuse("a recorder library of another version");
    hello_ = hello;
    timeline_.set_program(hello.command);
  };
  const auto on_bytes = [&](Bytes& bytes) {
    Region& region = regions_.at(bytes.region);
    // The last state includes freed memory, whose mirror is gone if the capture lacked none of it.
    if (!spool_.has_room() || region.mirror.empty()) return;
    batch_.received.insert(&region);
    const uint64_t address = region.made.address + bytes.offset_bytes;
    region.mirror.receive(
        static_cast<int64_t>(bytes.offset_bytes), bytes.data,
        will_keep(region, address, address + bytes.data.size()) ? &spool_ : nullptr);
    std::ranges::move(
        find_vdb_buffers(region, static_cast<int64_t>(bytes.offset_bytes), bytes.data),
        std::back_inserter(batch_.vdb_buffers));
  };
  const auto in_turn = [&]<class Other>(Other& other) {
    if constexpr (std::is_same_v<Other, Allocated>) regions_.add(other);
    if constexpr (std::is_same_v<Other, Operation>)
      spool_.set_is_evidence(other.kind == Operation::Kind::evidence);
    const bool must_wait = !batch_.waiting.empty() || std::is_same_v<Other, Operation>;
    batch_.waiting.emplace_back(std::move(other));
    if (!must_wait) settle({});
  };
  std::visit(Overloaded{on_hello, on_bytes, in_turn, [](Ask&) {}, [](RingBytes&) {},
                        [&](Stack& stack) { timeline_.callers.add(std::move(stack)); },
                        [&](Code& code) { timeline_.origins.add(std::move(code)); },
                        [&](Tiles& tiles) { take_tiles(std::move(tiles)); },
                        [&](Exposed& one) { batch_.exposed.push_back(&regions_.at(one.region)); },
                        [&](Lost& one) { batch_.lost.push_back(&regions_.at(one.region)); },
                        [&](Writers& writers) { batch_.writers.push_back(std::move(writers)); },
                        [&](Conflicts& more) {
                          std::ranges::copy(more.all, std::back_inserter(batch_.conflicts));
                        },
                        [&](PointedTo& one) { regions_.at(one.region).is_pointed_to = true; },
                        [&](DriversMemory& memory) { regions_.add_drivers(memory); },
                        [&](Settled& settled) { settle(settled); }},
             message);
}

void Receiver::take_tiles(Tiles tiles) {
  if (std::max(tiles.kept_at, tiles.repeats) > most_kept_tiles)
    refuse("tiles that were never kept");
  for (const HashedSiteSheet& sheet : std::exchange(tiles.site_sheets, {}))
    timeline_.origins.add(sheet);
  add_tiles(batch_.tiles, tiles);
  if (tiles.repeats != 0) batch_.repeated = &kept_tiles_.at(tiles.repeats - 1);
  if (const uint32_t place = tiles.kept_at; place != 0)
    kept_tiles_.at(place - 1) = {std::move(tiles)};
}

bool Receiver::will_keep(const Region& region, uint64_t begin, uint64_t end) const {
  if (end - begin < chunk_bytes) return false;
  if (std::ranges::count(batch_.exposed, &region) != 0) return true;
  for (const Message& message : batch_.waiting) {
    const auto* operation = std::get_if<Operation>(&message);
    if (operation == nullptr) continue;
    const Box& to = operation->to;
    if (operation->kind >= Operation::Kind::catch_up ||
        (to.rows == 1 && to.slices == 1 && to.address <= begin && end <= to.end())) {
      return true;
    }
  }
  const Tiles& tiles = batch_.repeated != nullptr ? batch_.repeated->tiles : batch_.tiles;
  if (tiles.reports.size() > few_reports) return false;
  return std::ranges::any_of(tiles.reports, [&](const TileReport& run) {
    return run.address() + run.write_begin <= begin && end <= run.address() + run.write_end;
  });
}

void Receiver::finish() {
  if (batch_.waiting.empty()) return;
  for (Region* region : batch_.received) region->mirror.end_batch();
  batch_ = {.waiting = std::move(batch_.waiting)};
  settle({.collected = 0});
  timeline_.note_gap(
      "the program ended while the device was at work, so what its last calls did is unknown");
}

// Addresses are resolved for the whole batch first, because what an operation left behind is known
// only if no later one overwrote it.
void Receiver::settle(const Settled& settled) {
  std::ranges::sort(batch_.tiles.reports, {}, &TileReport::key);
  std::vector<Message> waiting = std::exchange(batch_.waiting, {});
  std::vector<Draft> drafts;
  drafts.reserve(waiting.size() + 1);  // the steps point into it
  Steps steps;
  for (Message& message : waiting) plan(message, settled, drafts, steps);
  const bool overlapped = overlap(drafts);
  Draft outside = blame(drafts, settled, overlapped);
  if (overlapped && settled.collected != 0) {
    drafts.push_back(outcome_of(drafts));
    steps.emplace_back([&] { timeline_.log(drafts.back()); });
  }
  find_overwritten(drafts);
  if (!overlapped) share_summaries(drafts, batch_.tiles);
  if (!outside.accesses.empty()) timeline_.log(outside);
  const EventId first = timeline_.present() + 1;
  for (const auto& step : steps) step();
  for (const FoundBuffer& buffer : batch_.vdb_buffers) timeline_.grids.add(buffer);
  for (Region* region : batch_.received) region->mirror.end_batch();
  batch_ = {};
  spool_.set_is_evidence(false);
  note_gaps(drafts, settled, first);
}

void Receiver::note_gaps(std::span<const Draft> drafts, const Settled& settled, EventId first) {
  if (settled.collected == 0 && !drafts.empty()) timeline_.open_before(first);
  if (settled.overflowed != 0) {
    timeline_.note_gap(
        "kernels touched more memory than the recorder had room to track, so their "
        "writes are inferred and their reads are not all known");
  }
  if (overlap(drafts)) {
    timeline_.note_gap(
        "work on several streams overlapped, because it did not finish within "
        "--wait, so what each kernel did is unknown");
  } else if (settled.collected != 0 && std::ranges::count_if(drafts, starts_call) > 1) {
    timeline_.note_gap(
        "work did not finish within --wait, so values that later calls overwrote are unknown");
  }
  if (!settled.fault.empty() && !drafts.empty()) {
    const std::string message = fmt::format(
        "The device stopped with {} at or before event {}, so memory is unknown from event {} on. "
        "compute-sanitizer can name the line.",
        settled.fault, timeline_.present(), first);
    timeline_.report.raise({"device-fault", Severity::error, message, "", -1, timeline_.present()},
                           "");
  }
}

Draft Receiver::blame(std::span<Draft> drafts, const Settled& settled, bool overlapped) {
  Draft outside{.operation = {.kind = Operation::Kind::outside_write}};
  if (settled.saw_pointers != 0 && !overlapped)
    find_strays_inside(drafts, regions_, batch_.exposed);
  for (Draft& draft : drafts) name_tenants(draft);
  doubt_conditionals(drafts);
  share_changes(drafts, regions_, batch_.tiles, outside);
  for (Region* region : batch_.exposed) {
    const bool came_from_outside =
        region->allocation != 0 &&
        std::ranges::count(outside.accesses, region, &RegionAccess::region) != 0;
    if (Draft* draft = came_from_outside ? &outside : first_during(drafts, *region))
      draft->exposed.push_back(region);
  }
  for (Region* region : batch_.lost) {
    if (Draft* draft = first_during(drafts, *region)) draft->lost.push_back(region);
  }
  for (Draft& draft : drafts) {
    if (draft.is_kernel() && settled.overflowed != 0)
      draft.certainty = std::max(draft.certainty, Certainty::inferred);
    if (overlapped) doubt_order(draft);
  }
  return outside;
}

}  // namespace gridscope::record
