// Saves `open` from trying every number for each of thousands of files of one name.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace gridscope {

// By name, the highest number that is taken with all below it. Freeing anything clears it.
struct NumberedNames {
  std::map<std::string, int64_t> taken;
};

}  // namespace gridscope
