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

// The same tally for adjacent, aligned floats of 16 or 32 bits, with few enough instructions to
// keep up with memory.
struct FloatTallyKernel {
  using Result = ValueTally;
  static constexpr const char* label = TallyKernel::label;
  Runs runs;

  struct alignas(16) Packet {
    uint32_t words[4];
  };

  template <Scalar scalar>
  struct FloatTally {
    float low = INFINITY;
    float high = -INFINITY;
    float least_positive = INFINITY;
    double sum = 0;
    int finite = 0;
    int nan = 0;

    GS_HD static float decode(uint32_t bits) {
      if constexpr (scalar == Scalar::f16) return half_to_float(static_cast<uint16_t>(bits));
      return std::bit_cast<float>(scalar == Scalar::bf16 ? bits << 16 : bits);
    }
    GS_HD void add(uint32_t bits) {
      const float value = decode(bits);
      if (!std::isfinite(value)) {
        nan += std::isnan(value) ? 1 : 0;
        return;
      }
      low = std::min(low, value);
      high = std::max(high, value);
      least_positive = value > 0 ? std::min(least_positive, value) : least_positive;
      sum += value;
      ++finite;
    }
    GS_HD void add(Packet packet) {
      for (const uint32_t word : packet.words) {
        add(word);
        if constexpr (size_of(scalar) == 2) add(word >> 16);
      }
    }
  };

  template <Scalar scalar>
  GS_HD ValueTally of_share(int64_t task, Team team) const {
    constexpr int size = size_of(scalar);
    constexpr int per_packet = sizeof(Packet) / size;
    const auto [first, count] = runs.piece(task);
    const int head = std::min<int>(count, -reinterpret_cast<uintptr_t>(first) % 16 / size);
    const auto* packets = reinterpret_cast<const Packet*>(first + head * size);
    const int packet_count = (count - head) / per_packet;
    const int step = team.size;

    FloatTally<scalar> own;
    int i = team.member;
    // Four loads in flight hide the latency of memory.
    for (; i + 3 * step < packet_count; i += 4 * step) {
      const Packet loaded[] = {packets[i], packets[i + step], packets[i + 2 * step],
                               packets[i + 3 * step]};
      for (const Packet& packet : loaded) own.add(packet);
    }
    for (; i < packet_count; i += step) own.add(packets[i]);
    int seen = (i - team.member) / step * per_packet;
    const int in_packets = packet_count * per_packet;
    for (i = team.member; i < count - in_packets; i += step, ++seen) {
      const std::byte* at = first + (i < head ? i : i + in_packets) * size;
      own.add(static_cast<uint32_t>(load_bits(scalar, at)));
    }
    return {Component::key_of(own.low),
            Component::key_of(own.high),
            own.least_positive,
            own.sum,
            own.finite,
            own.nan,
            seen - own.finite - own.nan};
  }

  GS_HD void operator()(int64_t task, Team team, ValueTally& tally) const {
    const Scalar scalar = runs.component.scalar;
    tally.merge(scalar == Scalar::f32   ? of_share<Scalar::f32>(task, team)
                : scalar == Scalar::f16 ? of_share<Scalar::f16>(task, team)
                                        : of_share<Scalar::bf16>(task, team));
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
