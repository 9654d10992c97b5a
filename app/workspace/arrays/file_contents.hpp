// The bytes of a data file as the chunks of an allocation, read only when they are looked at.
#pragma once

#include <filesystem>

#include "app/trace/history.hpp"

namespace gridscope {

using ReadAt = std::function<void(int64_t offset_bytes, std::span<std::byte> to)>;
// The chunks that hold an allocation's first `size_bytes`. `read` is asked for each of them whole.
std::shared_ptr<Contents> contents_on_demand(ReadAt read, int64_t size_bytes,
                                             int64_t allocation_bytes);

// The file stays open, so it may be renamed or replaced. Its chunks refuse once it is written to.
std::shared_ptr<Contents> contents_in_file(const std::filesystem::path& path, ByteRange range);

}  // namespace gridscope
