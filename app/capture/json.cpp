#include "app/capture/json.hpp"

#include <cmath>

namespace gridscope {
namespace {

void spell_non_finite(Json& json) {
  if (json.is_structured()) {
    for (Json& part : json) spell_non_finite(part);
  } else if (json.is_number_float() && !std::isfinite(json.get<double>())) {
    const double value = json;
    json = std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
  }
}

}  // namespace

void to_json(Json& json, const Number& number) {
  if (is_float(number.scalar)) {
    json = number.to_double();
  } else if (is_signed_integer(number.scalar)) {
    json = sign_extend(number.bits, size_of(number.scalar));
  } else {
    json = number.bits;
  }
}

std::string json_text(Json json) {
  spell_non_finite(json);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gridscope
