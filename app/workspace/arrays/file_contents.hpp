// The bytes of a data file as the chunks of an allocation, read only when they are looked at.
#pragma once

#include <filesystem>

#include "app/trace/history.hpp"

namespace gridscope {

// The file stays open, so it may be renamed or replaced. Its chunks refuse once it is written to.
std::shared_ptr<Contents> contents_in_file(const std::filesystem::path& path, ByteRange range);

}  // namespace gridscope
