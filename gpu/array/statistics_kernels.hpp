// The arithmetic of statistics.hpp, which both back ends run.
#pragma once

#include "gpu/array/exact_sum.hpp"
#include "gpu/array/runs.hpp"
#include "gpu/array/statistics.hpp"

namespace gridscope {

struct ValueTally {
  uint64_t low_key = ~uint64_t{0};
  uint64_t high_key = 0;
  double least_positive = INFINITY;
  double sum = 0;
  int64_t finite = 0;
  int64_t nan = 0;
  int64_t inf = 0;

  GS_HD void merge(const ValueTally& other) {
    low_key = std::min(low_key, other.low_key);
    high_key = std::max(high_key, other.high_key);
    least_positive = std::min(least_positive, other.least_positive);
    sum += other.sum;
    finite += other.finite;
    nan += other.nan;
    inf += other.inf;
  }
};

struct TallyKernel {
  using Result = ValueTally;
  static constexpr const char* label = "Finding the range";
  Runs runs;

  GS_HD void operator()(int64_t task, Team team, ValueTally& tally) const {
    runs.read(task, team, [&](Component::Reading reading) {
      const auto [value, key] = reading;
      if (std::isfinite(value))
        return tally.merge({key, key, value > 0 ? value : INFINITY, value, 1});
      tally.nan += std::isnan(value) ? 1 : 0;
      tally.inf += std::isnan(value) ? 0 : 1;
    });
  }
};

// The same tally for adjacent, aligned bytes and floats of 16 or 32 bits, with few enough
// instructions to keep up with memory.
template <Scalar scalar>
struct FloatTallyKernel {
  using Result = ValueTally;
  static constexpr const char* label = TallyKernel::label;
  static constexpr bool waits_for_memory = true;
  Runs runs;

  struct alignas(16) Packet {
    uint32_t words[4];
  };

  struct FloatTally {
    static constexpr int per_packet = sizeof(Packet) / size_of(scalar);
    float low = INFINITY;
    float high = -INFINITY;
    // The bits of the least positive value, less one: zero wraps around, past all negative ones.
    uint32_t below_least_positive = std::bit_cast<uint32_t>(INFINITY) - 1;
    double sum = 0;
    int finite = 0;
    int nan = 0;

    GS_HD static float decode(uint32_t bits) {
      if constexpr (scalar == Scalar::u8) return static_cast<float>(bits & 0xFF);
      if constexpr (scalar == Scalar::f16) return half_to_float(static_cast<uint16_t>(bits));
      return std::bit_cast<float>(scalar == Scalar::bf16 ? bits << 16 : bits);
    }
    template <class Visit>
    GS_HD static void for_values(const Packet& packet, const Visit& visit) {
      for (const uint32_t word : packet.words) {
        for (int shift = 0; shift < 32; shift += 8 * size_of(scalar)) visit(decode(word >> shift));
      }
    }

    GS_HD void widen_range(float value) {
      // Each is one instruction only as its own processor spells it.
#ifdef __CUDA_ARCH__
      low = fminf(low, value);
      high = fmaxf(high, value);
#else
      low = std::min(low, value);
      high = std::max(high, value);
#endif
      const uint32_t below = std::bit_cast<uint32_t>(value) - 1;
      below_least_positive = below < below_least_positive ? below : below_least_positive;
    }
    GS_HD void add(float value) {
      if (!std::isfinite(value)) {
        nan += std::isnan(value) ? 1 : 0;
        return;
      }
      widen_range(value);
      sum += value;
      ++finite;
    }
    // Floats cannot overflow a double, so a finite sum says that all of them are finite.
    GS_HD void add(Packet packet) {
      double own = 0;
      for_values(packet, [&](float value) { own += value; });
      if (!std::isfinite(own)) return for_values(packet, [&](float value) { add(value); });
      for_values(packet, [&](float value) { widen_range(value); });
      sum += own;
      finite += per_packet;
    }
  };

  // A struct would be read in pieces, as they are needed.
  GS_HD static Packet load(const Packet* packet) {
#ifdef __CUDA_ARCH__
    const uint4 words = __ldg(reinterpret_cast<const uint4*>(packet));
    return {{words.x, words.y, words.z, words.w}};
#else
    return *packet;
#endif
  }

  GS_HD ValueTally of_share(int64_t task, Team team) const {
    constexpr int size = size_of(scalar);
    constexpr int per_packet = FloatTally::per_packet;
    const auto [first, count] = runs.piece(task);
    const int head = std::min<int>(count, -reinterpret_cast<uintptr_t>(first) % 16 / size);
    const auto* packets = reinterpret_cast<const Packet*>(first + head * size);
    const int packet_count = (count - head) / per_packet;
    const int step = team.size;

    FloatTally own;
    int i = team.member;
    // Four loads in flight hide the latency of memory.
    for (; i + 3 * step < packet_count; i += 4 * step) {
      const Packet loaded[] = {load(packets + i), load(packets + i + step),
                               load(packets + i + 2 * step), load(packets + i + 3 * step)};
      own.add(loaded[0]);
      own.add(loaded[1]);
      own.add(loaded[2]);
      own.add(loaded[3]);
    }
    for (; i < packet_count; i += step) own.add(load(packets + i));
    int seen = (i - team.member) / step * per_packet;
    const int in_packets = packet_count * per_packet;
    for (i = team.member; i < count - in_packets; i += step, ++seen) {
      const std::byte* at = first + (i < head ? i : i + in_packets) * size;
      own.add(own.decode(static_cast<uint32_t>(load_bits(scalar, at))));
    }
    return {Component::key_of(own.low),
            Component::key_of(own.high),
            std::bit_cast<float>(own.below_least_positive + 1),
            own.sum,
            own.finite,
            own.nan,
            seen - own.finite - own.nan};
  }

  GS_HD void operator()(int64_t task, Team team, ValueTally& tally) const {
    tally.merge(of_share(task, team));
  }
};

struct ExactSumKernel {
  using Result = ExactSum;
  static constexpr const char* label = "Summing exactly";
  Runs runs;

  GS_HD void operator()(int64_t task, Team team, ExactSum& sum) const {
    const Scalar scalar = runs.component.scalar;
    runs.read(task, team, [&](Component::Reading reading) {
      if (scalar == Scalar::i64) {
        const uint64_t bits = reading.key ^ top_bit;
        sum.add(reading.value < 0, reading.value < 0 ? -bits : bits, 0);
      } else if (scalar == Scalar::u64) {
        sum.add(false, reading.key, 0);
      } else if (std::isfinite(reading.value)) {
        sum.add(reading.value);
      }
    });
  }
};

struct HistogramKernel {
  static constexpr int below = max_histogram_bins;
  static constexpr int above = max_histogram_bins + 1;
  static constexpr int slots = max_histogram_bins + 2;
  Runs runs;
  ColorScale scale;
  double low, high;
  int bins;

  // Calls count(slot) for each finite value.
  template <class Count>
  GS_HD void operator()(int64_t task, Team team, const Count& count) const {
    runs.read(task, team, [&](Component::Reading reading) {
      const double value = reading.value;
      if (!std::isfinite(value)) return;
      const int bin = std::min(static_cast<int>(scale.position_of(value) * bins), bins - 1);
      count(value < low ? below : value > high ? above : bin);
    });
  }
};

namespace on_cuda {
// Adds to `slots`, which are in device memory.
void count_in_bins(Device& device, TaskRange tasks, const HistogramKernel& kernel, uint64_t* slots);
}  // namespace on_cuda

}  // namespace gridscope
