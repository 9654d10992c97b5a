// One scalar value on the host, kept as its bits so that nothing is narrowed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/core/scalar.hpp"

namespace gridscope {

struct Number {
  Scalar scalar = Scalar::f64;
  uint64_t bits = 0;

  static Number load(Scalar scalar, const std::byte* at) { return {scalar, load_bits(scalar, at)}; }
  // The nearest value of a floating-point scalar, ties to even.
  static Number nearest(Scalar scalar, double value);
  // Nothing if the scalar cannot hold just this value.
  static std::optional<Number> exactly(Scalar scalar, long double value);
  // Refuses text that is not a number, or an integer outside the scalar's range.
  static Number parse(Scalar scalar, std::string_view text);

  void store(std::byte* at) const { std::memcpy(at, &bits, size_of(scalar)); }
  double to_double() const { return bits_to_double(scalar, bits); }
  // A long double holds every value of every scalar, so numbers of different formats compare.
  long double exact_value() const;
  // The shortest text that parses back to the same value.
  std::string text() const;

  bool operator==(const Number&) const = default;
};

}  // namespace gridscope
