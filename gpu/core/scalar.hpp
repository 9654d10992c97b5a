// The scalar formats, and the one decoder that both back ends use to read them.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "gpu/core/host_device.hpp"

namespace gridscope {

enum class Scalar : uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64, boolean };

constexpr auto names_of(Scalar) {
  return std::array{"char",      "uchar", "short",    "ushort", "int",    "uint", "longlong",
                    "ulonglong", "half",  "bfloat16", "float",  "double", "bool"};
}

GS_HD constexpr int size_of(Scalar scalar) {
  using enum Scalar;
  if (scalar == i8 || scalar == u8 || scalar == boolean) return 1;
  if (scalar == i32 || scalar == u32 || scalar == f32) return 4;
  return scalar == i64 || scalar == u64 || scalar == f64 ? 8 : 2;
}

GS_HD constexpr bool is_float(Scalar scalar) {
  return scalar >= Scalar::f16 && scalar <= Scalar::f64;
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
      return is_signed_integer(scalar) ? static_cast<double>(sign_extend(bits, size_of(scalar)))
                                       : static_cast<double>(bits);
  }
}

GS_HD inline double load_double(Scalar scalar, const std::byte* at) {
  return bits_to_double(scalar, load_bits(scalar, at));
}

}  // namespace gridscope
