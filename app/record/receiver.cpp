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
  for (RegionAccess& one : draft.accesses)
    one.access.certainty =
        one.access.writes() && !draft.is_kernel() ? Certainty::inferred : Certainty::unknown;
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
    if (!spool_.has_room()) return;
    batch_.received.insert(&region);
    const uint64_t address = region.made.address + bytes.offset_bytes;
    region.mirror.receive(
        static_cast<int64_t>(bytes.offset_bytes), bytes.data,
        will_keep(region, address, address + bytes.data.size()) ? &spool_ : nullptr);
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
                        [&](Tiles& tiles) {
                          for (const HashedSiteSheet& sheet : tiles.site_sheets)
                            timeline_.origins.add(sheet);
                          add_tiles(batch_.tiles, tiles);
                        },
                        [&](Exposed& one) { batch_.exposed.push_back(&regions_.at(one.region)); },
                        [&](Lost& one) { batch_.lost.push_back(&regions_.at(one.region)); },
                        [&](Writers& writers) { batch_.writers = std::move(writers); },
                        [&](Conflicts& more) {
                          std::ranges::copy(more.all, std::back_inserter(batch_.conflicts));
                        },
                        [&](PointedTo& one) { regions_.at(one.region).is_pointed_to = true; },
                        [&](DriversMemory& memory) { regions_.add_drivers(memory); },
                        [&](Settled& settled) { settle(settled); }},
             message);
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
  if (batch_.tiles.reports.size() > few_reports) return false;
  return std::ranges::any_of(batch_.tiles.reports, [&](const TileReport& run) {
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
    steps.emplace_back([&] { log(drafts.back()); });
  }
  find_overwritten(drafts);
  if (!overlapped) share_summaries(drafts, batch_.tiles);
  if (!outside.accesses.empty()) log(outside);
  const EventId first = timeline_.present() + 1;
  for (const auto& step : steps) step();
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

void Receiver::plan_operation(Operation operation, const Settled& settled,
                              std::vector<Draft>& drafts, Steps& steps) {
  if (operation.kind >= Operation::Kind::catch_up) {
    steps.emplace_back([this] { timeline_.catch_up(batch_.received); });
    return;
  }
  Draft& draft = drafts.emplace_back(Draft{std::move(operation), operations_++});
  resolve(draft, regions_, batch_.tiles);
  find_pool_strays(draft);
  timeline_.origins.find_stores(draft, regions_, batch_.tiles);
  if (settled.dropped_blocks == 0) KernelOrigins::find_blocks(draft, regions_, batch_.tiles);
  for (const Conflict& conflict : batch_.conflicts) {
    if (conflict.launch == draft.operation.launch)
      draft.conflicts.emplace_back(conflict, regions_.find(conflict.address));
  }
  if (settled.collected == 0 || settled.overflowed != 0) draft.is_checked = false;
  if (settled.collected == 0 && draft.is_kernel()) {
    draft.certainty = Certainty::unknown;
    for (Region* region : regions_.live() | std::views::values) draft.lost.push_back(region);
  }
  steps.emplace_back([this, &draft] { log(draft); });
}

void Receiver::plan(Message& message, const Settled& settled, std::vector<Draft>& drafts,
                    Steps& steps) {
  if (auto* operation = std::get_if<Operation>(&message)) {
    plan_operation(std::move(*operation), settled, drafts, steps);
  } else if (const auto* made = std::get_if<Allocated>(&message)) {
    Region& region = regions_.at(made->region);
    region.born = operations_;
    regions_.map(region);
    if (!is_dormant(made->kind))
      steps.emplace_back([this, &region] { timeline_.allocate(region); });
  } else if (const auto* freed = std::get_if<Freed>(&message)) {
    Region& region = regions_.at(freed->region);
    region.died = operations_;
    regions_.unmap(region);
    steps.emplace_back([this, &region, freed] { timeline_.free(region, *freed); });
  } else if (const auto* shown = std::get_if<Shown>(&message)) {
    plan_shown(*shown, steps);
  } else if (const auto* block = std::get_if<BlockTaken>(&message)) {
    plan_block(*block, steps);
  } else if (const auto* returned = std::get_if<BlockReturned>(&message)) {
    plan_return(returned->address, steps);
  } else if (std::holds_alternative<Captured>(message)) {
    ++captured_;
  } else if (const auto* texture = std::get_if<TextureMade>(&message)) {
    steps.emplace_back([this, texture, region = regions_.find(texture->address)] {
      timeline_.add_texture(region, *texture);
    });
  } else if (const auto* ordering = std::get_if<Ordering>(&message)) {
    steps.emplace_back([this, ordering] { timeline_.take(*ordering); });
  } else if (const auto* record = std::get_if<NodeRecord>(&message)) {
    steps.emplace_back([this, record] { timeline_.order.take(*record); });
  } else if (const auto* change = std::get_if<SourceChanged>(&message)) {
    steps.emplace_back([this, change] { timeline_.host_memory.take(*change); });
  } else if (const auto* gone = std::get_if<TextureGone>(&message)) {
    steps.emplace_back([this, gone] { timeline_.reviewer.drop_texture(gone->handle); });
  } else if (const auto* trouble = std::get_if<Trouble>(&message)) {
    steps.emplace_back([this, trouble] {
      if (trouble->kind == Trouble::Kind::limit) return timeline_.report.note_limit(trouble->text);
      timeline_.note_gap(trouble->text, trouble->kind == Trouble::Kind::unchecked
                                            ? Severity::error
                                            : Severity::warning);
    });
  }
}

Draft Receiver::blame(std::span<Draft> drafts, const Settled& settled, bool overlapped) {
  Draft outside{.operation = {.kind = Operation::Kind::outside_write}};
  if (settled.saw_pointers != 0 && !overlapped)
    find_strays_inside(drafts, regions_, batch_.exposed);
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

void Receiver::log(Draft& draft) {
  const EventId event = timeline_.log(draft);
  if (draft.operation.launch == 0) return;
  const Writers& writers = batch_.writers;
  const Region* region = regions_.find(writers.address);
  if (region == nullptr || region->allocation == 0) return;
  const auto origin = static_cast<int64_t>(writers.address - region->made.address);
  for (int64_t i = 0; i < std::ssize(writers.bytes); ++i) {
    if (writers.bytes[i].launch != draft.operation.launch) continue;
    timeline_.add_writer(*region, origin + i, event, writers.bytes[i]);
  }
}

}  // namespace gridscope::record
