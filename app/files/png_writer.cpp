#include "app/files/png_writer.hpp"

#include <png.h>

#include "app/files/atomic_file.hpp"
#include "gpu/core/error.hpp"

namespace gridscope {

std::vector<std::byte> encode_png(int width, int height, std::span<const uint32_t> rgba) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGBA,
                  .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size_bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  const auto room = std::make_unique_for_overwrite<std::byte[]>(size_bytes);
  if (png_image_write_to_memory(&image, room.get(), &size_bytes, 0, rgba.data(), 0, nullptr) == 0) {
    refuse("cannot encode a PNG of {}x{}: {}", width, height, image.message);
  }
  return {room.get(), room.get() + size_bytes};
}

void write_png(const std::filesystem::path& path, int width, int height,
               std::span<const uint32_t> rgba) {
  const std::vector<std::byte> png = encode_png(width, height, rgba);
  write_text_file(path, {reinterpret_cast<const char*>(png.data()), png.size()});
}

}  // namespace gridscope
