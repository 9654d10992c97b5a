// Times one matrix read four ways (plain loads, and three kinds of texture) in three orders.
#pragma once

#include "gpu/core/progress.hpp"
#include "gpu/texture/texture.hpp"

namespace gridscope {

enum class ReadPath { load, linear, pitch2d, array };
constexpr auto names_of(ReadPath) { return std::array{"load", "linear", "pitch2d", "array"}; }

// What neighbouring threads read: neighbours in a row, in a column, or unrelated elements.
enum class ReadOrder { row, column, random };
constexpr auto names_of(ReadOrder) { return std::array{"row", "column", "random"}; }

struct AccessBenchmark {
  static constexpr int64_t least_side = 64;
  static constexpr int64_t most_side = 16384;

  std::string device;
  bool from_hardware = false;  // otherwise the textures' figures are the model's speed
  int64_t side = 0;            // of the square of floats; 0 if nothing was measured
  // By path, then order. Bytes that the threads asked for, not those that memory moved.
  std::array<std::array<double, 3>, 4> gigabytes_per_second{};

  // On a card, several times its L2 cache.
  static int64_t usual_side(const Device& device) { return device.is_cuda() ? 8192 : 256; }
  // `side` is a power of two. Fails if the paths do not all read the same values.
  static AccessBenchmark run(Device& device, int64_t side, Progress& progress);
};

// Every element is read exactly once in each order.
struct AccessKernel {
  static constexpr int reads_per_thread = 32;

  TextureUnit unit;
  ReadPath path = ReadPath::load;
  ReadOrder order = ReadOrder::row;
  int side_bits = 0;
  const float* matrix = nullptr;
  float* sums = nullptr;

  // Multiplying by an odd number and folding the top half down are both one-to-one.
  GS_HD uint32_t shuffled(uint32_t number) const {
    const uint32_t mask = (1U << 2 * side_bits) - 1;
    number = number * 0x9E3779B1U & mask;
    number = (number ^ number >> side_bits) * 0x85EBCA6BU & mask;
    return number ^ number >> side_bits;
  }

  template <ReadPath way>
  GS_HD float read(uint32_t x, uint32_t y) const {
    const uint32_t flat = y << side_bits | x;
    if constexpr (way == ReadPath::load) {
      return matrix[flat];
    } else {
#ifdef __CUDA_ARCH__
      if constexpr (way == ReadPath::linear) return tex1Dfetch<float>(unit.object, flat);
      return tex2D<float>(unit.object, x, y);
#else
      const double first = way == ReadPath::linear ? flat : x;
      return std::bit_cast<float>(unit.fetch({{first, static_cast<double>(y)}})[0]);
#endif
    }
  }

  template <ReadPath way, ReadOrder walk>
  GS_HD float sum(uint32_t thread) const {
    const uint32_t threads = (1U << 2 * side_bits) / reads_per_thread;
    float total = 0;
    for (int i = 0; i < reads_per_thread; ++i) {
      const uint32_t turn = thread + i * threads;
      const uint32_t number = walk == ReadOrder::random ? shuffled(turn) : turn;
      const uint32_t fast = number & ((1U << side_bits) - 1);
      const uint32_t slow = number >> side_bits;
      total += walk == ReadOrder::column ? read<way>(slow, fast) : read<way>(fast, slow);
    }
    return total;
  }

  template <ReadPath way>
  GS_HD float sum(uint32_t thread) const {
    if (order == ReadOrder::row) return sum<way, ReadOrder::row>(thread);
    if (order == ReadOrder::column) return sum<way, ReadOrder::column>(thread);
    return sum<way, ReadOrder::random>(thread);
  }

  // Pitched memory and arrays differ only in the texture object.
  GS_HD void operator()(int64_t thread) const {
    const auto number = static_cast<uint32_t>(thread);
    sums[thread] = path == ReadPath::load     ? sum<ReadPath::load>(number)
                   : path == ReadPath::linear ? sum<ReadPath::linear>(number)
                                              : sum<ReadPath::array>(number);
  }
};

}  // namespace gridscope
