// Host memory that a device can copy from at full speed.
#pragma once

#include "gpu/device/device.hpp"

namespace gridscope {

// Pinning takes milliseconds, so it is done only where `traffic_bytes` will pass through.
Buffer allocate_staging(const Device& device, int64_t size_bytes, int64_t traffic_bytes);

namespace on_cuda {
Buffer allocate_pinned(int64_t size_bytes);  // empty if the system will not pin that much
}

}  // namespace gridscope
