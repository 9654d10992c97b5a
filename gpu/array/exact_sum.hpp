// A sum of doubles with no rounding and no overflow: one fixed-point number as wide as their range.
#pragma once

#include <array>
#include <bit>

#include "gpu/core/host_device.hpp"

namespace gridscope {

class ExactSum {
 public:
  // Adds ± magnitude × 2^exponent. Merge at least once in 2^30 calls, which settles the carries.
  GS_HD void add(bool negative, uint64_t magnitude, int exponent) {
    const int position = exponent - least_exponent;
    const int shift = position % digit_bits;
    const uint64_t upper = magnitude >> (digit_bits - shift);
    const int64_t sign = negative ? -1 : 1;
    digits_[position / digit_bits] += sign * static_cast<uint32_t>(magnitude << shift);
    digits_[position / digit_bits + 1] += sign * static_cast<uint32_t>(upper);
    digits_[position / digit_bits + 2] += sign * static_cast<uint32_t>(upper >> digit_bits);
  }

  GS_HD void add(double finite) {
    constexpr uint64_t leading_one = uint64_t{1} << 52;
    const auto bits = std::bit_cast<uint64_t>(finite);
    const auto field = static_cast<int>(bits >> 52 & 0x7FF);
    const uint64_t fraction = bits % leading_one;
    if (field == 0) return add(finite < 0, fraction, least_exponent);
    add(finite < 0, leading_one + fraction, least_exponent + field - 1);
  }

  // Leaves each digit between -2^31 and 2^31, so the highest that is not zero has the sum's sign.
  GS_HD void merge(const ExactSum& other) {
    int64_t carry = 0;
    for (int i = 0; i < digit_count; ++i) {
      const int64_t total = digits_[i] + other.digits_[i] + carry;
      digits_[i] = static_cast<int32_t>(total);
      carry = (total - digits_[i]) >> digit_bits;
    }
  }

  double divided_by(int64_t count) const;  // call it after `merge`

 private:
  static constexpr int least_exponent = -1074;
  static constexpr int digit_bits = 32;
  static constexpr int digit_count = 69;  // 2^63 times the largest double
  std::array<int64_t, digit_count> digits_{};
};

}  // namespace gridscope
