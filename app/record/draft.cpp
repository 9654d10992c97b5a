#include "app/record/draft.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "app/record/strays.hpp"
#include "gpu/core/byte_set.hpp"

namespace gridscope::record {
namespace {

void resolve_kernel(Draft& draft, const Regions& regions, const Tiles& tiles) {
  constexpr uint32_t unhooked =
      trait::textures | trait::surfaces | trait::tensor_loads | trait::tensor_stores;
  const Operation& kernel = draft.operation;
  find_pointers(draft, regions);
  if (kernel.launch == 0 || (kernel.unseen_traits & unhooked) != 0)
    draft.certainty = Certainty::inferred;
  if (kernel.launch == 0) return;
  draft.is_checked = true;
  for (const AccessMode mode : {AccessMode::read, AccessMode::write}) {
    TileAccesses found = accesses_in_tiles(
        tiles, {kernel.launch, kernel.unseen_traits, kernel.captured}, mode, regions);
    std::ranges::move(found.accesses, std::back_inserter(draft.accesses));
    std::ranges::move(found.scattered, std::back_inserter(draft.scattered));
    draft.tile_flags = found.flags;
    find_strays_outside(draft, found.outside, mode, regions);
  }
  std::ranges::copy_if(
      tiles.witnesses, std::back_inserter(draft.witnesses),
      [&](const WitnessedTile& one) { return one.key >> launch_shift == kernel.launch; });
  if ((draft.tile_flags & TileReport::unknown_tensor_map) != 0)
    draft.certainty = Certainty::inferred;
  for (const RegionAccess& one : draft.accesses) {
    if (one.access.certainty == Certainty::inferred) draft.certainty = Certainty::inferred;
    if (one.access.certainty == Certainty::unknown) draft.is_scattered = true;
  }
}

// With rows and slices that follow on each other joined.
Footprint footprint_in(const Region& region, const Box& box) {
  const auto number = [](uint64_t value) { return static_cast<int64_t>(value); };
  Footprint all{number(box.address - region.made.address),
                number(box.width_bytes),
                number(box.rows),
                number(box.pitch_bytes),
                number(box.slices),
                number(box.slice_pitch_bytes)};
  for (int pass = 0; pass < 2; ++pass) {
    if (all.rows > 1 && all.pitch_bytes != all.width_bytes) break;
    all = {all.offset_bytes, all.width_bytes * all.rows, all.slices, all.slice_pitch_bytes};
  }
  if (all.slices > 1 && all.slice_pitch_bytes == all.rows * all.pitch_bytes) {
    all.rows *= std::exchange(all.slices, 1);
  }
  const bool overlaps =
      (all.rows > 1 && all.pitch_bytes < all.width_bytes) ||
      (all.slices > 1 && all.slice_pitch_bytes < all.row(all.rows - 1).end - all.offset_bytes);
  if (overlaps) return {all.offset_bytes, number(box.end() - box.address)};
  if (all.rows == 1) all.pitch_bytes = 0;
  if (all.slices == 1) all.slice_pitch_bytes = 0;
  return all;
}

void resolve_box(Draft& draft, const Regions& regions, const Box& box, AccessMode mode) {
  Region* region = box.empty() ? nullptr : regions.find(box.address);
  if (region == nullptr) return;
  const Operation& operation = draft.operation;
  if (!operation.refusal.empty()) {
    if (box.end() <= region->end()) return;
    draft.strays.push_back({region, mode, static_cast<int64_t>(region->made.size_bytes),
                            static_cast<int64_t>(box.end() - region->end())});
    return;
  }
  std::optional<Fill> fill;
  if (const uint32_t size = operation.element_bytes;
      size == 4 || ((size == 1 || size == 2) && operation.value >> 8 * size == 0)) {
    fill = {operation.value, static_cast<int>(size)};
  }
  if (box.end() <= region->end()) {
    draft.accesses.push_back(
        {region, {0, footprint_in(*region, box), mode, Certainty::exact, fill}});
    draft.accesses.back().tenant =
        region->tenants.find(region->offset_of(box.address), operation.captured);
    return;
  }
  // Mappings of virtual memory may lie end to end, and one call may span several.
  const bool is_dense = box.end() - box.address == box.width_bytes * box.rows * box.slices;
  regions.split(box.address, box.end(), [&](Region* part, uint64_t begin, uint64_t end) {
    if (part == nullptr) return;
    draft.accesses.push_back(
        {part,
         {0, footprint_in(*part, {begin, end - begin}), mode,
          is_dense ? Certainty::exact : Certainty::unknown, is_dense ? fill : std::nullopt}});
  });
}

// The first and the last of the operations that are most likely to have changed these bytes.
std::pair<Draft*, Draft*> suspects(std::span<Draft> drafts, const Region& region) {
  std::vector<Draft*> left;
  for (Draft& draft : drafts) {
    if (draft.number >= region.born && may_write_unseen(draft, region)) left.push_back(&draft);
  }
  const auto is_given = [&](const Draft* draft) {
    return std::ranges::count(draft->pointers, &region, &Pointer::region) != 0;
  };
  if (std::ranges::any_of(left, is_given)) std::erase_if(left, std::not_fn(is_given));
  if (left.empty()) return {};
  return {left.front(), left.back()};
}

}  // namespace

bool may_write_unseen(const Draft& draft, const Region& region) {
  const Operation& operation = draft.operation;
  if (!draft.is_kernel()) return operation.kind > Operation::Kind::copy;
  const uint32_t way =
      region.made.kind == MemoryKind::array ? trait::surfaces : trait::tensor_stores;
  return !draft.is_checked || operation.is_conditional != 0 || (operation.unseen_traits & way) != 0;
}

void resolve(Draft& draft, const Regions& regions, const Tiles& tiles) {
  if (draft.is_kernel()) return resolve_kernel(draft, regions, tiles);
  resolve_box(draft, regions, draft.operation.from, AccessMode::read);
  resolve_box(draft, regions, draft.operation.to, AccessMode::write);
}

void share_changes(std::span<Draft> drafts, const Regions& regions, const Tiles& tiles,
                   Draft& outside) {
  for (RegionAccess& change : accesses_in_tiles(tiles, {}, AccessMode::write, regions).accesses) {
    auto [first, last] = suspects(drafts, *change.region);
    if (first != nullptr && first->operation.captured != 0)
      change.tenant = change.region->tenants.find(change.access.footprint.offset_bytes,
                                                  first->operation.captured);
    if (first == nullptr) first = last = &outside;
    change.access.certainty = first == last ? Certainty::inferred : Certainty::unknown;
    for (Draft* draft : std::set{first, last}) {
      draft->accesses.push_back(change);
      draft->certainty = std::max(draft->certainty, change.access.certainty);
    }
  }
}

void doubt_conditionals(std::span<Draft> drafts) {
  std::set<const Region*> written_later;  // and so perhaps in an earlier pass of a loop
  for (Draft& draft : drafts | std::views::reverse) {
    if (draft.operation.is_conditional == 0) continue;
    // Only hooks show that something has run.
    const bool has_run = draft.is_kernel() && !draft.accesses.empty();
    if (!has_run) draft.certainty = Certainty::unknown;
    if (draft.operation.may_repeat != 0) draft.conflicts.clear();
    std::erase_if(draft.scattered,
                  [](const ScatteredAccess& one) { return one.mode == AccessMode::read; });
    for (RegionAccess& one : draft.accesses) {
      if (has_run && (one.access.writes() || !written_later.contains(one.region))) continue;
      one.access.certainty = Certainty::unknown;
      one.access.has_sure_ends = false;
      one.access.fill.reset();
    }
    for (const RegionAccess& one : draft.accesses) {
      if (one.access.writes()) written_later.insert(one.region);
    }
  }
}

void find_overwritten(std::span<Draft> drafts) {
  std::map<const Region*, std::vector<Footprint>> later;
  for (Draft& draft : drafts | std::views::reverse) {
    for (RegionAccess& one : draft.accesses) {
      if (!one.access.writes() || one.access.fill || !later.contains(one.region)) continue;
      const Footprint& footprint = one.access.footprint;
      const Tally kept = uncovered_bytes(footprint, later[one.region], every_piece);
      if (kept.bytes == footprint.size_bytes()) continue;
      one.overwritten = uncovered_bytes(footprint, kept.pieces, every_piece).pieces;
    }
    if (&draft == drafts.data()) break;
    for (const RegionAccess& one : draft.accesses) {
      if (one.access.writes()) later[one.region].push_back(one.access.footprint);
    }
  }
}

}  // namespace gridscope::record
