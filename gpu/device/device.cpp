#include "gpu/device/device.hpp"

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

std::unique_ptr<Device> open_cuda(const std::string& reason) {
  if constexpr (with_cuda) return on_cuda::open_device(reason);
  throw Error(ErrorKind::device, "this gridscope was built without a CUDA toolkit");
}

}  // namespace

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
