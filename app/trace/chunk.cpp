#include "app/trace/chunk.hpp"

#include <xxhash.h>
#include <zstd.h>

#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "app/trace/differences.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/host_device.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// Fresh memory for each chunk would cost more than compressing a plain one, so what these three
// return lasts only until the thread's next call.
std::span<const std::byte> compress(std::span<const std::byte> bytes) {
  constexpr int fastest_level = 1;
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  thread_local std::vector<std::byte> room;
  if (!context) throw std::bad_alloc();
  room.resize(std::max(room.size(), ZSTD_compressBound(bytes.size())));
  const std::size_t size = ZSTD_compressCCtx(context.get(), room.data(), room.size(), bytes.data(),
                                             bytes.size(), fastest_level);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {room.data(), size};
}

std::span<std::byte> room_for_differences(std::size_t size_bytes) {
  thread_local std::vector<std::byte> room;
  room.resize(std::max(room.size(), size_bytes));
  return {room.data(), size_bytes};
}

std::span<const std::byte> differenced(std::span<const std::byte> bytes, int lag) {
  const std::span<std::byte> room = room_for_differences(bytes.size());
  to_differences(bytes, lag, room);
  return room;
}

// 0 unless a sample from the middle packs clearly better as differences.
int lag_for(std::span<const std::byte> bytes) {
  constexpr std::size_t sample_bytes = 4096;
  if (bytes.size() < 4 * sample_bytes) return 0;
  const auto sample = bytes.subspan(bytes.size() / 2 / sample_bytes * sample_bytes, sample_bytes);
  const std::size_t plain_bytes = compress(sample).size();
  if (plain_bytes < sample_bytes / 32) return 0;
  const int lag = best_lag(sample.first(sample_bytes / 4));
  return compress(differenced(sample, lag)).size() < plain_bytes - plain_bytes / 8 ? lag : 0;
}

// A zstd frame starts with 0x28, which is no lag.
int lag_of(std::span<const std::byte> packed) {
  const int first = packed.empty() ? 0 : static_cast<int>(packed[0]);
  return first <= most_lag ? first : 0;
}

// False if the packed bytes are not so many.
bool unpack_whole(std::span<const std::byte> from, std::span<std::byte> to) {
  const int lag = lag_of(from);
  const auto frame = from.subspan(lag == 0 ? 0 : 1);
  const std::span<std::byte> plain = lag == 0 ? to : room_for_differences(to.size());
  if (ZSTD_decompress(plain.data(), plain.size(), frame.data(), frame.size()) != to.size())
    return false;
  if (lag != 0) from_differences(plain, lag, to);
  return true;
}

constexpr std::byte patch_mark{most_lag + 1};

// It follows the mark. The packed list of words comes next, and then the packed words.
struct PatchHead {
  PatchBase base;
  uint32_t size_bytes;  // of the chunk
  uint32_t list_bytes;
};
static_assert(sizeof(PatchHead) == 32 && sizeof(ChunkWords) == 1024);

std::optional<PatchHead> head_of(std::span<const std::byte> packed) {
  if (packed.size() <= sizeof(PatchHead) || packed[0] != patch_mark) return {};
  PatchHead head;
  std::memcpy(&head, &packed[1], sizeof head);
  return head;
}

// Calls visit(offset, size) for each run of the words, cut to the chunk's size.
void each_run(const ChunkWords& words, int64_t size_bytes, const auto& visit) {
  const int64_t count = divide_up(size_bytes, patch_word_bytes);
  for (int64_t first = 0, end = 0; first < count; first = end + 1) {
    for (end = first; end < count && words[end];) ++end;
    if (end > first)
      visit(first * patch_word_bytes,
            std::min(end * patch_word_bytes, size_bytes) - first * patch_word_bytes);
  }
}

bool apply_patch(std::span<const std::byte> from, const PatchHead& head, std::span<std::byte> to) {
  from = from.subspan(1 + sizeof head);
  ChunkWords words;
  if (head.list_bytes > from.size() ||
      !unpack_whole(from.first(head.list_bytes), std::as_writable_bytes(std::span(&words, 1))))
    return false;
  int64_t size_bytes = 0;
  each_run(words, std::ssize(to), [&](int64_t, int64_t size) { size_bytes += size; });
  std::vector<std::byte> values(size_bytes);
  if (!unpack_whole(from.subspan(head.list_bytes), values)) return false;
  const std::byte* next = values.data();
  each_run(words, std::ssize(to), [&](int64_t offset, int64_t size) {
    std::memcpy(&to[offset], std::exchange(next, next + size), size);
  });
  return true;
}

}  // namespace

std::vector<std::byte> pack_patch(std::span<const std::byte> bytes, const ChunkWords& changed,
                                  const PatchBase& base) {
  std::vector<std::byte> values;
  each_run(changed, std::ssize(bytes), [&](int64_t offset, int64_t size) {
    values.insert(values.end(), &bytes[offset], &bytes[offset] + size);
  });
  const std::vector<std::byte> list = pack(std::as_bytes(std::span(&changed, 1)));
  values = pack(values);
  const PatchHead head{base, static_cast<uint32_t>(bytes.size()),
                       static_cast<uint32_t>(list.size())};
  std::vector<std::byte> packed(1 + sizeof head + list.size() + values.size(), patch_mark);
  std::memcpy(&packed[1], &head, sizeof head);
  std::ranges::copy(values, std::ranges::copy(list, &packed[1 + sizeof head]).out);
  return packed;
}

ChunkHash hash_of(std::span<const std::byte> bytes) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
  return std::bit_cast<ChunkHash>(canonical);
}

std::vector<std::byte> pack(std::span<const std::byte> bytes) {
  const int lag = lag_for(bytes);
  const std::span<const std::byte> frame = compress(lag == 0 ? bytes : differenced(bytes, lag));
  if (lag == 0) return {frame.begin(), frame.end()};
  std::vector<std::byte> packed(frame.size() + 1, static_cast<std::byte>(lag));
  std::ranges::copy(frame, packed.begin() + 1);
  return packed;
}

std::vector<std::byte> PackedChunk::verified() const {
  std::vector<std::byte> bytes = packed();
  if (const std::optional<PatchHead> head = head_of(bytes)) {
    std::vector<std::byte> whole(std::min<int64_t>(head->size_bytes, chunk_bytes));
    unpack(bytes, whole, 0);
    return pack(whole);
  }
  if (is_trusted()) return bytes;
  const auto frame = std::span(bytes).subspan(lag_of(bytes) == 0 ? 0 : 1);
  const unsigned long long claimed = ZSTD_getFrameContentSize(frame.data(), frame.size());
  thread_local std::vector<std::byte> plain(chunk_bytes);
  // A frame need not state its size.
  const std::size_t size =
      claimed == ZSTD_CONTENTSIZE_UNKNOWN
          ? ZSTD_decompress(plain.data(), plain.size(), frame.data(), frame.size())
          : claimed;
  unpack(bytes, std::span(plain).first(std::min(size, plain.size())), 0);
  return bytes;
}

void PackedChunk::unpack(std::span<const std::byte> from, std::span<std::byte> to,
                         int depth) const {
  const std::optional<PatchHead> head = head_of(from);
  const auto earlier = head && depth < most_patches ? base(head->base) : nullptr;
  if (earlier) earlier->unpack(earlier->packed(), to, depth + 1);
  const bool is_whole = earlier ? apply_patch(from, *head, to) : unpack_whole(from, to);
  if (!is_whole || (depth == 0 && hash_of(to) != hash_)) {
    refuse(
        "the capture is damaged, or was changed since it was loaded: chunk {} does not hold the "
        "bytes that were saved",
        format_hex(std::as_bytes(std::span(hash_))));
  }
}

}  // namespace gridscope
