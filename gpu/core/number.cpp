#include "gpu/core/number.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// The bits of a finite magnitude, as if the exponent had no upper limit. It rounds straight from
// double: going through float would round twice.
uint64_t rounded_magnitude(double magnitude, FloatFormat format) {
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
  const double steps = std::nearbyint(std::ldexp(magnitude, format.fraction_bits - exponent));
  // The leading one in `steps` carries into the exponent field.
  return (static_cast<uint64_t>(exponent + format.bias - 1) << format.fraction_bits) +
         static_cast<uint64_t>(steps);
}

// For the formats of up to 16 bits that follow IEEE 754.
uint64_t to_short_float(double value, FloatFormat format) {
  const uint64_t sign_bit = uint64_t{1} << (format.exponent_bits + format.fraction_bits);
  const uint64_t sign = std::signbit(value) ? sign_bit : 0;
  const uint64_t infinity = (sign_bit - 1) >> format.fraction_bits << format.fraction_bits;
  if (std::isnan(value)) return sign | infinity | uint64_t{1} << (format.fraction_bits - 1);
  if (std::isinf(value)) return sign | infinity;
  return sign | std::min(rounded_magnitude(std::abs(value), format), infinity);
}

// For the 8-bit floats that have no infinity. What they cannot hold is NaN, as in ml_dtypes.
uint64_t to_finite_float8(double value, Scalar scalar) {
  if (scalar == Scalar::e8m0) {
    if (!(value > 0) || std::isinf(value)) return 0xFF;
    const int below = std::ilogb(value);
    return std::clamp(below + 127 + (std::ldexp(value, -below) >= 1.5 ? 1 : 0), 0, 0xFF);
  }
  const uint64_t sign = std::signbit(value) ? 0x80 : 0;
  const uint64_t magnitude =
      std::isfinite(value) ? rounded_magnitude(std::abs(value), format_of(scalar)) : 0x80;
  if (scalar == Scalar::e4m3) return sign | std::min<uint64_t>(magnitude, 0x7F);
  return magnitude > 0x7F ? 0x80 : magnitude == 0 ? 0 : sign | magnitude;
}

uint64_t parse_integer_bits(Scalar scalar, std::string_view text) {
  const int unused = 64 - 8 * size_of(scalar);
  const uint64_t mask = scalar == Scalar::boolean ? 1 : ~uint64_t{0} >> unused;
  const bool is_signed = is_signed_integer(scalar);
  const uint64_t highest = is_signed ? mask >> 1 : mask;
  const uint64_t lowest_magnitude = is_signed ? highest + 1 : 0;

  const auto number = read_whole_number(text);
  if (!number || number->magnitude > (number->negative ? lowest_magnitude : highest)) {
    refuse("'{}' is no {}: give a whole number from {}{} to {}", text, name_of(scalar),
           is_signed ? "-" : "", lowest_magnitude, highest);
  }
  return number->bits() & mask;
}

}  // namespace

Number Number::nearest(Scalar scalar, double value) {
  if (size_of(scalar) == 2 || scalar == Scalar::e5m2) {
    return {scalar, to_short_float(value, format_of(scalar))};
  }
  if (is_float8(scalar)) return {scalar, to_finite_float8(value, scalar)};
  if (scalar == Scalar::f32) return {scalar, std::bit_cast<uint32_t>(static_cast<float>(value))};
  return {Scalar::f64, std::bit_cast<uint64_t>(value)};
}

std::optional<Number> Number::exactly(Scalar scalar, long double value) {
  if (!is_float(scalar) && !(value >= -0x1p63L && value < 0x1p64L)) return std::nullopt;
  Number number{scalar};
  if (is_float(scalar)) {
    number = nearest(scalar, static_cast<double>(value));
  } else {
    const uint64_t whole = value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value))
                                     : static_cast<uint64_t>(value);
    number.bits = whole & ~uint64_t{0} >> (64 - 8 * size_of(scalar));
  }
  return number.exact_value() == value ? std::optional(number) : std::nullopt;
}

long double Number::exact_value() const {
  if (scalar == Scalar::i64) return static_cast<int64_t>(bits);
  if (scalar == Scalar::u64) return bits;
  return to_double();
}

Number Number::parse(Scalar scalar, std::string_view text) {
  const std::string lower = lower_case(text);
  if (scalar == Scalar::boolean && (lower == "true" || lower == "false")) {
    return {scalar, lower == "true" ? 1U : 0U};
  }
  if (!is_float(scalar)) return {scalar, parse_integer_bits(scalar, text)};
  const bool c_suffix =
      lower.ends_with('f') && !lower.ends_with("inf") && lower.find('x') == std::string::npos;
  if (c_suffix) text.remove_suffix(1);
  return nearest(scalar, parse_real(text, fmt::format("a {} value", name_of(scalar))));
}

std::string Number::text() const {
  if (is_signed_integer(scalar)) return fmt::to_string(sign_extend(bits, size_of(scalar)));
  if (scalar == Scalar::boolean) return bits != 0 ? "1" : "0";
  if (!is_float(scalar)) return fmt::to_string(bits);
  const double value = to_double();
  if (std::isnan(value)) return "nan";
  if (scalar == Scalar::f64) return fmt::to_string(value);
  return fmt::to_string(static_cast<float>(value));
}

}  // namespace gridscope
