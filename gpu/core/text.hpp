// Numbers, sizes and names as people read and type them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gridscope {

std::string format_count(int64_t count);  // 1,048,576
std::string format_bytes(int64_t bytes);  // 1.00 MiB
std::string format_hex(std::span<const std::byte> bytes, std::string_view separator = "");
std::string lower_case(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);  // "" has no parts

struct WholeNumber {
  bool negative = false;
  uint64_t magnitude = 0;
  uint64_t bits() const { return negative ? 0 - magnitude : magnitude; }
};
std::optional<WholeNumber> read_whole_number(std::string_view text);

// Each refuses anything but a whole token, naming `what`. Integers may be hex.
int64_t parse_integer(std::string_view text, std::string_view what);
double parse_real(std::string_view text, std::string_view what);

// "; did you mean 'x'?" for the closest candidate, or nothing if none is close.
std::string suggest(std::string_view given, std::span<const std::string> candidates);

// The position of `text` in `names`, in any letter case; refuses with the list otherwise.
std::size_t parse_choice(std::string_view text, std::span<const char* const> names,
                         std::string_view what);

// An enum is spelled by a neighbouring `constexpr auto names_of(E)` that lists its names in order.
template <class E>
concept NamedEnum = requires(E value) { names_of(value); };

template <NamedEnum E>
const char* name_of(E value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum E>
E parse_enum(std::string_view text, std::string_view what) {
  return static_cast<E>(parse_choice(text, names_of(E{}), what));
}

}  // namespace gridscope
