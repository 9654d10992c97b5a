// Pictures as opaque 8-bit PNGs. Rows run from the top, and red is a pixel's lowest byte.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace gridscope {

std::vector<std::byte> encode_png(int width, int height, std::span<const uint32_t> rgba);
// The file is replaced atomically.
void write_png(const std::filesystem::path& path, int width, int height,
               std::span<const uint32_t> rgba);

}  // namespace gridscope
