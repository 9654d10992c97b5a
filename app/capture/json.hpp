// The JSON value of replies and saved state, and how the product's own types are written in it.
#pragma once

#include <nlohmann/json.hpp>

#include "gpu/core/number.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {

using Json = nlohmann::ordered_json;

// Integers stay exact, and floats are widened to double, which is exact too.
void to_json(Json& json, const Number& number);

// One line. Non-finite numbers become the strings "nan", "inf" and "-inf".
std::string json_text(Json json);

}  // namespace gridscope

// Enums with names_of are written by name.
template <gridscope::NamedEnum E>
struct nlohmann::adl_serializer<E> {
  static void to_json(gridscope::Json& json, E value) { json = gridscope::name_of(value); }
  static void from_json(const gridscope::Json& json, E& value) {
    value = gridscope::parse_enum<E>(json.get<std::string>(), "a saved setting");
  }
};
