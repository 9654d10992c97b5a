// For the recorder's kernels: adds written words to the summaries of gpu/record/summaries.hpp.
#pragma once

#include "gpu/record/tiles.hpp"

namespace gridscope::record {

using Word = unsigned long long;

// The 32 bytes that one thread takes.
struct WrittenWord {
  uint64_t address;
  uint32_t bytes;           // a bit for each that was written
  uint64_t key;             // of its summary
  const LastStore* stores;  // one for each 4 bytes, or null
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

// All the lanes of a warp call its functions together. Where they share a summary, as they mostly
// do, one of them speaks for all.
class SummaryWriter {
 public:
  __device__ SummaryWriter(TileTable& table, const WrittenWord& word) {
    const uint32_t writers = __ballot_sync(~0U, word.bytes != 0);
    const int first = __ffs(static_cast<int>(writers)) - 1;
    const Word first_key = __shfl_sync(~0U, Word{word.key}, first);
    is_shared_ = __all_sync(~0U, word.bytes == 0 || word.key == first_key) != 0;
    if (is_shared_ ? threadIdx.x % 32 == first : word.bytes != 0)
      own_ = summary_of(table, word.key);
  }

  __device__ void add(std::size_t field_offset, Word value) const {
    if (__any_sync(~0U, value != 0) == 0) return;
    for (int step = 16; step > 0 && is_shared_; step /= 2)
      value += __shfl_xor_sync(~0U, value, step);
    if (own_ != nullptr) atomicAdd(field(field_offset), value);
  }

  __device__ void raise(std::size_t field_offset, Word value) const {
    if (__any_sync(~0U, value != 0) == 0) return;
    for (int step = 16; step > 0 && is_shared_; step /= 2)
      value = max(value, __shfl_xor_sync(~0U, value, step));
    if (own_ != nullptr && *field(field_offset) < value) atomicMax(field(field_offset), value);
  }

 private:
  __device__ Word* field(std::size_t offset) const {
    return reinterpret_cast<Word*>(own_) + offset / 8;
  }

  Summary* own_ = nullptr;
  bool is_shared_;
};

__device__ inline Word sighting_of(const WrittenWord& word, uint32_t at) {
  Sighting sighting{};
  sighting.halves =
      min(Word{word.address + at - (word.key << 16 >> 16)} / 2, Word{Sighting::too_far});
  if (word.stores != nullptr && (word.stores[at / 4].bytes >> at % 4 & 1) != 0)
    sighting = {word.stores[at / 4].thread, word.stores[at / 4].block, 1, sighting.halves};
  Word packed = 0;
  memcpy(&packed, &sighting, sizeof packed);
  return packed;
}

template <Float Kind>
__device__ void summarise_as(const SummaryWriter& writer, const WrittenWord& word,
                             const uint64_t (&quarters)[4]) {
  constexpr uint32_t size_bytes = bytes_of(Kind);
  constexpr uint32_t whole = (1U << size_bytes) - 1;
  uint32_t odd[2] = {};  // a bit at the first byte of each NaN, and of each infinity
  uint64_t not_least = 0;
  uint64_t most = 0;
#pragma unroll
  for (uint32_t at = 0; at < 32; at += size_bytes) {
    if ((word.bytes >> at & whole) != whole) continue;
    const uint64_t bits = quarters[at / 8] >> at % 8 * 8 & (2 * sign_of(Kind) - 1);
    const uint64_t magnitude = bits & (sign_of(Kind) - 1);
    if (magnitude > infinity_of(Kind)) odd[0] |= 1U << at;
    if (magnitude == infinity_of(Kind)) odd[1] |= 1U << at;
    if (magnitude >= infinity_of(Kind)) continue;
    not_least = max(not_least, ~rank_of(Kind, bits));
    most = max(most, rank_of(Kind, bits));
  }
  constexpr std::size_t own = offsetof(Summary, as) + static_cast<int>(Kind) * sizeof(FloatSummary);
  for (int i = 0; i < 2; ++i) {
    writer.add(own + offsetof(FloatSummary, counts) + 8 * i, __popc(odd[i]));
    writer.raise(own + offsetof(FloatSummary, not_firsts) + 8 * i,
                 odd[i] == 0 ? 0 : ~sighting_of(word, __ffs(static_cast<int>(odd[i])) - 1));
  }
  writer.raise(own + offsetof(FloatSummary, not_least), not_least);
  writer.raise(own + offsetof(FloatSummary, most), most);
}

template <int Shift>
__device__ void summarise_integers(const SummaryWriter& writer, const WrittenWord& word,
                                   const uint64_t (&quarters)[4]) {
  constexpr uint32_t size_bytes = 1 << Shift;
  constexpr uint32_t whole = (1U << size_bytes) - 1;
  uint64_t not_least = 0;
  uint64_t most = 0;
#pragma unroll
  for (uint32_t at = 0; at < 32; at += size_bytes) {
    if ((word.bytes >> at & whole) != whole) continue;
    const uint64_t rank = (quarters[at / 8] >> at % 8 * 8 & ~uint64_t{0} >> (64 - 8 * size_bytes)) ^
                          order_flip(size_bytes);
    not_least = max(not_least, ~rank);
    most = max(most, rank);
  }
  constexpr std::size_t own = offsetof(Summary, integers) + Shift * sizeof(IntegerSummary);
  writer.raise(own + offsetof(IntegerSummary, not_least), not_least);
  writer.raise(own + offsetof(IntegerSummary, most), most);
}

// All the threads of a block call it, each with its word of one tile. `thread_factor` is the hash's
// base to the power of the thread's number.
__device__ inline void summarise(TileTable& table, const WrittenWord& word,
                                 uint64_t thread_factor) {
  __shared__ uint64_t tile_factor;
  if (__syncthreads_or(static_cast<int>(word.bytes)) == 0) return;
  if (threadIdx.x == 0) tile_factor = write_hash::power(write_hash::base, word.address / 32);
  __syncthreads();
  if (__any_sync(~0U, word.bytes != 0) == 0) return;
  uint64_t quarters[4] = {};
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const uint32_t bytes = word.bytes >> 8 * i & 0xFF;
    if (bytes == 0) continue;
    uint64_t mask = 0;
    for (int byte = 0; byte < 8; ++byte) mask |= uint64_t{bytes >> byte & 1} * 0xFF << 8 * byte;
    quarters[i] = reinterpret_cast<const uint64_t*>(word.address)[i] & mask;  // NOLINT
  }
  const SummaryWriter writer(table, word);
  const bool has_any = word.bytes != 0;
  const uint64_t term = has_any ? write_hash::times(write_hash::of_word(quarters, word.bytes),
                                                    write_hash::times(tile_factor, thread_factor))
                                : 0;
  const auto bytes = static_cast<int>(word.bytes);
  writer.raise(offsetof(Summary, not_begin), has_any ? ~(word.address + __ffs(bytes) - 1) : 0);
  writer.raise(offsetof(Summary, end), has_any ? word.address + 32 - __clz(bytes) : 0);
  writer.add(offsetof(Summary, bytes), __popc(word.bytes));
  writer.add(offsetof(Summary, hash_halves), term & 0xFFFFFFFF);
  writer.add(offsetof(Summary, hash_halves) + 8, term >> 32);
  summarise_as<Float::half>(writer, word, quarters);
  summarise_as<Float::bfloat16>(writer, word, quarters);
  summarise_as<Float::single>(writer, word, quarters);
  summarise_as<Float::twice>(writer, word, quarters);
  summarise_integers<0>(writer, word, quarters);
  summarise_integers<1>(writer, word, quarters);
  summarise_integers<2>(writer, word, quarters);
  summarise_integers<3>(writer, word, quarters);
}

}  // namespace gridscope::record
