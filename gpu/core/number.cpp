#include "gpu/core/number.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// Rounds straight from double: going through float would round twice.
uint64_t to_16_bit_float(double value, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  const uint64_t infinity = 0x7FFFU >> fraction_bits << fraction_bits;
  if (std::isnan(value)) return sign | infinity | uint64_t{1} << (fraction_bits - 1);
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const double steps = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
  // The leading one in `steps` carries into the exponent field.
  const uint64_t exponent_field = static_cast<uint64_t>(exponent + bias - 1) << fraction_bits;
  return sign | std::min(exponent_field + static_cast<uint64_t>(steps), infinity);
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
  if (scalar == Scalar::f16) return {scalar, to_16_bit_float(value, 10)};
  if (scalar == Scalar::bf16) return {scalar, to_16_bit_float(value, 7)};
  if (scalar == Scalar::f32) return {scalar, std::bit_cast<uint32_t>(static_cast<float>(value))};
  return {Scalar::f64, std::bit_cast<uint64_t>(value)};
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
