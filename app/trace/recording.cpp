#include "app/trace/recording.hpp"

namespace gridscope {
namespace {

// Empty unless the name ends in a number.
std::string_view stem_of(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem == name ? "" : stem;
}

}  // namespace

bool Recording::is_unnamed(std::string_view array) const {
  const std::string_view stem = stem_of(array);
  return !program.empty() && (stem == device_stem || stem == host_stem || stem == symbol_stem);
}

bool Recording::has_made_texture(std::string_view name) const {
  return !program.empty() && stem_of(name) == texture_stem;
}

const Naming* Recording::naming_near(const std::string& array, EventId event) const {
  const int64_t later =
      count_while(namings.size(), [&](int64_t i) { return namings[i].after <= event; });
  for (int64_t i = later - 1; i >= 0; --i) {
    if (namings[i].array == array) return &namings[i];
  }
  for (int64_t i = later; i < namings.size(); ++i) {
    if (namings[i].array == array) return &namings[i];
  }
  return nullptr;
}

}  // namespace gridscope
