#include "app/record/draft.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>
#include <set>
#include <utility>

#include "app/record/footprint_fitter.hpp"
#include "gpu/core/byte_set.hpp"
#include "gpu/core/error.hpp"

namespace gridscope::record {
namespace {

constexpr std::size_t tensor_map_bytes = 128;

using Runs = std::function<void(uint64_t begin, uint64_t end)>;

void runs_in_tile(const Tiles& tiles, const TileReport& report, AccessMode mode, const Runs& take) {
  const bool writes = mode == AccessMode::write;
  const uint64_t address = report.address();
  if ((report.flags & TileReport::scattered) == 0) {
    return take(address + (writes ? report.write_begin : report.read_begin),
                address + (writes ? report.write_end : report.read_end));
  }
  if (report.bits >= tiles.bits.size()) refuse("a tile without its bits");
  uint64_t begin = address;
  uint64_t end = address;
  for (int word = 0; word < tile_words; ++word) {
    auto bits = static_cast<uint32_t>(tiles.bits[report.bits].words[word] >> (writes ? 32 : 0));
    while (bits != 0) {
      const int first = std::countr_zero(bits);
      const int count = std::countr_one(bits >> first);
      const uint64_t at = address + word * 32 + first;
      if (at != end) take(std::exchange(begin, at), end);
      end = at + count;
      bits = first + count == 32 ? 0 : bits >> (first + count) << (first + count);
    }
  }
  take(begin, end);
}

struct Touched {
  std::vector<RegionAccess> uses;
  std::vector<std::pair<uint64_t, uint64_t>> outside;  // the first few runs in no region
};

Touched touched_by(uint32_t launch, AccessMode mode, const Regions& regions, const Tiles& tiles) {
  constexpr std::size_t most_outside = 1024;
  Touched touched;
  std::map<std::pair<uint64_t, uint32_t>, FootprintFitter> fitters;  // by region and flags
  const uint32_t kept_flags =
      TileReport::atomic | (mode == AccessMode::read ? TileReport::widened : 0);
  for (const TileReport& report :
       std::ranges::equal_range(tiles.reports, launch, {}, &TileReport::launch)) {
    const std::function add = [&](Region* region, uint64_t begin, uint64_t end) {
      auto& outside = touched.outside;
      if (region != nullptr) {
        const uint64_t origin = region->made.address;
        fitters[{origin, report.flags & kept_flags}].add(
            {static_cast<int64_t>(begin - origin), static_cast<int64_t>(end - origin)});
      } else if (!outside.empty() && outside.back().second == begin) {
        outside.back().second = end;
      } else if (outside.size() < most_outside) {
        outside.emplace_back(begin, end);
      }
    };
    runs_in_tile(tiles, report, mode,
                 [&](uint64_t begin, uint64_t end) { regions.split(begin, end, add); });
  }
  for (auto& [key, fitter] : fitters) {
    const Fitted fitted = fitter.finish();
    Certainty certainty =
        (key.second & TileReport::widened) != 0 ? Certainty::inferred : Certainty::exact;
    if (!fitted.is_exact) certainty = Certainty::unknown;
    for (const Footprint& footprint : fitted.footprints) {
      touched.uses.push_back(
          {regions.find(key.first),
           {0, footprint, mode, certainty, {}, (key.second & TileReport::atomic) != 0}});
    }
  }
  return touched;
}

std::set<const Region*> find_pointers(Draft& draft, const Regions& regions) {
  std::set<const Region*> freed;
  const std::vector<std::string>& arguments = draft.operation.arguments;
  for (int argument = 0; argument < std::ssize(arguments); ++argument) {
    for (int at = 0; at + 8 <= std::ssize(arguments[argument]); at += 8) {
      uint64_t address = 0;
      std::memcpy(&address, &arguments[argument][at], sizeof address);
      if (const Region* region = regions.find(address)) {
        const auto offset_bytes = static_cast<int64_t>(address - region->made.address);
        draft.pointers.push_back({argument, at, region, offset_bytes});
      } else if (const Region* gone = regions.find_freed(address)) {
        freed.insert(gone);
      }
    }
  }
  return freed;
}

// The driver has memory of its own that kernels use, for printf and malloc, so bytes in no region
// count only where they lie right beside an allocation that the kernel was using.
std::optional<Stray> stray_at(uint64_t begin, uint64_t end, const Draft& draft,
                              const Regions& regions, const std::set<const Region*>& freed) {
  constexpr uint64_t reach_bytes = 512;  // what CUDA rounds allocations up to
  const auto stray = [&](const Region* region, bool was_freed) {
    return Stray{region, AccessMode::read, static_cast<int64_t>(begin - region->made.address),
                 static_cast<int64_t>(end - begin), was_freed};
  };
  const auto is_used = [&](const Region* region) {
    return region->made.kind != MemoryKind::module &&
           (std::ranges::count(draft.uses, region, &RegionAccess::region) != 0 ||
            std::ranges::count(draft.pointers, region, &Pointer::region) != 0);
  };
  if (const Region* gone = regions.find_freed(begin); freed.contains(gone))
    return stray(gone, true);
  const auto next = regions.live().upper_bound(begin);
  if (next != regions.live().begin()) {
    const Region* before = std::prev(next)->second;
    if (begin - before->end() < reach_bytes && is_used(before)) return stray(before, false);
  }
  if (next != regions.live().end() && next->first - end < reach_bytes && is_used(next->second)) {
    return stray(next->second, false);
  }
  return std::nullopt;
}

// A tensor map holds its tensor's address, where the hooks then see nothing.
bool may_use_tensor_map(const Draft& draft, const Tiles& tiles) {
  return std::ranges::any_of(draft.pointers, [&](const Pointer& pointer) {
    const uint64_t tile = (pointer.region->made.address + pointer.offset_bytes) >> tile_shift;
    const uint64_t key = uint64_t{draft.operation.launch} << launch_shift | tile;
    const auto after = std::ranges::upper_bound(tiles.reports, key, {}, &TileReport::key);
    return draft.operation.arguments[pointer.argument].size() >= tensor_map_bytes &&
           (after == tiles.reports.begin() || key >= after[-1].key + after[-1].tiles());
  });
}

void resolve_kernel(Draft& draft, const Regions& regions, const Tiles& tiles) {
  const std::set<const Region*> freed = find_pointers(draft, regions);
  if (draft.operation.launch == 0) {
    draft.certainty = Certainty::inferred;
    return;
  }
  if (draft.operation.has_textures != 0 || may_use_tensor_map(draft, tiles)) {
    draft.certainty = Certainty::inferred;
  }
  for (const AccessMode mode : {AccessMode::read, AccessMode::write}) {
    const Touched touched = touched_by(draft.operation.launch, mode, regions, tiles);
    draft.uses.insert(draft.uses.end(), touched.uses.begin(), touched.uses.end());
    for (const auto& [begin, end] : touched.outside) {
      std::optional<Stray> stray = stray_at(begin, end, draft, regions, freed);
      if (!stray) continue;
      stray->mode = mode;
      const auto same = std::ranges::find_if(draft.strays, [&](const Stray& other) {
        return other.region == stray->region && other.mode == mode &&
               (other.offset_bytes < 0) == (stray->offset_bytes < 0);
      });
      if (same == draft.strays.end()) {
        draft.strays.push_back(*stray);
      } else {
        same->size_bytes += stray->size_bytes;
      }
    }
  }
  for (const RegionAccess& use : draft.uses) {
    if (use.access.certainty == Certainty::inferred) draft.certainty = Certainty::inferred;
    if (use.access.certainty == Certainty::unknown) draft.is_scattered = true;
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
    draft.uses.push_back({region, {0, footprint_in(*region, box), mode, Certainty::exact, fill}});
    return;
  }
  // Mappings of virtual memory may lie end to end, and one call may span several.
  const bool is_dense = box.end() - box.address == box.width_bytes * box.rows * box.slices;
  regions.split(box.address, box.end(), [&](Region* part, uint64_t begin, uint64_t end) {
    if (part == nullptr) return;
    draft.uses.push_back(
        {part,
         {0, footprint_in(*part, {begin, end - begin}), mode,
          is_dense ? Certainty::exact : Certainty::unknown, is_dense ? fill : std::nullopt}});
  });
}

// The first and the last of the operations that are most likely to have changed these bytes.
std::pair<Draft*, Draft*> suspects(std::span<Draft> drafts, const RegionAccess& change) {
  std::vector<Draft*> left;
  for (Draft& draft : drafts) {
    if (draft.number >= change.region->born) left.push_back(&draft);
  }
  const auto narrow = [&](const auto& fits) {
    if (std::ranges::any_of(left, fits)) std::erase_if(left, std::not_fn(fits));
  };
  const auto points_into = [&](ByteRange range) {
    return [&change, range](const Draft* draft) {
      return std::ranges::any_of(draft->pointers, [&](const Pointer& pointer) {
        return pointer.region == change.region && pointer.offset_bytes >= range.begin &&
               pointer.offset_bytes < range.end;
      });
    };
  };
  narrow([](const Draft* draft) { return draft->is_kernel(); });
  narrow([](const Draft* draft) {
    const Operation& kernel = draft->operation;
    return kernel.launch == 0 || std::ranges::any_of(kernel.arguments, [](const auto& argument) {
             return argument.size() >= tensor_map_bytes;
           });
  });
  narrow(points_into({0, INT64_MAX}));
  if (left.empty()) return {};
  return {left.front(), left.back()};
}

}  // namespace

void resolve(Draft& draft, const Regions& regions, const Tiles& tiles) {
  if (draft.is_kernel()) return resolve_kernel(draft, regions, tiles);
  resolve_box(draft, regions, draft.operation.from, AccessMode::read);
  resolve_box(draft, regions, draft.operation.to, AccessMode::write);
  if (draft.operation.kind != Operation::Kind::catch_up) return;
  draft.certainty = Certainty::inferred;
  for (Region* region : regions.live() | std::views::values) {
    FootprintFitter fitter;
    for (const ByteRange range : region->mirror.received()) fitter.add(range);
    for (const Footprint& footprint : fitter.finish().footprints) {
      draft.uses.push_back({region, {0, footprint, AccessMode::write, Certainty::inferred}});
    }
  }
}

void share_changes(std::span<Draft> drafts, const Regions& regions, const Tiles& tiles) {
  for (RegionAccess& change : touched_by(0, AccessMode::write, regions, tiles).uses) {
    const auto [first, last] = suspects(drafts, change);
    if (first == nullptr) continue;
    change.access.certainty = first == last ? Certainty::inferred : Certainty::unknown;
    for (Draft* draft : std::set{first, last}) {
      draft->uses.push_back(change);
      draft->certainty = std::max(draft->certainty, change.access.certainty);
    }
  }
}

void find_overwritten(std::span<Draft> drafts) {
  std::map<const Region*, std::vector<Footprint>> later;
  for (Draft& draft : drafts | std::views::reverse) {
    for (RegionAccess& use : draft.uses) {
      if (!use.access.writes() || use.access.fill || !later.contains(use.region)) continue;
      const Footprint& footprint = use.access.footprint;
      const Tally kept = uncovered_bytes(footprint, later[use.region], every_piece);
      if (kept.bytes == footprint.size_bytes()) continue;
      use.overwritten = uncovered_bytes(footprint, kept.pieces, every_piece).pieces;
    }
    if (&draft == drafts.data()) break;
    for (const RegionAccess& use : draft.uses) {
      if (use.access.writes()) later[use.region].push_back(use.access.footprint);
    }
  }
}

}  // namespace gridscope::record
