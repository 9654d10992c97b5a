#include "gpu/array/staging.hpp"

namespace gridscope {

Buffer allocate_staging([[maybe_unused]] const Device& device, int64_t size_bytes,
                        [[maybe_unused]] int64_t traffic_bytes) {
  if constexpr (with_cuda) {
    constexpr int64_t worth_pinning_bytes = 128 << 20;
    if (device.is_cuda() && traffic_bytes >= worth_pinning_bytes) {
      Buffer pinned = on_cuda::allocate_pinned(size_bytes);
      if (pinned.size_bytes() > 0) return pinned;
    }
  }
  return {::operator new(size_bytes), size_bytes, [](void* data) { ::operator delete(data); }};
}

}  // namespace gridscope
