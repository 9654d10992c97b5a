// Finds NVIDIA's Sanitizer library, which gridscope may not ship. Newer ones report more.
#pragma once

#include <filesystem>
#include <vector>

namespace gridscope::record {

struct SanitizerLibrary {
  int64_t level = 0;  // see gpu/record/library_level.hpp; 0 where it has no headers beside it
  std::filesystem::path path;
};

// Newest first. `program` is the one to record, which may be the Python of a virtual environment.
// Refuses if there is none.
std::vector<SanitizerLibrary> find_sanitizer_libraries(const std::filesystem::path& program);

}  // namespace gridscope::record
