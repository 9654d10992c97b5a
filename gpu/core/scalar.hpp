// The scalar formats, and the one decoder that both back ends use to read them.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "gpu/core/host_device.hpp"

namespace gridscope {

enum class Scalar : uint8_t {
  // clang-format off
  i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64, boolean,
  // The 8-bit floats, by the bits of their exponent and fraction.
  e4m3, e5m2, e4m3fnuz, e5m2fnuz, e8m0,
  // clang-format on
};

constexpr auto names_of(Scalar) {
  return std::array{"char",
                    "uchar",
                    "short",
                    "ushort",
                    "int",
                    "uint",
                    "longlong",
                    "ulonglong",
                    "half",
                    "bfloat16",
                    "float",
                    "double",
                    "bool",
                    "float8_e4m3fn",
                    "float8_e5m2",
                    "float8_e4m3fnuz",
                    "float8_e5m2fnuz",
                    "float8_e8m0fnu"};
}

GS_HD constexpr bool is_float8(Scalar scalar) { return scalar >= Scalar::e4m3; }

GS_HD constexpr int size_of(Scalar scalar) {
  using enum Scalar;
  if (scalar == i8 || scalar == u8 || scalar >= boolean) return 1;
  if (scalar == i32 || scalar == u32 || scalar == f32) return 4;
  return scalar == i64 || scalar == u64 || scalar == f64 ? 8 : 2;
}

GS_HD constexpr bool is_float(Scalar scalar) {
  return scalar >= Scalar::f16 && scalar != Scalar::boolean;
}

// How a float spends its bits. What is left over is the sign, which E8M0 lacks.
struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
  int bias;
};

GS_HD constexpr FloatFormat format_of(Scalar scalar) {
  using enum Scalar;
  if (scalar == f32) return {8, 23, 127};
  if (scalar == f64) return {11, 52, 1023};
  if (scalar == f16) return {5, 10, 15};
  if (scalar == bf16) return {8, 7, 127};
  if (scalar == e8m0) return {8, 0, 127};
  if (scalar == e4m3 || scalar == e4m3fnuz) return {4, 3, scalar == e4m3 ? 7 : 8};
  return {5, 2, scalar == e5m2 ? 15 : 16};
}

GS_HD constexpr bool is_signed_integer(Scalar scalar) {
  using enum Scalar;
  return scalar == i8 || scalar == i16 || scalar == i32 || scalar == i64;
}

// The scalar's bytes, zero-extended. Views may be misaligned, so any address will do.
GS_HD inline uint64_t load_bits(Scalar scalar, const std::byte* at) {
  const int size = size_of(scalar);
#ifdef __CUDA_ARCH__
  if ((reinterpret_cast<uintptr_t>(at) & (size - 1)) == 0) {
    if (size == 4) return *reinterpret_cast<const uint32_t*>(at);
    if (size == 8) return *reinterpret_cast<const uint64_t*>(at);
    if (size == 2) return *reinterpret_cast<const uint16_t*>(at);
  }
#else
  const auto load = [at](auto word) {
    std::memcpy(&word, at, sizeof word);
    return word;
  };
  if (size == 4) return load(uint32_t{});
  if (size == 8) return load(uint64_t{});
#endif
  uint64_t bits = 0;
  for (int i = 0; i < size; ++i) bits |= static_cast<uint64_t>(at[i]) << (8 * i);
  return bits;
}

GS_HD inline int64_t sign_extend(uint64_t bits, int size_bytes) {
  const int unused = 64 - 8 * size_bytes;
  return static_cast<int64_t>(bits << unused) >> unused;
}

GS_HD inline float half_to_float(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16;
  const uint32_t magnitude = bits & 0x7FFFU;
  if (magnitude >= 0x7C00) return std::bit_cast<float>(sign | 0x7F800000U | magnitude << 13);
  if (magnitude >= 0x0400) return std::bit_cast<float>(sign | ((magnitude << 13) + 0x38000000U));
  const float subnormal = static_cast<float>(magnitude) * 0x1p-24F;
  return sign != 0 ? -subnormal : subnormal;
}

// Only E5M2 has infinities. E4M3 and E8M0 spend their highest value on NaN, and the FNUZ forms the
// bits of -0. E8M0 is a power of two, with no sign and no zero.
GS_HD inline float float8_to_float(Scalar scalar, uint32_t bits) {
  const auto nan = std::bit_cast<float>(0x7FC00000U);
  if (scalar == Scalar::e5m2) return half_to_float(static_cast<uint16_t>(bits << 8));
  if (scalar == Scalar::e8m0) {
    return bits == 0xFF ? nan : bits == 0 ? 0x1p-127F : std::bit_cast<float>(bits << 23);
  }
  if (scalar == Scalar::e4m3 ? (bits & 0x7FU) == 0x7F : bits == 0x80) return nan;
  const FloatFormat format = format_of(scalar);
  const uint32_t exponent = (bits & 0x7FU) >> format.fraction_bits;
  const uint32_t leading_one = 1U << format.fraction_bits;
  const uint32_t steps = (bits & (leading_one - 1)) | (exponent != 0 ? leading_one : 0);
  const uint32_t step_exponent =
      (exponent != 0 ? exponent : 1) + 127 - format.bias - format.fraction_bits;
  return static_cast<float>(steps) *
         std::bit_cast<float>((bits & 0x80U) << 24 | step_exponent << 23);
}

// For colours and plots. It rounds 64-bit integers; Number is exact.
GS_HD inline double bits_to_double(Scalar scalar, uint64_t bits) {
  switch (scalar) {
    case Scalar::f16:
      return half_to_float(static_cast<uint16_t>(bits));
    case Scalar::bf16:
      return std::bit_cast<float>(static_cast<uint32_t>(bits) << 16);
    case Scalar::f32:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case Scalar::f64:
      return std::bit_cast<double>(bits);
    case Scalar::boolean:
      return bits != 0 ? 1 : 0;
    default:
      if (is_float8(scalar)) return float8_to_float(scalar, static_cast<uint32_t>(bits));
      return is_signed_integer(scalar) ? static_cast<double>(sign_extend(bits, size_of(scalar)))
                                       : static_cast<double>(bits);
  }
}

GS_HD inline double load_double(Scalar scalar, const std::byte* at) {
  return bits_to_double(scalar, load_bits(scalar, at));
}

}  // namespace gridscope
