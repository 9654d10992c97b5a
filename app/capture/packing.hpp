// The blobs of a capture: whole numbers of as many bytes as they need, and runs of bytes.
#pragma once

#include <string>
#include <string_view>

#include "app/trace/call.hpp"
#include "app/trace/chunk.hpp"
#include "gpu/core/error.hpp"

namespace gridscope {

// A number is zigzag-coded and then written seven bits at a time, as in Protocol Buffers.
class Packer {
 public:
  void number(int64_t value) {
    auto rest = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
    for (; rest >= 0x80; rest >>= 7) bytes_.push_back(static_cast<char>(rest | 0x80));
    bytes_.push_back(static_cast<char>(rest));
  }
  void numbers(std::span<const int64_t> values) {
    number(std::ssize(values));
    for (const int64_t value : values) number(value);
  }
  void run(std::string_view bytes) {
    number(std::ssize(bytes));
    bytes_ += bytes;
  }
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(bytes_)); }

 private:
  std::string bytes_;
};

// It refuses bytes that end early, and ignores those that are left over.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  // A record from an earlier release ends before the fields that were added since.
  bool is_done() const { return rest_.empty(); }

  int64_t number(int64_t least = INT64_MIN, int64_t most = INT64_MAX) {
    uint64_t coded = 0;
    for (int shift = 0;; shift += 7) {
      if (rest_.empty() || shift > 63) refuse("a record ends early");
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      coded |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    const auto value = static_cast<int64_t>(coded >> 1 ^ (0 - (coded & 1)));
    if (value < least || value > most)
      refuse("a record has {}, outside {} to {}", value, least, most);
    return value;
  }
  // Of the items that follow, each of which takes a byte at least.
  int64_t count() { return number(0, std::max<int64_t>(std::ssize(rest_) - 1, 0)); }
  std::vector<int64_t> numbers(int64_t least = INT64_MIN, int64_t most = INT64_MAX) {
    std::vector<int64_t> values(count());
    for (int64_t& value : values) value = number(least, most);
    return values;
  }
  std::string_view run() {
    const auto size = static_cast<std::size_t>(count());
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

 private:
  std::string_view rest_;
};

inline std::string_view as_text(const ChunkHash& hash) {
  return {reinterpret_cast<const char*>(hash.data()), hash.size()};
}
inline ChunkHash as_hash(std::string_view bytes) {
  ChunkHash hash{};
  bytes.copy(reinterpret_cast<char*>(hash.data()), hash.size());
  return hash;
}

}  // namespace gridscope
