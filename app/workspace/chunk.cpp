#include "app/workspace/chunk.hpp"

#include <xxhash.h>
#include <zstd.h>

#include <bit>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {

ChunkHash hash_of(std::span<const std::byte> bytes) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
  return std::bit_cast<ChunkHash>(canonical);
}

std::vector<std::byte> pack(std::span<const std::byte> bytes) {
  constexpr int fastest_level = 1;
  // Fresh memory for each chunk would cost more than compressing a plain one.
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  thread_local std::vector<std::byte> room;
  if (!context) throw std::bad_alloc();
  room.resize(std::max(room.size(), ZSTD_compressBound(bytes.size())));
  const std::size_t size = ZSTD_compressCCtx(context.get(), room.data(), room.size(), bytes.data(),
                                             bytes.size(), fastest_level);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {room.data(), room.data() + size};
}

void Chunk::unpack(std::span<std::byte> to) const {
  const std::vector<std::byte> from = packed();
  if (ZSTD_decompress(to.data(), to.size(), from.data(), from.size()) != to.size() ||
      hash_of(to) != hash_) {
    refuse("the capture is damaged: chunk {} does not hold the {} bytes that were saved",
           format_hex(std::as_bytes(std::span(hash_))), format_count(std::ssize(to)));
  }
}

}  // namespace gridscope
