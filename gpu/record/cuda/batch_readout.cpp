// Reads out what the operations of a batch did, once they have finished.
#include <algorithm>
#include <ranges>
#include <utility>

#include "gpu/record/cuda/batch.hpp"
#include "gpu/record/join_tiles.hpp"

namespace gridscope::record {

void Batch::take_tile(TileReport& report, CUcontext context) {
  if ((report.flags & TileReport::of_block) != 0) return;
  const uint64_t address = report.address();
  has_changes_ = has_changes_ || report.launch() == 0;
  touched_.emplace_back(address, address + report.tiles() * tile_bytes);
  const auto found = launches_.find(report.launch());
  Launch* launch = found != launches_.end() ? &found->second : nullptr;
  has_strange_launches_ = has_strange_launches_ || (launch == nullptr && report.launch() != 0);
  if (launch != nullptr && report.write_end == 0) {
    std::set<uint64_t>& suspects = launch->suspect_addresses;
    suspects.erase(suspects.lower_bound(address + report.read_begin),
                   suspects.lower_bound(address + report.read_end));
  }
  const auto note_use = [&](Block& block) {
    is_plain_ = is_plain_ && block.context == context && block.shadow_is_current &&
                !block.is_shared &&
                (block.made.kind == MemoryKind::device || block.made.kind == MemoryKind::pooled);
    if (!block.is_active()) memory_.expose(block);
    if (launch != nullptr && block.host_can_write()) using_host_memory_.insert(block.context);
  };
  memory_.for_each_in(address + report.read_begin, address + report.read_end, note_use);
  const uint64_t write_begin = address + report.write_begin;
  const uint64_t write_end = address + report.write_end;
  bool is_foreign = false;
  memory_.for_each_in(write_begin, write_end, [&](Block& block) {
    note_use(block);
    if (launch == nullptr) memory_.expose(block);
    if (block.context != context) is_foreign = true;
    if (launch == nullptr || block.made.kind != MemoryKind::pinned) return;
    buffers_.forget_within(write_begin, write_end);
    // A plain store promises the host nothing, however long it polls.
    launch->signals_host = launch->signals_host ||
                           (launch->traits & (trait::fences | trait::strong_accesses)) != 0 ||
                           (report.flags & (TileReport::atomic | TileReport::mixed)) != 0;
  });
  // Collecting updates only this context's shadows.
  if (is_foreign) memory_.refresh(collector(context), write_begin, write_end);
  memory_.mark_written(write_begin, write_end);
  if (launch == nullptr) return;
  for (const auto& [begin, end] : {std::pair(report.read_begin, report.read_end),
                                   std::pair(report.write_begin, report.write_end)}) {
    if (begin < end && memory_.mend_shadows(collector(context), address + begin, address + end))
      report.flags |= TileReport::recorders_own;
  }
  if ((report.flags & TileReport::recorders_own) != 0) is_plain_ = false;
}

void Batch::take_tiles(Tiles tiles, CUcontext context) {
  join_tiles(tiles.reports);
  for (TileReport& report : tiles.reports) take_tile(report, context);
  if (!tiles.reports.empty()) channel_.send(std::move(tiles));
}

void Batch::expose_unseen(CUcontext context, bool everything) {
  std::set<const Block*> suspects;
  for (const Launch& launch : launches_ | std::views::values) {
    for (const uint64_t address : launch.suspect_addresses) suspects.insert(memory_.find(address));
  }
  memory_.for_each(context, [&](Block& block) {
    if (!block.is_active() || block.made.kind == MemoryKind::array) return;
    if (!everything && !suspects.contains(&block) &&
        !(has_tensor_stores_ && memory_.has_tensor_map(block)))
      return;
    memory_.expose(block);
    if (block.shadow_is_current && !has_strange_launches_) return;
    channel_.send(Lost{block.made.region});
    block.is_lost = true;
  });
}

std::vector<AddressRange> Batch::ranges_to_scan(CUcontext context) {
  std::vector<AddressRange> ranges;
  for (const Launch& launch : launches_ | std::views::values) {
    for (const uint64_t address : launch.suspect_addresses) {
      const AddressRange owner = memory_.owner_of(address, launch.is_node);
      if (owner.first != owner.second) ranges.push_back(owner);
    }
  }
  // Kernels read variables unseen, so those are searched for pointers.
  memory_.for_each(context, [&](const Block& block) {
    if (block.made.kind == MemoryKind::module ||
        (has_tensor_stores_ && (block.is_pointed_to || memory_.has_tensor_map(block))))
      ranges.emplace_back(block.made.address, block.end());
  });
  std::ranges::sort(ranges);
  return ranges;
}

void Batch::take_pointers(CUcontext context, Settled& settled) {
  for (const uint64_t address : collector(context).take_pointed_to()) {
    Block* block = memory_.find(address);
    if (block != nullptr && !std::exchange(block->is_pointed_to, true))
      channel_.send(PointedTo{block->made.region});
  }
  // Only memory with a shadow is searched for pointers.
  bool saw_all = collectors_.size() == 1 && settled.overflowed == 0;
  memory_.for_each(context, [&](Block& block) {
    saw_all = saw_all && (block.shadow_is_current || !block.is_active() ||
                          block.made.kind == MemoryKind::array);
  });
  settled.saw_pointers = saw_all ? 1 : 0;
}

Collector::Collected Batch::collect_hooks(CUcontext context) {
  constexpr uint32_t fewest_tiles = 16;
  const bool is_alone = launches_.size() == 1 && launches_.begin()->first == 1 &&
                        written_.empty() && !has_tensor_stores_ && !has_unhooked_kernels_;
  uint64_t fingerprint = 0;
  const Repeatable* repeated = nullptr;
  const auto is_repeat = [&](const TableCounts& counts) {
    if (!is_alone || counts.used < fewest_tiles || counts.overflowed != 0) return false;
    fingerprint = write_hash::of_word(
                      {counts.fingerprint, launches_.begin()->second.name_hash, memory_.revision()},
                      counts.used) |
                  1;
    const auto* found = std::ranges::find(repeatables_, fingerprint, &Repeatable::fingerprint);
    if (found != repeatables_.end() && counts.site_sheets == 0) repeated = found;
    return repeated != nullptr;
  };
  const auto take = [&](Tiles tiles) {
    is_plain_ = fingerprint != 0;
    join_tiles(tiles.reports);
    Repeatable kept{fingerprint};
    for (TileReport& report : tiles.reports) {
      take_tile(report, context);
      if (report.launch() != 1) is_plain_ = false;
      if (is_plain_ && report.write_end != 0)
        kept.written.emplace_back(report.address() + report.write_begin,
                                  report.address() + report.write_end);
    }
    if (is_plain_) {
      join_near(kept.touched = touched_);
      join_near(kept.written);
      tiles.kept_at = next_repeatable_++ % most_kept_tiles + 1;
      repeatables_.at(tiles.kept_at - 1) = std::move(kept);
    }
    if (!tiles.reports.empty()) channel_.send(std::move(tiles));
  };
  Collector::Collected collected = collector(context).collect(take, is_repeat);
  if (repeated == nullptr) return collected;
  channel_.send(Tiles{.summaries = std::move(collected.summaries),
                      .repeats = static_cast<uint32_t>(repeated - repeatables_.data() + 1)});
  touched_ = repeated->touched;
  std::vector<AddressRange> unsent =
      has_sent_all_ ? collector(context).changed_tiles(collected) : repeated->written;
  join_near(unsent);
  for (const auto& [begin, end] : unsent) memory_.mark_written(begin, end);
  for (const auto& [begin, end] : has_sent_all_ ? repeated->written : std::vector<AddressRange>())
    memory_.for_each_in(begin, end,
                        [&](const Block& block) { channel_.send(Bytes{block.made.region}); });
  return collected;
}

void Batch::collect_kernels(CUcontext context, Settled& settled) {
  Collector& own = collector(context);
  const auto take = [&](Tiles tiles) { take_tiles(std::move(tiles), context); };
  own.set_cuts({cuts_.begin(), cuts_.end()});
  Collector::Collected collected = collect_hooks(context);
  const TableCounts& counts = collected.counts;
  if (counts.dropped_blocks != 0) settled.dropped_blocks = 1;
  if (counts.overflowed != 0) settled.overflowed = 1;
  if (counts.ran_out_of_sheets != 0) {
    channel_.note_limit(
        "A launch stored to more memory than the recorder had room to follow thread by thread, so "
        "write conflicts were looked for in part of it.");
  }
  for (Conflict& conflict : collected.conflicts.all) {
    const auto launch = launches_.find(conflict.launch);
    if (conflict.doubts == 0 || launch == launches_.end()) continue;
    conflict.store_kind =
        library_.kind_of_store(launch->second.module, launch->second.name, conflict.site);
  }
  if (!collected.conflicts.all.empty()) channel_.send(std::move(collected.conflicts));
  const bool has_unseen = has_unhooked_kernels_ || has_strange_launches_ || settled.overflowed != 0;
  const bool scans_all = has_unseen || library_.is_behind_driver();
  has_changes_ = false;
  if (!scans_all) own.scan(ranges_to_scan(context), take);
  if (scans_all || (has_tensor_stores_ && !has_changes_)) own.scan({&all_addresses, 1}, take);
  take(memory_.scan_surfaces(own, context));
  take_pointers(context, settled);
  if (has_unseen) buffers_.forget_within(0, UINT64_MAX);
  expose_unseen(context, has_unseen);
  if (own.is_watching()) send_writers(own, has_unseen);
}

void Batch::send_writers(Collector& own, bool has_unseen) {
  std::vector<AddressRange> ranges = has_unseen ? std::vector{all_addresses} : touched_;
  join_near(ranges);
  bool is_cut = false;
  for (Writers& writers : own.take_writers(ranges, is_cut)) channel_.send(std::move(writers));
  if (is_cut) {
    channel_.note_limit(
        "A launch wrote the watched array in over a million irregular pieces, and only their first "
        "have threads. --watch-offset starts further on.");
  }
}

void Batch::read_out(CUcontext context, Settled& settled) {
  const UseContext use(context);
  Collector& own = collector(context);
  // Memory may have been freed since the batch began.
  memory_.update_shadows(own, context, false);
  for (const auto& [box, number] : written_) {
    memory_.refresh(own, box.address, box.end());
    const Block* target = memory_.find(box.address);
    if (number != 0 && target != nullptr && target->context == context)
      channel_.send(Tiles{.summaries = own.summarise(number, box)});
  }
  if (has_kernels_) {
    collect_kernels(context, settled);
  } else if (library_.is_behind_driver()) {
    // A call that the library does not know may have written what a copy has just read.
    own.scan({&all_addresses, 1}, [&](Tiles tiles) { take_tiles(std::move(tiles), context); });
  }
  memory_.update_shadows(own, context);
  if (wants_contents_) memory_.send_unsent(own, context);
  memory_.resend_lost(context);
  has_sent_all_ = has_sent_all_ && !memory_.has_unsent();
  own.wait();
}

}  // namespace gridscope::record
