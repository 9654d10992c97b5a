// Reads the JSON in a capture, which may be damaged.
#pragma once

#include "app/capture/json.hpp"

namespace gridscope {

// Refuses text that nests deeper than anything gridscope writes.
Json parse_saved_json(std::string_view text);

}  // namespace gridscope
