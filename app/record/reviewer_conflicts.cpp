// The stores that hooks have seen meet in one launch, judged by what the kernel's code can do.
#include "app/record/finding_texts.hpp"
#include "app/record/reviewer.hpp"

namespace gridscope::record {
namespace {

// The limit to state in place of a finding; null if the conflict is sure.
const char* excuse_for(const Conflict& conflict, const Region* region, const Operation& kernel) {
  const auto has_doubt = [&](uint32_t doubts) { return (conflict.doubts & doubts) != 0; };
  const auto has_any = [&](uint32_t traits) { return (kernel.traits & traits) != 0; };
  const auto is_of_kind = [&](uint32_t kind) { return (conflict.store_kind & kind) != 0; };
  // CUDA lets an atomic order other accesses only with one of these. Locks that lack it are common
  // all the same, and are known by their release or by their volatile data.
  constexpr uint32_t orders = trait::fences | trait::barrier_objects | trait::launches;
  constexpr uint32_t locks = orders | trait::dropped_exchanges | trait::strong_accesses;
  // A reduction has no result, so no thread can wait on one.
  constexpr uint32_t waits =
      trait::atomics | trait::strong_accesses | trait::barrier_objects | trait::launches;
  if (region == nullptr && has_any(trait::frees)) {
    return "Threads store to the same bytes of a variable or the heap in a kernel that may free "
           "memory, and are taken to have had it in turn.";
  }
  if (has_doubt(doubt::alike)) {
    return "Threads store to the same bytes with different widths, or after a barrier with values "
           "of one short hash, and are taken to store equal values.";
  }
  if (has_doubt(doubt::same_value) && is_of_kind(store_kind::ignores_old_value)) {
    return "Threads read the same bytes and then store one value that they did not work out from "
           "them, and are taken to set a flag that any of them may set.";
  }
  if (has_doubt(doubt::one_warp)) {
    return "Lanes of one warp store to the same bytes in different instructions, and are taken to "
           "be ordered by __syncwarp.";
  }
  if ((kernel.unseen_traits & trait::strong_accesses) != 0) {
    return "Threads of a kernel with volatile accesses store to the same bytes, and this Sanitizer "
           "library does not show whether those order them. Version 13.3 does.";
  }
  if (has_doubt(doubt::strong) &&
      (!is_of_kind(store_kind::follows_load) || has_any(orders | trait::atomics)))
    return "Threads make volatile stores to the same bytes, which are taken for signals.";
  if (!has_doubt(doubt::strong) && has_doubt(doubt::acquired) && has_any(locks) && has_any(waits)) {
    return "Threads store to the same bytes after atomics or volatile loads, and are taken to be "
           "ordered by a lock, a flag or a sync of the grid.";
  }
  if (has_doubt(doubt::one_result) && !is_of_kind(store_kind::follows_load)) {
    return "Threads of one block store one value to bytes that they have read, and are taken to "
           "have read them before a barrier.";
  }
  if (has_any(trait::fences) && conflict.is_in_one_block()) {
    return "Threads of one block store to the same bytes in a kernel with a fence, and are taken "
           "to be ordered through shared memory.";
  }
  return nullptr;
}

}  // namespace

void Reviewer::review_conflicts(const Draft& draft, const Event& event) {
  const Operation& kernel = draft.operation;
  std::map<const Region*, Conflict> by_region;  // the first, with the count of all
  for (const auto& [conflict, region] : draft.conflicts) {
    // The stores of a kernel that this one launched have threads of their own.
    if (conflict.grid_id != kernel.grid_id) continue;
    if (const char* limit = excuse_for(conflict, region, kernel)) {
      report_.note_limit(limit);
    } else if (const auto [entry, is_new] = by_region.try_emplace(region, conflict); !is_new) {
      const uint64_t count = entry->second.count + conflict.count;
      if (conflict.address < entry->second.address) entry->second = conflict;
      entry->second.count = count;
    }
  }
  for (const auto& [region, conflict] : by_region) {
    const auto pointer = std::ranges::find(draft.pointers, region, &Pointer::region);
    const std::string which =
        std::to_string(pointer != draft.pointers.end() ? pointer->argument : -1);
    const auto write = std::ranges::find_if(draft.accesses, [&](const RegionAccess& one) {
      return one.region == region &&
             one.access.footprint.contains(region->offset_of(conflict.address));
    });
    const Holder* holder = write != draft.accesses.end() ? &write->holder() : region;
    if (write != draft.accesses.end() && write->tenant) write->tenant->is_mentioned = true;
    report_.raise(finding_of(conflict, region, holder, draft, event),
                  which + place_of(trace_, event, ""),
                  Culprit{.place = origins_.place_of(kernel.code, conflict.site)});
  }
}

}  // namespace gridscope::record
