// What a write left, in a few numbers that are worked out on the device. They let a run be searched
// and compared where its contents were not kept.
//
// The device does not know types, so it reads the bytes as each of four floats and integers. Nor
// does it know where a pool's tensors lie, so it sums up pieces, which the receiver adds together.
#pragma once

#include <cstdint>

namespace gridscope::record {

enum class Float { half, bfloat16, single, twice };
inline constexpr int float_kinds = 4;

constexpr int bytes_of(Float kind) {
  return kind == Float::twice ? 8 : kind == Float::single ? 4 : 2;
}

constexpr uint64_t infinity_of(Float kind) {
  if (kind == Float::twice) return uint64_t{0x7FF} << 52;
  return kind == Float::single ? 0x7F800000 : kind == Float::half ? 0x7C00 : 0x7F80;
}

constexpr uint64_t sign_of(Float kind) { return uint64_t{1} << (8 * bytes_of(kind) - 1); }

// A number that is in the order of the floats, and never 0 for a finite one.
constexpr uint64_t rank_of(Float kind, uint64_t bits) {
  return (bits & sign_of(kind)) != 0 ? ~bits & (sign_of(kind) - 1) : bits | sign_of(kind);
}
constexpr uint64_t bits_of_rank(Float kind, uint64_t rank) {
  return (rank & sign_of(kind)) != 0 ? rank ^ sign_of(kind) : rank ^ (2 * sign_of(kind) - 1);
}

// The first element of some kind in a piece, and who stored it.
struct Sighting {
  static constexpr uint64_t too_far = (uint64_t{1} << 33) - 1;

  uint64_t thread : 10;
  uint64_t block : 20;  // modulo distinct_blocks
  uint64_t has_thread : 1;
  uint64_t halves : 33;  // of 2 bytes, from the start of the piece
};

// The device keeps the largest of each field but the counts. So a least one is held as its
// complement, and all zeros stand for nothing yet.
struct FloatSummary {
  uint64_t counts[2];      // of NaNs and of infinities
  uint64_t not_firsts[2];  // a Sighting of each
  uint64_t not_least;      // the rank of a finite value
  uint64_t most;
};

// Of integers of 1, 2, 4 or 8 bytes, with the bits of `order_flip` flipped.
struct IntegerSummary {
  uint64_t not_least;
  uint64_t most;
};

// Bytes are read as unsigned and the wider integers as signed, as they mostly are.
constexpr uint64_t order_flip(int size_bytes) {
  return size_bytes == 1 ? 0 : uint64_t{1} << (8 * size_bytes - 1);
}

struct Summary {
  uint64_t key;  // launch << 48 | the address at which the piece starts
  uint64_t not_begin;
  uint64_t end;  // of the bytes that were written
  uint64_t bytes;
  uint64_t hash_halves[2];  // the sums of the low and of the high 32 bits of each word's term
  FloatSummary as[float_kinds];
  IntegerSummary integers[4];

  constexpr uint32_t launch() const { return static_cast<uint32_t>(key >> 48); }
  constexpr uint64_t address() const { return key << 16 >> 16; }
};

inline constexpr uint32_t most_summaries = 8192;

// The hash is a sum, modulo a prime, over the words of 32 bytes: the mixed bits of each, times
// `base` to the power of its address in words. So the hashes of pieces add up, and one
// multiplication makes the sum independent of where the array lies.
namespace write_hash {

inline constexpr uint64_t prime = (uint64_t{1} << 61) - 1;
inline constexpr uint64_t base = 0x1A2B3C4D5E6F7081;

constexpr uint64_t times(uint64_t a, uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  const uint64_t sum =
      (static_cast<uint64_t>(product) & prime) + static_cast<uint64_t>(product >> 61);
  return sum >= prime ? sum - prime : sum;
}

constexpr uint64_t power(uint64_t number, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent != 0; exponent /= 2, number = times(number, number)) {
    if (exponent % 2 == 1) result = times(result, number);
  }
  return result;
}

// `written` has a bit for each byte, and the other bytes are 0.
constexpr uint64_t of_word(const uint64_t (&quarters)[4], uint32_t written) {
  uint64_t hash = written;
  for (const uint64_t quarter : quarters) {
    hash = (hash ^ quarter) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    hash ^= hash >> 32;
  }
  return hash >> 4;
}

// For an array that starts at this address, which is a multiple of 32.
constexpr uint64_t from(const Summary& piece, uint64_t address) {
  const uint64_t sum =
      piece.hash_halves[0] % prime + times(piece.hash_halves[1] % prime, uint64_t{1} << 32);
  return times(sum % prime, power(base, prime - 1 - address / 32));
}

}  // namespace write_hash

}  // namespace gridscope::record
