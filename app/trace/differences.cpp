#include "app/trace/differences.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "gpu/core/hot.hpp"

namespace gridscope {
namespace {

constexpr int word_bytes = sizeof(uint32_t);

uint32_t word_at(const std::byte* bytes, int64_t index) {
  uint32_t word = 0;
  std::memcpy(&word, bytes + index * word_bytes, word_bytes);
  return word;
}

uint32_t folded(uint32_t difference) { return difference << 1 ^ -(difference >> 31); }
uint32_t unfolded(uint32_t bits) { return bits >> 1 ^ -(bits & 1); }

}  // namespace

GS_HOT int best_lag(std::span<const std::byte> bytes) {
  std::array<int64_t, most_lag> bits{};
  for (int64_t i = most_lag; i < std::ssize(bytes) / word_bytes; ++i) {
    for (int lag = 1; lag <= most_lag; ++lag) {
      bits[lag - 1] +=
          std::bit_width(folded(word_at(bytes.data(), i) - word_at(bytes.data(), i - lag)));
    }
  }
  return static_cast<int>(std::ranges::min_element(bits) - bits.begin()) + 1;
}

GS_HOT void to_differences(std::span<const std::byte> bytes, int lag,
                           std::span<std::byte> differences) {
  const int64_t words = std::ssize(bytes) / word_bytes;
  const std::byte* __restrict from = bytes.data();
  std::byte* __restrict to = differences.data();
  // The planes lie a power of two apart, and would push each other out of the cache.
  constexpr int64_t step_words = 512;
  std::array<std::array<std::byte, step_words>, word_bytes> planes{};
  for (int64_t first = 0; first < words; first += step_words) {
    const int64_t count = std::min(step_words, words - first);
    const auto put = [&](int64_t i, uint32_t earlier) {
      const uint32_t bits = folded(word_at(from, first + i) - earlier);
      for (int byte = 0; byte < word_bytes; ++byte) {
        planes[byte][i] = static_cast<std::byte>(bits >> 8 * byte);
      }
    };
    const int64_t leading = std::clamp<int64_t>(lag - first, 0, count);
    for (int64_t i = 0; i < leading; ++i) put(i, 0);
    for (int64_t i = leading; i < count; ++i) put(i, word_at(from, first + i - lag));
    for (int byte = 0; byte < word_bytes; ++byte) {
      std::memcpy(to + byte * words + first, planes[byte].data(), count);
    }
  }
  std::copy(from + words * word_bytes, from + bytes.size(), to + words * word_bytes);
}

GS_HOT void from_differences(std::span<const std::byte> differences, int lag,
                             std::span<std::byte> bytes) {
  const int64_t words = std::ssize(bytes) / word_bytes;
  const std::byte* __restrict from = differences.data();
  std::byte* __restrict to = bytes.data();
  for (int64_t i = 0; i < words; ++i) {
    uint32_t bits = 0;
    for (int byte = 0; byte < word_bytes; ++byte) {
      bits |= static_cast<uint32_t>(from[byte * words + i]) << 8 * byte;
    }
    const uint32_t difference = unfolded(bits);
    std::memcpy(to + i * word_bytes, &difference, word_bytes);
  }
  for (int64_t first = 0; first < lag; ++first) {
    uint32_t sum = 0;
    for (int64_t i = first; i < words; i += lag) {
      sum += word_at(to, i);
      std::memcpy(to + i * word_bytes, &sum, word_bytes);
    }
  }
  std::copy(from + words * word_bytes, from + bytes.size(), to + words * word_bytes);
}

}  // namespace gridscope
