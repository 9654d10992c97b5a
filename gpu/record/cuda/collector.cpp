#include "gpu/record/cuda/collector.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "gpu/record/cuda/images.hpp"

namespace gridscope::record {
namespace {

constexpr uint64_t least_slots = 1 << 16;
constexpr uint64_t most_slots = 1 << 24;
constexpr uint64_t slot_bytes = sizeof(TileBits) + 16;
constexpr uint64_t counter_offset = 256;  // from the header; the scan counts there
constexpr uint64_t writers_offset = 512;
constexpr unsigned blocks = 1024;

template <class T>
T* pointer_to(CUdeviceptr address) {
  return std::bit_cast<T*>(address);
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

Collector::Collector() {
  CUmodule module = nullptr;
  check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
  check(cuModuleLoadData(&module, collect_image()));
  check(cuModuleGetFunction(&collect_, module, "gridscope_collect"));
  check(cuModuleGetFunction(&scan_, module, "gridscope_scan"));
  void* pinned = nullptr;
  check(cuMemHostAlloc(&pinned, sizeof(Mailbox), CU_MEMHOSTALLOC_DEVICEMAP));
  mailbox_ = static_cast<Mailbox*>(pinned);
  // A block of its own, so that a stray write of the program's is unlikely to land in it.
  check(cuMemAlloc(&header_, 2 << 20));
  check(cuMemsetD8Async(header_, 0, 2 << 20, stream_));
  header_ += launch_limit - header_ % launch_limit;
  table_.writers = pointer_to<ByteWriter>(header_ + writers_offset);
  wait();
}

CUdeviceptr Collector::allocate_if_spare(uint64_t size_bytes) {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  CUdeviceptr address = 0;
  if (size_bytes >= 1 << 20) {
    check(cuMemGetInfo(&free_bytes, &total_bytes));
    if (free_bytes < size_bytes + total_bytes / 8) return 0;
  }
  return cuMemAlloc(&address, size_bytes) == CUDA_SUCCESS ? address : 0;
}

void Collector::upload_header() {
  check(cuMemcpyHtoDAsync(header_, &table_, sizeof table_, stream_));
  wait();
}

void Collector::release_table() {
  if (slots_ != 0) check(cuMemFree(std::bit_cast<CUdeviceptr>(table_.bits)));
  slots_ = wanted_slots_ = 0;
}

void Collector::reserve_tiles(uint64_t count) {
  const uint64_t wanted = std::clamp(std::bit_ceil(count + count / 2), least_slots, most_slots);
  if (wanted <= wanted_slots_) return;
  release_table();
  wanted_slots_ = wanted;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cuMemGetInfo(&free_bytes, &total_bytes));
  const uint64_t slots = std::min(wanted, std::bit_floor(free_bytes / 4 / slot_bytes));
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

bool Collector::collect(const TakeTiles& take) {
  if (slots_ == 0) return true;
  uint32_t first = 0;
  do {
    launch(collect_, stream_, header_, shadows_, shadow_count_, first, mailbox_);
    wait();
    take(read_mailbox(std::min(mailbox_->total - first, reports_per_round)));
    first += reports_per_round;
  } while (first < mailbox_->total);
  const bool overflowed = mailbox_->overflowed != 0;
  check(cuMemsetD32Async(header_ + offsetof(TileTable, used_count), 0, 2, stream_));
  wait();
  if (overflowed) reserve_tiles(2 * slots_);
  return !overflowed;
}

void Collector::scan(const TakeTiles& take) {
  // A host thread that keeps writing managed memory must not keep this going.
  for (uint64_t done = 0; done < shadowed_tiles_; done += reports_per_round) {
    const CUdeviceptr found = header_ + counter_offset;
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
  check(cuMemcpyDtoHAsync(writers.bytes.data(), header_ + writers_offset, size_bytes, stream_));
  check(cuMemsetD8Async(header_ + writers_offset, 0, size_bytes, stream_));
  wait();
  if (std::ranges::all_of(writers.bytes, [](ByteWriter one) { return one.launch == 0; })) return {};
  return writers;
}

}  // namespace gridscope::record
