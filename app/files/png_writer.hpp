// Saves a picture as an 8-bit RGBA PNG.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace gridscope {

// Rows run from the top, and red is a pixel's lowest byte. The file is replaced atomically.
void write_png(const std::filesystem::path& path, int width, int height,
               std::span<const uint32_t> rgba);

}  // namespace gridscope
