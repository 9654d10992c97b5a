// The unit of history: up to 256 KiB of an allocation, compressed, and named by its hash.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "gpu/core/layout.hpp"

namespace gridscope {

inline constexpr int64_t chunk_bytes = 256 << 10;

// The bytes that chunk `number` holds of something `size_bytes` long.
inline ByteRange range_of_chunk(int64_t number, int64_t size_bytes) {
  return {number * chunk_bytes, std::min((number + 1) * chunk_bytes, size_bytes)};
}

// The chunks numbered [begin, end).
struct ChunkRun {
  int64_t begin = 0;
  int64_t end = 0;
};

using ChunkHash = std::array<unsigned char, 16>;  // XXH3, 128 bits, canonical byte order
ChunkHash hash_of(std::span<const std::byte> bytes);
std::vector<std::byte> pack(std::span<const std::byte> bytes);  // as docs/capture.md says

// Its packed bytes lie in host memory or in a capture file.
class Chunk {
 public:
  explicit Chunk(const ChunkHash& hash) : hash_(hash) {}
  virtual ~Chunk() = default;

  const ChunkHash& hash() const { return hash_; }
  virtual std::vector<std::byte> packed() const = 0;
  // Refuses bytes that do not have this size and the chunk's hash.
  void unpack(std::span<std::byte> to) const;
  // For copying: the packed bytes, refused like that if they come from a file that has changed.
  virtual std::vector<std::byte> verified() const { return packed(); }

 protected:
  // Refuses packed bytes that do not have the chunk's hash.
  void verify(std::span<const std::byte> packed) const;

 private:
  void unpack(std::span<const std::byte> from, std::span<std::byte> to) const;

  ChunkHash hash_;
};

using ChunkRef = std::shared_ptr<const Chunk>;

}  // namespace gridscope
