// Memory that both processes map. The device copies bulk contents straight into it, and the socket
// only says where they are. Its descriptor comes with the first message.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gridscope::record {

struct Ring {
  static constexpr uint64_t slot_count = 8;
  static constexpr uint64_t slot_bytes = 16 << 20;

  std::byte slots[slot_count][slot_bytes];  // filled and taken in turn
  alignas(4096) std::atomic<uint64_t> taken;
};

}  // namespace gridscope::record
