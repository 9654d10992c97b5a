// For the recorder's kernels: adds written words to the summaries of gpu/record/summaries.hpp.
#pragma once

#include <array>
#include <type_traits>

#include "gpu/record/tiles.hpp"

namespace gridscope::record {

using Word = unsigned long long;

// The records of the stores to 32 bytes. Either list may be null.
struct WordStores {
  LastStore* fours;
  LastStore* inner;  // three for each of those

  // Empty if no plain store of this byte is known.
  __device__ LastStore of(uint32_t at) const {
    LastStore last = inner != nullptr && at % 4 != 0 ? inner[at / 4 * 3 + at % 4 - 1] : LastStore{};
    if (last.bits == 0 && fours != nullptr) last = fours[at / 4];
    return (last.bytes() >> at % 4 & 1) != 0 && !last.is_atomic() ? last : LastStore{};
  }
  __device__ void clear() const {
    for (int i = 0; i < 4 && fours != nullptr; ++i) reinterpret_cast<uint4*>(fours)[i] = {};
    for (int i = 0; i < 12 && inner != nullptr; ++i) reinterpret_cast<uint4*>(inner)[i] = {};
  }
};

// The 32 bytes that one thread takes.
struct WrittenWord {
  uint64_t address;
  uint32_t bytes;  // a bit for each that was written
  uint64_t key;    // of its summary
  WordStores stores;
};

// Null if the table is full.
__device__ inline Summary* summary_of(TileTable& table, Word key) {
  constexpr uint32_t most_probes = 64;
  for (uint32_t probe = 0; probe < most_probes; ++probe) {
    const uint32_t position = ((key * 0x9E3779B97F4A7C15ULL >> 40) + probe) % most_summaries;
    Word* place = reinterpret_cast<Word*>(&table.summaries[position].key);
    Word found = *place;  // a stale 0 only costs the exchange
    if (found == 0) {
      found = atomicCAS(place, 0, key);
      if (found == 0) table.used_summaries[atomicAdd(&table.counts.summaries, 1)] = position;
    }
    if (found == 0 || found == key) return &table.summaries[position];
  }
  return nullptr;
}

template <class T, class Combine>
__device__ T fold_in_warp(T value, Combine combine) {
  for (int step = 16; step > 0; step /= 2)
    value = combine(value, __shfl_xor_sync(~0U, value, step));
  return value;
}

template <class T>
__device__ T sum_in_warp(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 4) return __reduce_add_sync(~0U, value);
#endif
  return fold_in_warp(value, [](T a, T b) { return a + b; });
}

template <class T>
__device__ T most_in_warp(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 4) return __reduce_max_sync(~0U, value);
#endif
  return fold_in_warp(value, [](T a, T b) { return max(a, b); });
}

// The hash's base to the power of each value of each byte of an exponent.
__device__ constexpr auto hash_powers = [] {
  std::array<std::array<uint64_t, 256>, 8> powers{};
  uint64_t step = write_hash::base;
  for (auto& row : powers) {
    row[0] = 1;
    for (int i = 1; i < 256; ++i) row[i] = write_hash::times(row[i - 1], step);
    step = write_hash::times(row[255], step);
  }
  return powers;
}();

// A warp gathers a summary in its registers, a field to a lane, for as long as its words have the
// same key. So the many warps of a large write seldom meet at the one in the table. All the lanes
// of a warp call its functions together.
class WarpSummary {
 public:
  __device__ explicit WarpSummary(TileTable& table) : table_(table) {}

  __device__ void take(const WrittenWord& word) {
    for (uint32_t left = __ballot_sync(~0U, word.bytes != 0); left != 0;) {
      const Word key = __shfl_sync(~0U, Word{word.key}, __ffs(static_cast<int>(left)) - 1);
      if (key != key_) flush();
      key_ = key;
      take_alike({word.address, word.key == key ? word.bytes : 0, key, word.stores});
      left &= __ballot_sync(~0U, word.key != key);
    }
  }

  // Adds what it has gathered to the table.
  __device__ void flush() {
    if (key_ == 0) return;
    const Summary* found = lane() == 0 ? summary_of(table_, key_) : nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto* fields = reinterpret_cast<Word*>(__shfl_sync(~0U, reinterpret_cast<Word>(found), 0));
    if (fields != nullptr && sum_.value != 0) atomicAdd(fields + sum_.field, sum_.value);
    if (fields != nullptr && most_.value != 0) atomicMax(fields + most_.field, most_.value);
    key_ = sum_.value = most_.value = 0;
  }

 private:
  template <int SizeBytes>
  using Bits = std::conditional_t<SizeBytes == 8, Word, uint32_t>;
  using Quarters = uint64_t[4];

  // The fields go to the lanes in the order in which they are given.
  struct Share {
    Word value = 0;
    uint32_t field = 0;
    uint32_t next_lane = 0;

    __device__ bool takes(std::size_t offset_bytes) {
      if (next_lane++ != lane()) return false;
      field = offset_bytes / 8;
      return true;
    }
  };

  static __device__ uint32_t lane() { return threadIdx.x % 32; }

  // Each is given the value for the whole warp.
  __device__ void add(std::size_t offset_bytes, Word value) {
    if (sum_.takes(offset_bytes)) sum_.value += value;
  }
  __device__ void raise(std::size_t offset_bytes, Word value) {
    if (most_.takes(offset_bytes)) most_.value = max(most_.value, value);
  }

  template <int SizeBytes>
  static __device__ Bits<SizeBytes> element(const Quarters& quarters, uint32_t at) {
    return quarters[at / 8] >> at % 8 * 8 & ~uint64_t{0} >> (64 - 8 * SizeBytes);
  }

  template <int SizeBytes>
  static __device__ bool is_whole(const WrittenWord& word, uint32_t at) {
    return (~word.bytes & ((1U << SizeBytes) - 1) << at) == 0;
  }

  // The least is held as the complement of 64 bits, and as 0 if no lane has an element.
  template <class T>
  __device__ void raise_range(std::size_t offset_bytes, T least, T most) {
    least = ~most_in_warp<T>(~least);
    most = most_in_warp(most);
    raise(offset_bytes, least <= most ? ~Word{least} : 0);
    raise(offset_bytes + 8, most);
  }

  static __device__ Word sighting_of(const WrittenWord& word, uint32_t at) {
    Sighting sighting{};
    sighting.halves =
        min(Word{word.address + at - (word.key << 16 >> 16)} / 2, Word{Sighting::too_far});
    if (const LastStore last = word.stores.of(at); last.bits != 0)
      sighting = {last.thread(), last.block(), 1, sighting.halves};
    Word packed = 0;
    memcpy(&packed, &sighting, sizeof packed);
    return packed;
  }

  // `marks` has a bit at the first byte of each element. The lanes' words are in rising order.
  static __device__ Word not_first(const WrittenWord& word, uint32_t marks) {
    const int first = __ffs(static_cast<int>(__ballot_sync(~0U, marks != 0))) - 1;
    if (first < 0) return 0;
    const Word own = lane() == first ? ~sighting_of(word, __ffs(static_cast<int>(marks)) - 1) : 0;
    return __shfl_sync(~0U, own, first);
  }

  template <Float Kind>
  __device__ void take_floats(const WrittenWord& word, const Quarters& quarters) {
    constexpr int size_bytes = bytes_of(Kind);
    using Own = Bits<size_bytes>;
    constexpr Own infinity = infinity_of(Kind);
    uint32_t odd[2] = {};  // a bit at the first byte of each NaN, and of each infinity
    Own least = ~Own{0};
    Own most = 0;
#pragma unroll
    for (uint32_t at = 0; at < 32; at += size_bytes) {
      if (!is_whole<size_bytes>(word, at)) continue;
      const Own bits = element<size_bytes>(quarters, at);
      const Own magnitude = bits & (sign_of(Kind) - 1);
      if (magnitude > infinity) odd[0] |= 1U << at;
      if (magnitude == infinity) odd[1] |= 1U << at;
      if (magnitude >= infinity) continue;
      least = min(least, static_cast<Own>(rank_of(Kind, bits)));
      most = max(most, static_cast<Own>(rank_of(Kind, bits)));
    }
    constexpr std::size_t own =
        offsetof(Summary, as) + static_cast<int>(Kind) * sizeof(FloatSummary);
    for (int i = 0; i < 2; ++i) {
      add(own + offsetof(FloatSummary, counts) + 8 * i, sum_in_warp<uint32_t>(__popc(odd[i])));
      raise(own + offsetof(FloatSummary, not_firsts) + 8 * i, not_first(word, odd[i]));
    }
    raise_range(own + offsetof(FloatSummary, not_least), least, most);
  }

  template <int Shift>
  __device__ void take_integers(const WrittenWord& word, const Quarters& quarters) {
    constexpr int size_bytes = 1 << Shift;
    using Own = Bits<size_bytes>;
    Own least = ~Own{0};
    Own most = 0;
#pragma unroll
    for (uint32_t at = 0; at < 32; at += size_bytes) {
      if (!is_whole<size_bytes>(word, at)) continue;
      const Own rank = element<size_bytes>(quarters, at) ^ order_flip(size_bytes);
      least = min(least, rank);
      most = max(most, rank);
    }
    raise_range(offsetof(Summary, integers) + Shift * sizeof(IntegerSummary), least, most);
  }

  static __device__ Word hash_term(const WrittenWord& word, const Quarters& quarters) {
    if (word.bytes == 0) return 0;
    uint64_t term = write_hash::of_word(quarters, word.bytes);
    for (uint64_t exponent = word.address / 32, byte = 0; exponent != 0; exponent >>= 8, ++byte)
      term = write_hash::times(term, hash_powers[byte][exponent & 0xFF]);
    return term;
  }

  // For words of one key.
  __device__ void take_alike(const WrittenWord& word) {
    Quarters quarters = {};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const uint32_t bytes = word.bytes >> 8 * i & 0xFF;
      if (bytes == 0) continue;
      quarters[i] = reinterpret_cast<const uint64_t*>(word.address)[i];  // NOLINT
      for (int byte = 0; bytes != 0xFF && byte < 8; ++byte) {
        if ((bytes >> byte & 1) == 0) quarters[i] &= ~(uint64_t{0xFF} << 8 * byte);
      }
    }
    sum_.next_lane = most_.next_lane = 0;
    const auto bytes = static_cast<int>(word.bytes);
    const Word start = word.address - 32 * lane();
    const uint32_t not_begin = bytes != 0 ? ~(32 * lane() + __ffs(bytes) - 1) : 0;
    raise(offsetof(Summary, not_begin), ~(start + ~most_in_warp(not_begin)));
    raise(offsetof(Summary, end),
          start + most_in_warp<uint32_t>(bytes != 0 ? 32 * lane() + 32 - __clz(bytes) : 0));
    add(offsetof(Summary, bytes), sum_in_warp<uint32_t>(__popc(word.bytes)));
    const Word term = hash_term(word, quarters);
    add(offsetof(Summary, hash_halves), sum_in_warp(term & 0xFFFFFFFF));
    add(offsetof(Summary, hash_halves) + 8, sum_in_warp(term >> 32));
    take_floats<Float::half>(word, quarters);
    take_floats<Float::bfloat16>(word, quarters);
    take_floats<Float::single>(word, quarters);
    take_floats<Float::twice>(word, quarters);
    take_integers<0>(word, quarters);
    take_integers<1>(word, quarters);
    take_integers<2>(word, quarters);
    take_integers<3>(word, quarters);
  }

  TileTable& table_;
  Word key_ = 0;
  Share sum_;
  Share most_;
};

}  // namespace gridscope::record
