// The interface of a back end: memory, copies and one stream of work.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpu/core/footprint.hpp"

namespace gridscope {

enum class Backend { cpu, cuda };
constexpr auto names_of(Backend) { return std::array{"cpu", "cuda"}; }

// The CPU back end has a Hopper card's, so that both refuse the same things.
struct DeviceLimits {
  int64_t malloc_pitch_multiple_bytes = 512;
  int64_t texture_base_align_bytes = 512;
  int64_t texture_pitch_align_bytes = 32;
  int64_t texture_1d = 131072;
  std::array<int64_t, 2> texture_2d{131072, 65536};
  std::array<int64_t, 3> texture_2d_pitched{131072, 65000, 2097120};  // width, height, pitch bytes
  std::array<int64_t, 3> texture_3d{16384, 16384, 16384};
  std::array<int64_t, 3> texture_3d_deep{8192, 8192, 32768};  // allowed as well as texture_3d
  int64_t texture_1d_mipmapped = 32768;
  std::array<int64_t, 2> texture_2d_mipmapped{32768, 32768};
  int64_t texture_linear_texels = int64_t{1} << 30;  // a linear resource keeps within both
  int64_t texture_linear_bytes = int64_t{1} << 32;
};

struct DeviceInfo {
  Backend backend = Backend::cpu;
  std::string name;    // "NVIDIA H100 80GB HBM3", "CPU, 16 threads"
  std::string reason;  // why this back end was chosen
  int ordinal = 0;     // CUDA's device number
  int processors = 1;  // multiprocessors, or threads
  int64_t memory_bytes = 0;
  DeviceLimits limits;
};

// Owns device memory, aligned to 512 bytes. Freeing waits for the work that uses it.
class Buffer {
 public:
  using Release = void (*)(void*);
  Buffer() = default;
  Buffer(void* data, int64_t size_bytes, Release release)
      : data_(data, release), size_bytes_(size_bytes) {}

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(data_.get());
  }
  int64_t size_bytes() const { return data_ ? size_bytes_ : 0; }

 private:
  std::unique_ptr<void, Release> data_{nullptr, nullptr};
  int64_t size_bytes_ = 0;
};

struct PitchedBuffer {
  Buffer buffer;
  int64_t pitch_bytes = 0;
};

// Addresses that have memory behind them only where it is asked for, so that kernels keep flat
// pointers into an allocation that the device could not hold.
class Reservation {
 public:
  static constexpr int64_t page_bytes = 2 << 20;

  virtual ~Reservation() = default;
  virtual std::byte* data() const = 0;
  // A page's contents are undefined at first. It refuses if the device is full.
  virtual void commit(int64_t page) = 0;
  virtual void release(int64_t page) = 0;
};

// One thread uses a device at a time. Calls are ordered; those that involve host memory return
// when the host's side is done with.
class Device {
 public:
  virtual ~Device() = default;

  const DeviceInfo& info() const { return info_; }
  bool is_cuda() const { return info_.backend == Backend::cuda; }
  virtual int64_t free_bytes() const = 0;

  // The contents are undefined. Both refuse, with the numbers, what does not fit.
  Buffer allocate(int64_t size_bytes);
  PitchedBuffer allocate_pitched(int64_t width_bytes, int64_t rows, int64_t slices);
  virtual std::unique_ptr<Reservation> reserve(int64_t size_bytes) = 0;
  // Refuses, as those do, unless so much is free.
  void require_room(int64_t size_bytes);
  // Called when something does not fit, for as long as it returns true. It frees memory that is
  // only held in reserve.
  std::function<bool()> make_room;

  // Working memory for one operation, until the next call: cudaMalloc takes longer than a kernel.
  std::byte* scratch(int64_t size_bytes) {
    if (size_bytes > scratch_.size_bytes()) scratch_ = allocate(size_bytes);
    return scratch_.data();
  }

  // `from` holds the rows of `where` densely; `where` counts from `to`.
  virtual void upload(void* to, const Footprint& where, const void* from) = 0;
  virtual void copy(void* to, const void* from, int64_t size_bytes) = 0;
  virtual void fill(void* to, uint8_t value, int64_t size_bytes) = 0;
  virtual void synchronize() = 0;

  void download(void* to, const void* from, int64_t size_bytes) {
    downloaded_bytes_ += size_bytes;
    read_back(to, from, size_bytes);
  }
  int64_t downloaded_bytes() const { return downloaded_bytes_; }

  template <class T>
  Buffer upload_vector(const std::vector<T>& values) {
    const int64_t size_bytes = std::ssize(values) * sizeof(T);
    Buffer buffer = allocate(size_bytes);
    upload(buffer.data(), {.width_bytes = size_bytes}, values.data());
    return buffer;
  }
  template <class T>
  std::vector<T> download_vector(const T* from, int64_t count) {
    std::vector<T> values(count);
    download(values.data(), from, count * sizeof(T));
    return values;
  }

 protected:
  explicit Device(DeviceInfo info) : info_(std::move(info)) {}
  virtual Buffer try_allocate(int64_t size_bytes) = 0;
  virtual PitchedBuffer try_allocate_pitched(int64_t width_bytes, int64_t rows, int64_t slices) = 0;
  virtual void read_back(void* to, const void* from, int64_t size_bytes) = 0;
  [[noreturn]] void refuse_allocation(int64_t size_bytes) const;

 private:
  DeviceInfo info_;
  Buffer scratch_;
  int64_t downloaded_bytes_ = 0;
};

enum class DeviceChoice { automatic, cuda, cpu };
constexpr auto names_of(DeviceChoice) { return std::array{"auto", "cuda", "cpu"}; }

// `automatic` takes CUDA if it works and otherwise says why in the CPU's DeviceInfo::reason.
std::unique_ptr<Device> open_device(DeviceChoice choice);

namespace on_cpu {
std::unique_ptr<Device> open_device(std::string reason);
}

namespace on_cuda {
std::unique_ptr<Device> open_device(std::string reason);
// The driver's version and every card, a line each.
std::vector<std::string> describe_system();
}  // namespace on_cuda

}  // namespace gridscope
