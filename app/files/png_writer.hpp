// Pictures as opaque 8-bit PNGs. Rows run from the top, and red is a pixel's lowest byte.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "app/files/atomic_file.hpp"

namespace gridscope {

// `software`, unless it is empty, marks the file with who made it, and png_kind then knows it by
// that.
std::vector<std::byte> encode_png(int width, int height, std::span<const uint32_t> rgba,
                                  std::string software = "");
FileKind png_kind(const std::string& software = "");
// The file is replaced atomically.
void write_png(const std::filesystem::path& path, int width, int height,
               std::span<const uint32_t> rgba, const std::string& software = "");

}  // namespace gridscope
