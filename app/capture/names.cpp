#include "app/capture/names.hpp"

#include "app/capture/json.hpp"
#include "gpu/core/error.hpp"

namespace gridscope {

std::string as_utf8(const std::string& text) { return Json::parse(json_text(text)); }

void check_spelling(const std::string& name) {
  constexpr std::size_t max_name_bytes = 1024;
  if (name.empty() || name.size() > max_name_bytes) {
    refuse("a name has 1 to {} bytes, and this one has {}", max_name_bytes, name.size());
  }
  const auto is_reserved = [](unsigned char letter) { return letter == ',' || letter < ' '; };
  if (name.starts_with("--") || std::ranges::any_of(name, is_reserved)) {
    refuse("the name {:?} has a comma or control character, or starts with --; choose another",
           name);
  }
  if (as_utf8(name) != name) {
    refuse("the name {:?} is not UTF-8; save the script as UTF-8, or choose another", name);
  }
  if (name == "grid") refuse("'grid' is the simulation's name; choose another");
}

}  // namespace gridscope
