#include "app/commands/core/expect.hpp"

#include <cmath>
#include <compare>

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

enum class Comparison { equal, unequal, less, less_equal, greater, greater_equal };
constexpr auto names_of(Comparison) { return std::array{"==", "!=", "<", "<=", ">", ">="}; }

using Order = std::partial_ordering;

[[noreturn]] void fail(const std::string& message) { throw Error(ErrorKind::expectation, message); }

// A long double holds every 64-bit integer and every double exactly.
Order compare_number(const Json& found, const std::string& text, double within) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  const auto whole = read_whole_number(text);
  long double wanted =
      whole ? whole->magnitude : static_cast<long double>(parse_real(text, "VALUE"));
  if (whole && whole->negative) wanted = -wanted;
  const auto actual = found.get<long double>();
  if (std::isnan(actual) && std::isnan(wanted)) return Order::equivalent;
  if (std::abs(actual - wanted) <= within) return Order::equivalent;
  // A float equals the shortest decimal that names it, as 0.1f does 0.1.
  if (const auto single = static_cast<float>(actual);
      found.is_number_float() && single == actual &&
      parse_real(fmt::format("{}", single), "VALUE") == wanted) {
    return Order::equivalent;
  }
  return actual <=> wanted;
}

bool is_number(const std::string& text) {
  char* end = nullptr;
  std::strtod(text.c_str(), &end);
  return !text.empty() && *end == '\0';
}

Order compare(const Json& found, const std::string& text, double within) {
  // Replies spell these numbers as strings.
  if ((found == "nan" || found == "inf" || found == "-inf") && is_number(text)) {
    return compare_number(parse_real(found.get<std::string>(), "the reply"), text, within);
  }
  if (found.is_number() && text != "null") return compare_number(found, text, within);
  if (!found.is_array()) {
    const std::string actual = found.is_string() ? found.get<std::string>() : json_text(found);
    return actual == text ? Order::equivalent : Order::unordered;
  }
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  const auto parts = split(bracketed ? text.substr(1, text.size() - 2) : text, ',');
  if (parts.size() != found.size()) return Order::unordered;
  Order common = Order::equivalent;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Order order = compare(found[i], parts[i], within);
    if (i > 0 && order != common) return Order::unordered;
    common = order;
  }
  return common;
}

}  // namespace

Json look_up(const Json& reply, const std::string& key) {
  const Json* part = &reply;
  for (const std::string& step : split(key, '.')) {
    if (part->is_object() && part->contains(step)) {
      part = &part->at(step);
    } else if (part->is_object()) {
      std::vector<std::string> keys;
      for (const auto& item : part->items()) keys.push_back(item.key());
      fail(fmt::format("the last reply has no '{}'; its keys there are: {}", key,
                       fmt::join(keys, ", ")));
    } else if (part->is_array() && step == "length") {
      return part->size();
    } else if (const auto index = read_whole_number(step);
               part->is_array() && index && index->bits() < part->size()) {
      part = &part->at(index->bits());
    } else {
      fail(fmt::format("the last reply has no '{}': there is no '{}' in {:.200}", key, step,
                       json_text(*part)));
    }
  }
  return *part;
}

Json check_expectation(const Json& reply, const Expectation& expectation) {
  const auto comparison = parse_enum<Comparison>(expectation.comparison, "OP");
  if (expectation.within < 0)
    refuse("--within is {}, and must not be negative", expectation.within);
  if (reply.is_null()) refuse("`expect` checks the last reply, and no command has run yet");
  Json found = look_up(reply, expectation.key);
  const Order order = compare(found, expectation.value, expectation.within);
  // A tolerance lets `<` and `>` pass more, never less.
  const bool is_near = expectation.within > 0 && std::is_eq(order);
  const std::array holds{
      std::is_eq(order),   std::is_neq(order),           std::is_lt(order) || is_near,
      std::is_lteq(order), std::is_gt(order) || is_near, std::is_gteq(order)};
  if (!holds.at(static_cast<std::size_t>(comparison))) {
    fail(fmt::format("expected {} {} {}{}, but it is {:.200}", expectation.key,
                     expectation.comparison, expectation.value,
                     expectation.within > 0 ? fmt::format(" within {}", expectation.within) : "",
                     json_text(found)));
  }
  return found;
}

}  // namespace gridscope
