#include "gpu/device/device.hpp"

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

std::unique_ptr<Device> open_cuda(const std::string& reason) {
  if constexpr (with_cuda) return on_cuda::open_device(reason);
  throw Error(ErrorKind::device, "this gridscope was built without a CUDA toolkit");
}

template <class Attempt>
auto with_room(const Device& device, double size_bytes, const Attempt& attempt) {
  while (true) {
    try {
      return attempt();
    } catch (const Error& error) {
      const bool could_fit =
          error.kind() == ErrorKind::input && size_bytes <= device.info().memory_bytes;
      if (!could_fit || !device.make_room || !device.make_room()) throw;
    }
  }
}

}  // namespace

Buffer Device::allocate(int64_t size_bytes) {
  return with_room(*this, size_bytes, [&] { return try_allocate(size_bytes); });
}

PitchedBuffer Device::allocate_pitched(int64_t width_bytes, int64_t rows, int64_t slices) {
  return with_room(*this, 1.0 * width_bytes * rows * slices,
                   [&] { return try_allocate_pitched(width_bytes, rows, slices); });
}

void Device::require_room(int64_t size_bytes) {
  with_room(*this, size_bytes, [&] {
    if (size_bytes > free_bytes()) refuse_allocation(size_bytes);
  });
}

void Device::refuse_allocation(int64_t size_bytes) const {
  refuse("{} ({} bytes) does not fit: {} has {} free of {}; use a smaller size, or free something",
         format_bytes(size_bytes), format_count(size_bytes), info_.name, format_bytes(free_bytes()),
         format_bytes(info_.memory_bytes));
}

std::unique_ptr<Device> open_device(DeviceChoice choice) {
  if (choice == DeviceChoice::cpu) return on_cpu::open_device("asked for with --device cpu");
  const bool insists = choice == DeviceChoice::cuda;
  try {
    return open_cuda(insists ? "asked for with --device cuda" : "CUDA's first device works");
  } catch (const Error& error) {
    if (!insists) return on_cpu::open_device(error.what());
    throw Error(error.kind(), fmt::format("{}; --device cpu runs without CUDA", error.what()));
  }
}

}  // namespace gridscope
