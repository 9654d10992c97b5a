#include "gpu/memset/memset_value.hpp"

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

uint64_t low_bytes(uint64_t bits, int64_t count) { return bits & ~uint64_t{0} >> (64 - 8 * count); }

// Eight bytes of the pattern that the lowest `count` bytes make.
uint64_t repeated(uint64_t bits, int64_t count) {
  bits = low_bytes(bits, count);
  for (; count < 8; count *= 2) bits |= bits << (8 * count);
  return bits;
}

Number parse_typed(std::string_view text, Scalar scalar) {
  const std::string lower = lower_case(text);
  if (lower.ends_with('h')) return Number::parse(Scalar::f16, text.substr(0, text.size() - 1));
  const bool says_float = lower.ends_with('f') && !lower.ends_with("inf");
  return Number::parse(says_float || !is_float(scalar) ? Scalar::f32 : scalar, text);
}

uint32_t pattern_of(WholeNumber number, std::string_view text, int64_t element_bytes) {
  if (number.magnitude > (number.negative ? uint64_t{1} << 31 : UINT32_MAX)) {
    refuse(
        "a memset's value has 32 bits, and {} needs more; set the low and high words of each "
        "element with two memsets of width 1 and pitch 8",
        text);
  }
  const bool fits = number.magnitude <= uint64_t{1} << (8 * element_bytes - 1);
  return low_bytes(number.bits(), number.negative && fits ? element_bytes : 4);
}

}  // namespace

uint32_t parse_memset_value(std::string_view text, int64_t element_bytes, Scalar scalar) {
  if (element_bytes != 1 && element_bytes != 2) element_bytes = 4;  // the rest are refused later
  if (const auto whole = read_whole_number(text)) return pattern_of(*whole, text, element_bytes);

  const Number number = parse_typed(text, scalar);
  const int size = size_of(number.scalar);
  const uint64_t wanted = repeated(number.bits, size);
  if (repeated(wanted, element_bytes) == wanted) return low_bytes(wanted, element_bytes);
  if (size == 8) {
    refuse(
        "{} as a double is 0x{:016X}, and a memset repeats at most 4 bytes; use two memsets of "
        "element size 4, width 1 and pitch 8: 0x{:08X} at offset 0 and 0x{:08X} at offset 4",
        text, wanted, low_bytes(wanted, 4), wanted >> 32);
  }
  refuse("{} as a {} is 0x{:0{}X}, which no repeated {}-byte element makes; use element size {}",
         text, name_of(number.scalar), number.bits, 2 * size, element_bytes, size);
}

int64_t natural_element_bytes(std::string_view value_text, Scalar scalar) {
  if (!read_whole_number(value_text)) scalar = parse_typed(value_text, scalar).scalar;
  return std::min(size_of(scalar), 4);
}

Number filled_value(const Memset& memset, Scalar scalar) {
  return {scalar, low_bytes(repeated(memset.value, memset.element_bytes), size_of(scalar))};
}

std::string explain_value(const Memset& memset, Scalar scalar) {
  const uint64_t bits = repeated(memset.value, memset.element_bytes);
  const Footprint footprint = memset.footprint();
  const int64_t run_bytes = footprint.size_bytes() == footprint.span().size()
                                ? footprint.size_bytes()
                                : footprint.width_bytes;
  // Strided memsets build a wide value a part at a time.
  const bool is_part = run_bytes > 0 && run_bytes < size_of(scalar);
  const int64_t shown =
      is_part ? run_bytes : std::max<int64_t>(size_of(scalar), memset.element_bytes);
  return fmt::format(
      "0x{:0{}X} → {} → {}", memset.value, 2 * memset.element_bytes,
      format_hex(std::as_bytes(std::span(&bits, 1)).first(shown), " "),
      is_part ? fmt::format("{} of the {}'s {} bytes", run_bytes, name_of(scalar), size_of(scalar))
              : fmt::format("{} as {}", filled_value(memset, scalar).text(), name_of(scalar)));
}

}  // namespace gridscope
