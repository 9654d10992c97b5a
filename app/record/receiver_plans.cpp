// Resolves the addresses in each message as memory was then, and leaves steps for the timeline.
#include "app/record/pool_strays.hpp"
#include "app/record/receiver.hpp"
#include "app/record/strays.hpp"

namespace gridscope::record {
namespace {

// The watched bytes all lie in one region.
void place_threads(Draft& draft, std::vector<ThreadRun> runs, const Regions& regions) {
  const Region* region = runs.empty() ? nullptr : regions.find(runs[0].offset_bytes);
  if (region == nullptr) return;
  for (ThreadRun& run : runs) run.offset_bytes = region->offset_of(run.offset_bytes);
  draft.threads.push_back({region, {0, std::move(runs)}});
}

}  // namespace

void Receiver::resolve_accesses(Draft& draft, const Settled& settled) {
  KeptTiles* kept = draft.is_kernel() ? batch_.repeated : nullptr;
  const Tiles& tiles = kept != nullptr ? kept->tiles : batch_.tiles;
  if (kept != nullptr && kept->revision == revision_ && kept->draft.strays.empty() &&
      !kept->draft.uses_other_memory) {
    Draft again = kept->draft;
    again.operation = std::move(draft.operation);
    again.number = draft.number;
    again.pointers.clear();
    again.freed.clear();
    draft = std::move(again);
    find_pointers(draft, regions_);
    return find_pool_strays(draft);
  }
  resolve(draft, regions_, tiles);
  find_pool_strays(draft);
  timeline_.origins.find_stores(draft, regions_, tiles);
  if (settled.dropped_blocks == 0) KernelOrigins::find_blocks(draft, regions_, tiles);
  if (kept == nullptr) return;
  kept->revision = revision_;
  kept->draft = draft;
}

void Receiver::plan_operation(Operation operation, const Settled& settled,
                              std::vector<Draft>& drafts, Steps& steps) {
  if (operation.kind >= Operation::Kind::catch_up) {
    steps.emplace_back([this] { timeline_.catch_up(batch_.received); });
    return;
  }
  Draft& draft = drafts.emplace_back(Draft{std::move(operation), operations_++});
  resolve_accesses(draft, settled);
  for (const Conflict& conflict : batch_.conflicts) {
    if (conflict.launch == draft.operation.launch)
      draft.conflicts.emplace_back(conflict, regions_.find(conflict.address));
  }
  for (const Writers& writers : batch_.writers) {
    if (writers.launch == draft.operation.launch) place_threads(draft, writers.runs, regions_);
  }
  if (settled.collected == 0 || settled.overflowed != 0) draft.is_checked = false;
  if (settled.collected == 0 && draft.is_kernel()) {
    draft.certainty = Certainty::unknown;
    for (Region* region : regions_.live() | std::views::values) draft.lost.push_back(region);
  }
  steps.emplace_back([this, &draft] { timeline_.log(draft); });
}

void Receiver::plan(Message& message, const Settled& settled, std::vector<Draft>& drafts,
                    Steps& steps) {
  if (!std::holds_alternative<Operation>(message) && !std::holds_alternative<Ordering>(message))
    ++revision_;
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
  } else if (const auto* grid = std::get_if<GridShown>(&message)) {
    steps.emplace_back([this, grid] { timeline_.grids.show(*grid); });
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
  } else if (const auto* change = std::get_if<BufferChanged>(&message)) {
    steps.emplace_back([this, change] { timeline_.host_memory.take(*change); });
  } else if (const auto* gone = std::get_if<TextureGone>(&message)) {
    steps.emplace_back([this, gone] { timeline_.reviewer.drop_texture(*gone); });
  } else if (const auto* trouble = std::get_if<Trouble>(&message)) {
    steps.emplace_back([this, trouble] {
      if (trouble->kind == Trouble::Kind::limit) return timeline_.report.note_limit(trouble->text);
      timeline_.note_gap(trouble->text, trouble->kind == Trouble::Kind::unchecked
                                            ? Severity::error
                                            : Severity::warning);
    });
  }
}

}  // namespace gridscope::record
