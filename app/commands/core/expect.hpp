// Checks one value of a reply against what a script expects.
#pragma once

#include "app/capture/json.hpp"

namespace gridscope {

struct Expectation {
  std::string key;  // "value.0"; "findings.length" counts a list
  std::string comparison;
  std::string value;  // a list has commas
  double within = 0;
};

// Throws an Error of kind `expectation` if the reply has no such key.
Json look_up(const Json& reply, const std::string& key);

// Returns the value that was found. Throws an Error of kind `expectation` if the check fails.
Json check_expectation(const Json& reply, const Expectation& expectation);

}  // namespace gridscope
