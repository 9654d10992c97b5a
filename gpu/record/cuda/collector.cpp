#include "gpu/record/cuda/collector.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include "gpu/record/cuda/images.hpp"

namespace gridscope::record {
namespace {

constexpr uint64_t least_slots = 1 << 16;
constexpr uint64_t most_slots = 1 << 24;
constexpr uint64_t slot_bytes = sizeof(TileBits) + 16;
constexpr uint64_t least_sheets = 1 << 10;
constexpr uint64_t most_sheets = 1 << 17;
constexpr unsigned blocks = 1024;
constexpr uint64_t margin_bytes = 1 << 20;

// What the recorder has on the device whatever the program's size.
struct Fixtures {
  TileTable table;
  uint32_t changed_tiles;  // the scan counts there
  Conflict conflicts[most_conflicts];
  ByteWriter writers[most_watched_bytes];
  uint64_t block_acquire_times[timed_blocks];
  uint64_t boxes[remembered_boxes];
  WarpTimes warp_times[timed_warps];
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

template <class... Arguments>
void launch(CUfunction kernel, CUstream stream, Arguments... arguments) {
  std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
  check(
      cuLaunchKernel(kernel, blocks, 1, 1, tile_words, 1, 1, 0, stream, pointers.data(), nullptr));
}

}  // namespace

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
  void* pinned = nullptr;
  check(cuMemHostAlloc(&pinned, sizeof(Mailbox), CU_MEMHOSTALLOC_DEVICEMAP));
  mailbox_ = static_cast<Mailbox*>(pinned);
  mailbox_->has_new_pointers = 0;
  // With a margin, so that a stray write of the program's is unlikely to land in it.
  check(cuMemAlloc(&header_, margin_bytes + launch_limit + sizeof(Fixtures)));
  header_ += margin_bytes + launch_limit - header_ % launch_limit;
  check(cuMemsetD8Async(header_, 0, sizeof(Fixtures), stream_));
  auto& fixtures = *pointer_to<Fixtures>(header_);  // only for the addresses of its members
  table_ = {.writers = fixtures.writers,
            .level = library_level,
            .warp_times = fixtures.warp_times,
            .block_acquire_times = fixtures.block_acquire_times,
            .boxes = fixtures.boxes,
            .conflicts = fixtures.conflicts};
  wait();
}

CUdeviceptr Collector::allocate_if_spare(uint64_t size_bytes) {
  std::size_t left_bytes = 0;
  std::size_t total_bytes = 0;
  CUdeviceptr address = 0;
  if (size_bytes >= 1 << 20) {
    check(cuMemGetInfo(&left_bytes, &total_bytes));
    if (left_bytes < size_bytes + total_bytes / 8) return 0;
  }
  return cuMemAlloc(&address, size_bytes) == CUDA_SUCCESS ? address : 0;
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
  if (table_.sheets != nullptr) check(cuMemFree(std::bit_cast<CUdeviceptr>(table_.sheets)));
  table_.sheets = nullptr;
  wanted_sheets_ = 0;
}

void Collector::release_table() {
  release_tiles();
  release_sheets();
}

void Collector::reserve_sheets(uint64_t count) {
  constexpr uint64_t sheet_bytes = sizeof(StoreSheet) + sizeof(uint32_t);
  const uint64_t wanted = std::clamp(std::bit_ceil(2 * count), least_sheets, most_sheets);
  if (wanted <= wanted_sheets_) return;
  release_sheets();
  wanted_sheets_ = wanted;
  const uint64_t sheets = std::min(wanted, std::bit_floor(free_bytes() / 8 / sheet_bytes));
  if (CUdeviceptr memory = 0;
      sheets != 0 && cuMemAlloc(&memory, sheets * sheet_bytes) == CUDA_SUCCESS) {
    check(cuMemsetD8Async(memory, 0, sheets * sheet_bytes, stream_));
    table_.sheets = pointer_to<StoreSheet>(memory);
    table_.sheet_owners = reinterpret_cast<uint32_t*>(table_.sheets + sheets);
    table_.sheet_mask = sheets - 1;
  }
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
  table_.keys = reinterpret_cast<uint64_t*>(table_.bits + slots);
  table_.flags = reinterpret_cast<uint32_t*>(table_.keys + slots);
  table_.used = table_.flags + slots;
  table_.slot_mask = slots - 1;
  upload_header();
}

void Collector::watch(uint64_t address, uint32_t size_bytes) {
  if (address == table_.watched_address && size_bytes == table_.watched_bytes) return;
  table_.watched_address = address;
  table_.watched_bytes = size_bytes;
  upload_header();
}

void Collector::set_shadows(const std::vector<Shadowed>& shadows) {
  if (shadows.size() > shadow_capacity_) {
    if (shadows_ != 0) check(cuMemFree(shadows_));
    shadow_capacity_ = std::max<uint64_t>(2 * shadows.size(), 1 << 16);
    check(cuMemAlloc(&shadows_, shadow_capacity_ * sizeof(Shadowed)));
  }
  shadow_count_ = shadows.size();
  shadowed_tiles_ = 0;
  if (shadows.empty()) return;
  shadowed_tiles_ = shadows.back().first_tile + shadows.back().tiles();
  check(cuMemcpyHtoDAsync(shadows_, shadows.data(), shadows.size() * sizeof(Shadowed), stream_));
  wait();
}

Tiles Collector::read_mailbox(uint32_t count) const {
  Tiles tiles{{mailbox_->reports, mailbox_->reports + count}};
  for (TileReport& report : tiles.reports) {
    if ((report.flags & TileReport::scattered) == 0) continue;
    tiles.bits.push_back(mailbox_->bits[report.bits]);
    report.bits = tiles.bits.size() - 1;
  }
  return tiles;
}

Collector::Collected Collector::collect(const TakeTiles& take) {
  Collected collected;
  if (slots_ == 0) return collected;
  uint32_t first = 0;
  do {
    launch(collect_, stream_, header_, shadows_, shadow_count_, first, mailbox_);
    wait();
    collected.counts = mailbox_->counts;
    take(read_mailbox(std::min(collected.counts.used - first, reports_per_round)));
    first += reports_per_round;
  } while (first < collected.counts.used);
  if (collected.counts.has_conflicts != 0) {
    std::ranges::copy_if(mailbox_->conflicts, std::back_inserter(collected.conflicts.all),
                         [](const Conflict& one) { return one.key != 0; });
  }
  check(cuMemsetD8Async(header_ + offsetof(TileTable, counts), 0, sizeof(TableCounts), stream_));
  wait();
  if (collected.counts.overflowed != 0) reserve_tiles(2 * slots_);
  if (collected.counts.ran_out_of_sheets != 0) reserve_sheets(wanted_sheets_);
  return collected;
}

std::vector<uint64_t> Collector::take_pointed_to() {
  std::vector<uint64_t> addresses;
  if (std::exchange(mailbox_->has_new_pointers, 0) == 0) return addresses;
  std::vector<Shadowed> list(shadow_count_);
  check(cuMemcpyDtoHAsync(list.data(), shadows_, list.size() * sizeof(Shadowed), stream_));
  wait();
  for (const Shadowed& memory : list) {
    if (memory.is_pointed_to != 0) addresses.push_back(memory.address);
  }
  return addresses;
}

void Collector::scan(const TakeTiles& take) {
  // A host thread that keeps writing managed memory must not keep this going.
  for (uint64_t done = 0; done < shadowed_tiles_; done += reports_per_round) {
    const CUdeviceptr found = header_ + offsetof(Fixtures, changed_tiles);
    check(cuMemsetD32Async(found, 0, 1, stream_));
    launch(scan_, stream_, shadows_, shadow_count_, shadowed_tiles_, found, mailbox_);
    check(cuMemcpyDtoHAsync(&mailbox_->total, found, sizeof(uint32_t), stream_));
    wait();
    take(read_mailbox(std::min(mailbox_->total, reports_per_round)));
    if (mailbox_->total <= reports_per_round) return;
  }
}

Writers Collector::take_writers() {
  Writers writers{table_.watched_address, std::vector<ByteWriter>(table_.watched_bytes)};
  if (writers.bytes.empty()) return writers;
  const std::size_t size_bytes = writers.bytes.size() * sizeof(ByteWriter);
  check(cuMemcpyDtoHAsync(writers.bytes.data(), header_ + offsetof(Fixtures, writers), size_bytes,
                          stream_));
  check(cuMemsetD8Async(header_ + offsetof(Fixtures, writers), 0, size_bytes, stream_));
  wait();
  if (std::ranges::all_of(writers.bytes, [](ByteWriter one) { return one.launch == 0; })) return {};
  return writers;
}

}  // namespace gridscope::record
