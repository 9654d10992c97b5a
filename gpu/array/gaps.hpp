// Tells values from filler: bytes that nothing wrote, or that a recording did not capture.
#pragma once

#include <vector>

#include "gpu/core/footprint.hpp"

namespace gridscope {

class Buffer;
class Device;

inline constexpr uint8_t unwritten_byte = 0xCD;  // what every such byte holds

// Plain data, so kernels take it by value. By default there are none.
struct Gaps {
  struct Piece {
    Footprint footprint;
    int64_t reach_bytes;  // the furthest end of this piece and those before it
  };

  const std::byte* origin = nullptr;  // the pieces' offsets count from here
  const Piece* pieces = nullptr;      // in device memory, by rising offset
  int64_t count = 0;

  GS_HD bool empty() const { return count == 0; }

  GS_HD bool contains(const std::byte* at) const {
    if (empty() || *at != std::byte{unwritten_byte}) return false;
    const int64_t offset_bytes = at - origin;
    int64_t after = 0;
    for (int64_t end = count; after < end;) {
      const int64_t middle = (after + end) / 2;
      if (pieces[middle].footprint.offset_bytes <= offset_bytes) {
        after = middle + 1;
      } else {
        end = middle;
      }
    }
    for (int64_t i = after - 1; i >= 0 && pieces[i].reach_bytes > offset_bytes; --i) {
      if (pieces[i].footprint.contains(offset_bytes)) return true;
    }
    return false;
  }

  // Whether a number of this size lacks any of its bytes.
  GS_HD bool cut(const std::byte* at, int size_bytes) const {
    for (int i = 0; i < size_bytes && !empty(); ++i) {
      if (contains(at + i)) return true;
    }
    return false;
  }
};

// Puts the pieces on the device, into `table`, which must outlive the result.
Gaps upload_gaps(Device& device, std::vector<Footprint> pieces, const std::byte* origin,
                 Buffer& table);

}  // namespace gridscope
