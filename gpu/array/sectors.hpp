// A model of how one warp's reads of an array fall on the 32-byte sectors that memory moves.
#pragma once

#include "gpu/core/layout.hpp"
#include "gpu/core/type.hpp"

namespace gridscope {

inline constexpr int64_t sector_bytes = 32;
inline constexpr int64_t cache_line_bytes = 128;
inline constexpr int warp_threads = 32;

// A struct's field or a vector's lane; a scalar is its own one part.
struct TypePart {
  std::string name;
  std::string type;  // "int[2]"
  ByteRange bytes;
};

std::vector<TypePart> parts_of(const Type& type);

struct WarpRead {
  std::vector<ByteRange> threads;  // what each reads, in the allocation
  int64_t wanted_bytes = 0;        // counted once where threads share them
  int64_t sectors = 0;

  double efficiency() const {
    return sectors == 0 ? 0 : 1.0 * wanted_bytes / (sectors * sector_bytes);
  }
};

// Thread t reads `part` of the element t steps along `axis` from `first`. Threads past the end of
// the axis are idle. An array of rank 0 has no axis, and one thread.
WarpRead warp_read(const Layout& layout, const Index& first, int axis, ByteRange part);

}  // namespace gridscope
