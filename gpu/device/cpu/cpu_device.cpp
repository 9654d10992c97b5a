// The Device of a machine without a card: host memory, and work done before the call returns.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "gpu/core/error.hpp"
#include "gpu/device/cpu/host_memory.hpp"
#include "gpu/device/device.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope::on_cpu {
namespace {

constexpr int64_t align_bytes = 512;
constexpr int64_t bytes_per_task = 1 << 20;

class HostReservation final : public Reservation {
 public:
  explicit HostReservation(int64_t size_bytes)
      : size_bytes_(round_up(size_bytes, page_bytes)),
        data_(mmap(nullptr, size_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                   0)) {
    if (data_ == MAP_FAILED) fail();
  }
  HostReservation(const HostReservation&) = delete;
  HostReservation& operator=(const HostReservation&) = delete;
  ~HostReservation() override { munmap(data_, size_bytes_); }

  std::byte* data() const override { return static_cast<std::byte*>(data_); }
  void commit(int64_t page) override {
    if (mprotect(data() + page * page_bytes, page_bytes, PROT_READ | PROT_WRITE) != 0) fail();
  }
  void release(int64_t page) override {
    madvise(data() + page * page_bytes, page_bytes, MADV_DONTNEED);
    mprotect(data() + page * page_bytes, page_bytes, PROT_NONE);
  }

 private:
  [[noreturn]] void fail() const {
    refuse("the system gives no memory for an allocation of {} bytes: {}; raise `ulimit -v`",
           size_bytes_, std::strerror(errno));
  }

  int64_t size_bytes_;
  void* data_;
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(DeviceInfo info) : Device(std::move(info)) {}

  int64_t free_bytes() const override { return host_memory().free_bytes; }

  Buffer try_allocate(int64_t size_bytes) override {
    // Linux grants more than it has and kills the process later, so large requests ask first.
    constexpr int64_t large_bytes = 16 << 20;
    if (size_bytes > large_bytes && size_bytes > free_bytes()) refuse_allocation(size_bytes);
    if (size_bytes == 0) return {};
    void* data = std::aligned_alloc(align_bytes, round_up(size_bytes, align_bytes));
    if (data == nullptr) refuse_allocation(size_bytes);
    return {data, size_bytes, std::free};
  }

  PitchedBuffer try_allocate_pitched(int64_t width_bytes, int64_t rows, int64_t slices) override {
    if (width_bytes > info().memory_bytes) refuse_allocation(width_bytes);
    const int64_t pitch_bytes = round_up(width_bytes, info().limits.malloc_pitch_multiple_bytes);
    const int64_t all_rows = checked_multiply(rows, slices, "the number of rows");
    return {try_allocate(checked_multiply(pitch_bytes, all_rows, "the allocation's size")),
            pitch_bytes};
  }

  std::unique_ptr<Reservation> reserve(int64_t size_bytes) override {
    return std::make_unique<HostReservation>(size_bytes);
  }

  void upload(void* to, const Footprint& where, const void* from) override {
    if (where.size_bytes() == 0) return;
    for (int64_t row = 0; row < where.rows * where.slices; ++row) {
      std::memcpy(static_cast<std::byte*>(to) + where.row(row).begin,
                  static_cast<const std::byte*>(from) + row * where.width_bytes, where.width_bytes);
    }
  }

  void copy(void* to, const void* from, int64_t size_bytes) override {
    parallel_for(size_bytes, bytes_per_task, [&](int64_t begin, int64_t end) {
      std::memcpy(static_cast<std::byte*>(to) + begin, static_cast<const std::byte*>(from) + begin,
                  end - begin);
    });
  }

  void fill(void* to, uint8_t value, int64_t size_bytes) override {
    parallel_for(size_bytes, bytes_per_task, [&](int64_t begin, int64_t end) {
      std::memset(static_cast<std::byte*>(to) + begin, value, end - begin);
    });
  }

  void synchronize() override {}

 private:
  void read_back(void* to, const void* from, int64_t size_bytes) override {
    copy(to, from, size_bytes);
  }
};

}  // namespace

std::unique_ptr<Device> open_device(std::string reason) {
  const int threads = host_thread_count();
  return std::make_unique<CpuDevice>(
      DeviceInfo{.backend = Backend::cpu,
                 .name = fmt::format("CPU ({} thread{})", threads, threads == 1 ? "" : "s"),
                 .reason = std::move(reason),
                 .processors = threads,
                 .memory_bytes = host_memory().total_bytes});
}

}  // namespace gridscope::on_cpu
