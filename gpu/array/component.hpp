// One number that an element yields: a lane, or the magnitude of a complex pair.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "gpu/core/type.hpp"

namespace gridscope {

inline constexpr uint64_t top_bit = uint64_t{1} << 63;

struct Component {
  Scalar scalar = Scalar::u8;
  bool magnitude = false;    // of this scalar and the next
  int64_t offset_bytes = 0;  // from the start of the element

  GS_HD int size_bytes() const { return size_of(scalar) * (magnitude ? 2 : 1); }

  // A value, and a key that sorts as the value does even where a double cannot hold it.
  struct Reading {
    double value;
    uint64_t key;
  };

  GS_HD Reading read(const std::byte* element) const {
    const uint64_t bits = load_bits(scalar, element + offset_bytes);
    double value = bits_to_double(scalar, bits);
    if (magnitude) {
      const double imaginary = load_double(scalar, element + offset_bytes + size_of(scalar));
      // hypot would let an infinity hide a NaN.
      value = std::isnan(value) || std::isnan(imaginary) ? NAN : std::hypot(value, imaginary);
    }
    if (scalar == Scalar::i64) return {value, bits ^ top_bit};
    return {value, scalar == Scalar::u64 ? bits : key_of(value)};
  }

  GS_HD static uint64_t key_of(double value) {
    const auto bits = std::bit_cast<uint64_t>(value);
    return (bits & top_bit) != 0 ? ~bits : bits | top_bit;
  }

  Number number_of(uint64_t key) const;
  // Nothing where this component never yields numbers of that format.
  std::optional<uint64_t> key_of(Number number) const;

  bool operator==(const Component&) const = default;
};

// Every lane, or the magnitude of a complex type; or just `lane`.
std::vector<Component> components_of(const Type& type, std::optional<int> lane = {});

}  // namespace gridscope
