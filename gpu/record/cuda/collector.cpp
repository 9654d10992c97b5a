#include "gpu/record/cuda/collector.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include "gpu/record/cuda/images.hpp"
#include "gpu/record/join_tiles.hpp"

namespace gridscope::record {
namespace {

constexpr uint64_t least_slots = 1 << 16;
constexpr uint64_t most_slots = 1 << 24;
constexpr uint64_t slot_bytes = sizeof(TileBits) + sizeof(TileWitnesses) + 20;
constexpr uint64_t least_sheets = 1 << 10;
constexpr uint64_t most_sheets = 1 << 17;
constexpr uint64_t most_inner_sheets = 1 << 15;
constexpr unsigned most_blocks = 2048;
constexpr uint64_t margin_bytes = 1 << 20;

// What the recorder has on the device whatever the program's size.
struct Fixtures {
  TileTable table;
  Summary summaries[most_summaries];
  uint32_t used_summaries[most_summaries];
  uint64_t sent_site_sheets[remembered_site_sheets];
  Conflict conflicts[most_conflicts];
  uint64_t block_acquire_times[timed_blocks];
  uint64_t boxes[remembered_boxes];
  WarpTimes warp_times[timed_warps];
  TileDetails details;
};

template <class T>
T* pointer_to(CUdeviceptr address) {
  return std::bit_cast<T*>(address);
}

uint64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cuMemGetInfo(&free, &total));
  return free;
}

// As many as are wanted or fit, with `extra_bytes` for each after the last. It is empty if none do.
template <class Sheet>
SheetPool<Sheet> allocate_pool(uint64_t wanted, uint64_t room_bytes, uint64_t extra_bytes,
                               CUstream stream) {
  const uint64_t each_bytes = sizeof(Sheet) + extra_bytes + sizeof(uint32_t);
  const uint64_t count = std::min(wanted, std::bit_floor(room_bytes / each_bytes));
  CUdeviceptr memory = 0;
  if (count == 0 || cuMemAlloc(&memory, count * each_bytes) != CUDA_SUCCESS) return {};
  check(cuMemsetD8Async(memory, 0, count * each_bytes, stream));
  return {pointer_to<Sheet>(memory), pointer_to<uint32_t>(memory + count * each_bytes) - count,
          static_cast<uint32_t>(count - 1)};
}

template <class Sheet>
void release_pool(SheetPool<Sheet>& pool) {
  if (pool.sheets != nullptr) check(cuMemFree(std::bit_cast<CUdeviceptr>(pool.sheets)));
  pool = {};
}

template <class... Arguments>
void launch(CUfunction kernel, uint64_t tiles, CUstream stream, Arguments... arguments) {
  const unsigned blocks = std::min<uint64_t>(tiles, most_blocks);
  std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
  check(
      cuLaunchKernel(kernel, blocks, 1, 1, tile_words, 1, 1, 0, stream, pointers.data(), nullptr));
}

// A mistake is likeliest at either end of a run of tiles. Of the others, some are kept at random.
void pick_witnesses(const Mailbox& mailbox, Tiles& tiles) {
  constexpr std::size_t most_of_each = 48;
  const std::vector<TileReport>& reports = tiles.reports;
  std::size_t ends = 0;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const TileReport& report = reports[i];
    if ((report.flags & TileReport::of_block) != 0) continue;
    const bool is_end = i == 0 || i + 1 == reports.size() || reports[i - 1].key + 1 != report.key ||
                        reports[i + 1].key - 1 != report.key;
    const bool is_last = i + 1 == reports.size() || reports[i + 1].key - report.key > 16;
    if (is_last
            ? ++ends <= 8 * most_of_each
            : (is_end && ++ends <= most_of_each) || i % (reports.size() / most_of_each + 1) == 0)
      tiles.witnesses.push_back({report.key, mailbox.details.witnesses[report.bits]});
  }
}

}  // namespace

void Collector::DeviceList::upload(std::span<const std::byte> bytes, CUstream stream) {
  if (bytes.size() > capacity_bytes) {
    if (address != 0) check(cuMemFree(address));
    capacity_bytes = std::max<uint64_t>(2 * bytes.size(), 2 << 20);  // a page of its own
    check(cuMemAlloc(&address, capacity_bytes));
  }
  if (!bytes.empty()) check(cuMemcpyHtoDAsync(address, bytes.data(), bytes.size(), stream));
}

std::string DriverError::name_of(CUresult result) {
  const char* name = "an unknown error";
  return cuGetErrorName(result, &name) == CUDA_SUCCESS ? name : "error " + std::to_string(result);
}

Collector::Collector(uint32_t library_level) {
  CUmodule module = nullptr;
  check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
  check(cuModuleLoadData(&module, collect_image()));
  check(cuModuleGetFunction(&collect_, module, "gridscope_collect"));
  check(cuModuleGetFunction(&scan_, module, "gridscope_scan"));
  check(cuModuleGetFunction(&summarise_, module, "gridscope_summarise"));
  check(cuModuleGetFunction(&hand_over_, module, "gridscope_hand_over"));
  void* pinned = nullptr;
  check(cuMemHostAlloc(&pinned, sizeof(Mailbox), CU_MEMHOSTALLOC_DEVICEMAP));
  mailbox_ = static_cast<Mailbox*>(pinned);
  mailbox_->has_new_pointers = 0;
  // With a margin, so that a stray write of the program's is unlikely to land in it.
  check(cuMemAlloc(&header_, margin_bytes + launch_limit + sizeof(Fixtures)));
  header_ += margin_bytes + launch_limit - header_ % launch_limit;
  check(cuMemsetD8Async(header_, 0, sizeof(Fixtures), stream_));
  auto& fixtures = *pointer_to<Fixtures>(header_);  // only for the addresses of its members
  table_ = {.level = library_level,
            .warp_times = fixtures.warp_times,
            .block_acquire_times = fixtures.block_acquire_times,
            .boxes = fixtures.boxes,
            .conflicts = fixtures.conflicts,
            .sent_site_sheets = fixtures.sent_site_sheets,
            .summaries = fixtures.summaries,
            .used_summaries = fixtures.used_summaries};
  upload_header();
}

// The driver allocates unseen, for code and stacks, so an eighth of the program's share of the card
// stays free. That share is what is free, with the program's memory and its copies: the rest
// belongs to other processes.
CUdeviceptr Collector::allocate_if_spare(uint64_t size_bytes, uint64_t program_bytes) {
  constexpr uint64_t least_share_bytes = uint64_t{4} << 30;
  std::size_t left_bytes = 0;
  std::size_t total_bytes = 0;
  CUdeviceptr address = 0;
  if (size_bytes >= 1 << 20) {
    check(cuMemGetInfo(&left_bytes, &total_bytes));
    const uint64_t share_bytes = std::max(left_bytes + 2 * program_bytes, least_share_bytes);
    if (left_bytes < size_bytes + std::min<uint64_t>(share_bytes, total_bytes) / 8) return 0;
  }
  return cuMemAlloc(&address, size_bytes) == CUDA_SUCCESS ? address : 0;
}

void Collector::pin(std::span<std::byte> memory, uint64_t copied_bytes) {
  constexpr uint64_t enough_bytes = 32 << 20;
  copied_bytes_ += copied_bytes;
  // It only makes copies faster, and another context may have pinned the memory already.
  if (copied_bytes_ >= enough_bytes && pinned_.insert(memory.data()).second)
    cuMemHostRegister(memory.data(), memory.size(), CU_MEMHOSTREGISTER_PORTABLE);
}

void Collector::upload_header() {
  check(cuMemcpyHtoDAsync(header_, &table_, sizeof table_, stream_));
  wait();
}

void Collector::release_tiles() {
  if (slots_ != 0) check(cuMemFree(std::bit_cast<CUdeviceptr>(table_.bits)));
  slots_ = wanted_slots_ = 0;
}

void Collector::release_sheets() {
  release_pool(table_.stores);
  release_pool(table_.inner);
  table_.site_sheets = nullptr;
  wanted_sheets_ = 0;
}

void Collector::release_table() {
  release_tiles();
  release_sheets();
}

void Collector::reserve_sheets(uint64_t count, bool with_sites) {
  const uint64_t wanted =
      std::max(wanted_sheets_, std::clamp(std::bit_ceil(2 * count), least_sheets, most_sheets));
  if (wanted == wanted_sheets_ && (wants_sites_ || !with_sites)) return;
  wants_sites_ = wants_sites_ || with_sites;
  release_sheets();
  wanted_sheets_ = wanted;
  table_.stores = allocate_pool<StoreSheet>(wanted, free_bytes() / 8,
                                            wants_sites_ ? sizeof(SiteSheet) : 0, stream_);
  if (const auto& [sheets, owners, mask] = table_.stores; sheets != nullptr && wants_sites_)
    table_.site_sheets = reinterpret_cast<SiteSheet*>(sheets + mask + 1);
  table_.inner =
      allocate_pool<InnerSheet>(std::min(wanted, most_inner_sheets), free_bytes() / 16, 0, stream_);
  upload_header();
}

void Collector::reserve_tiles(uint64_t count) {
  const uint64_t wanted = std::clamp(std::bit_ceil(count + count / 2), least_slots, most_slots);
  if (wanted <= wanted_slots_) return;
  release_tiles();
  wanted_slots_ = wanted;
  const uint64_t slots = std::min(wanted, std::bit_floor(free_bytes() / 4 / slot_bytes));
  CUdeviceptr memory = 0;
  if (slots == 0 || cuMemAlloc(&memory, slots * slot_bytes) != CUDA_SUCCESS) return;
  check(cuMemsetD8Async(memory, 0, slots * slot_bytes, stream_));
  slots_ = slots;
  table_.bits = pointer_to<TileBits>(memory);
  table_.witnesses = reinterpret_cast<TileWitnesses*>(table_.bits + slots);
  table_.keys = reinterpret_cast<uint64_t*>(table_.witnesses + slots);
  table_.flags = reinterpret_cast<uint32_t*>(table_.keys + slots);
  table_.sites = table_.flags + slots;
  table_.used = table_.sites + slots;
  table_.slot_mask = slots - 1;
  upload_header();
}

void Collector::set_shadows(std::vector<Shadowed> shadows) {
  shadows_ = std::move(shadows);
  shadow_list_.upload(std::as_bytes(std::span(shadows_)), stream_);
}

void Collector::set_cuts(std::vector<uint64_t> cuts) {
  if (cuts == cuts_) return;
  cuts_ = std::move(cuts);
  cut_list_.upload(std::as_bytes(std::span(cuts_)), stream_);
}

Readout Collector::readout() const {
  return {pointer_to<TileTable>(header_),
          mailbox_,
          &mailbox_->details,
          pointer_to<Shadowed>(shadow_list_.address),
          pointer_to<uint64_t>(cut_list_.address),
          static_cast<uint32_t>(shadows_.size()),
          static_cast<uint32_t>(cuts_.size()),
          std::min(site_sheets_left_, site_sheets_per_round)};
}

const TableCounts& Collector::hand_over(uint32_t end) {
  launch(hand_over_, 1, stream_, readout(), end);
  wait();
  return mailbox_->counts;
}

Tiles Collector::read_mailbox(uint32_t count, bool has_witnesses) {
  const Mailbox& mail = *mailbox_;
  Tiles tiles{.reports = {mail.reports, mail.reports + count},
              .summaries = {mail.summaries, mail.summaries + mail.counts.summaries}};
  sort_tiles(tiles.reports);
  if (has_witnesses) pick_witnesses(mail, tiles);
  for (TileReport& report : tiles.reports) {
    if ((report.flags & TileReport::scattered) == 0) continue;
    tiles.bits.push_back(mail.details.bits[report.bits]);
    report.bits = tiles.bits.size() - 1;
  }
  const uint32_t sheets = std::min(mail.counts.site_sheets, readout().site_sheet_room);
  for (uint32_t i = 0; i < sheets; ++i)
    tiles.site_sheets.push_back({mail.site_sheet_hashes[i], mail.site_sheets[i]});
  site_sheets_left_ -= sheets;
  return tiles;
}

// A repeat needs no details, and they would take longer to reach the host than all the rest.
bool Collector::collect_round(uint32_t first, Collected& collected, const IsRepeat& is_repeat) {
  Readout in = readout();
  if (expects_repeat_) in.details = &pointer_to<Fixtures>(header_)->details;
  launch(collect_, most_blocks, stream_, in, first);
  collected.counts = hand_over(first + reports_per_round);
  const uint32_t count = std::min(collected.counts.used - first, reports_per_round);
  const bool repeats = collected.counts.used <= reports_per_round && is_repeat(collected.counts);
  constexpr uint32_t fewest_worth_it = 256;
  const bool were_held_back = std::exchange(expects_repeat_, repeats && count >= fewest_worth_it);
  if (repeats || !were_held_back || count == 0) return repeats;
  const auto fetch = [&](auto* to, const auto* from) {
    check(cuMemcpyDtoHAsync(to, std::bit_cast<CUdeviceptr>(from), count * sizeof *to, stream_));
  };
  fetch(+mailbox_->details.bits, +in.details->bits);
  fetch(+mailbox_->details.witnesses, +in.details->witnesses);
  wait();
  return false;
}

std::vector<AddressRange> Collector::changed_tiles(const Collected& repeat) const {
  std::vector<TileReport> changed;
  std::ranges::copy_if(
      std::span(mailbox_->reports, repeat.counts.used), std::back_inserter(changed),
      [](const TileReport& one) { return (one.flags & TileReport::changed) != 0; });
  sort_tiles(changed);
  std::vector<AddressRange> ranges;
  ranges.reserve(changed.size());
  for (const TileReport& one : changed)
    ranges.emplace_back(one.address() + one.write_begin, one.address() + one.write_end);
  return ranges;
}

Collector::Collected Collector::collect(const TakeTiles& take, const IsRepeat& is_repeat) {
  Collected collected;
  if (slots_ == 0) return collected;
  uint32_t first = 0;
  do {
    if (collect_round(first, collected, is_repeat)) {
      collected.summaries = read_mailbox(0, false).summaries;
      break;
    }
    take(read_mailbox(std::min(collected.counts.used - first, reports_per_round), true));
    first += reports_per_round;
  } while (first < collected.counts.used);
  if (collected.counts.has_conflicts != 0) {
    std::ranges::copy_if(mailbox_->conflicts, std::back_inserter(collected.conflicts.all),
                         [](const Conflict& one) { return one.key != 0; });
  }
  if (collected.counts.overflowed != 0) reserve_tiles(2 * slots_);
  if (collected.counts.ran_out_of_sheets != 0) reserve_sheets(wanted_sheets_, false);
  return collected;
}

std::vector<uint64_t> Collector::take_pointed_to() {
  std::vector<uint64_t> addresses;
  if (std::exchange(mailbox_->has_new_pointers, 0) == 0) return addresses;
  check(cuMemcpyDtoHAsync(shadows_.data(), shadow_list_.address, shadows_.size() * sizeof(Shadowed),
                          stream_));
  wait();
  for (const Shadowed& memory : shadows_) {
    if (memory.is_pointed_to != 0) addresses.push_back(memory.address);
  }
  return addresses;
}

void Collector::scan(std::span<const AddressRange> ranges, const TakeTiles& take) {
  std::vector<ScanRange> parts;
  uint64_t tiles = 0;
  uint64_t reached = 0;  // in the memory of the last part
  for (const auto& [begin, end] : ranges) {
    auto memory = std::ranges::upper_bound(
        shadows_, begin, {}, [](const Shadowed& one) { return one.address + one.size_bytes; });
    for (; memory != shadows_.end() && memory->address < end; ++memory) {
      const uint64_t position = memory - shadows_.begin();
      if (parts.empty() || parts.back().shadowed != position) reached = 0;
      const uint64_t first = std::max({begin, memory->address, reached}) >> tile_shift;
      const uint64_t last = (std::min(end, memory->address + memory->size_bytes) - 1) >> tile_shift;
      if (first > last) continue;
      parts.push_back({first << tile_shift, tiles, position});
      tiles += last + 1 - first;
      reached = (last + 1) << tile_shift;
    }
  }
  scan_list_.upload(std::as_bytes(std::span(parts)), stream_);
  // A host thread that keeps writing managed memory must not keep this going.
  for (uint64_t done = 0; done < tiles; done += reports_per_round) {
    launch(scan_, tiles, stream_, readout(), scan_list_.address,
           static_cast<uint32_t>(parts.size()), tiles);
    const uint32_t changed = hand_over(0).changed_tiles;
    take(read_mailbox(std::min(changed, reports_per_round), false));
    if (changed <= reports_per_round) return;
  }
}

std::vector<Summary> Collector::summarise(uint32_t number, const Box& copied) {
  const uint64_t pitch_bytes = copied.rows > 1 ? copied.pitch_bytes : copied.width_bytes;
  const uint64_t tiles = (copied.end() - copied.address) / tile_bytes + 2;
  launch(summarise_, tiles, stream_, readout(), number, copied.address, copied.end(),
         copied.width_bytes, pitch_bytes);
  hand_over(0);
  return read_mailbox(0, false).summaries;
}

}  // namespace gridscope::record
