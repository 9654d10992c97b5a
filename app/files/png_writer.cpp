#include "app/files/png_writer.hpp"

#include <png.h>

#include "app/files/atomic_file.hpp"
#include "gpu/core/error.hpp"

namespace gridscope {

void write_png(const std::filesystem::path& path, int width, int height,
               std::span<const uint32_t> rgba) {
  write_atomically(path, [&](const std::filesystem::path& temporary) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(width),
                    .height = static_cast<png_uint_32>(height),
                    .format = PNG_FORMAT_RGBA,
                    .flags = PNG_IMAGE_FLAG_FAST};
    if (png_image_write_to_file(&image, temporary.c_str(), 0, rgba.data(), 0, nullptr) == 0) {
      refuse("cannot write '{}': {}", path.string(), image.message);
    }
  });
}

}  // namespace gridscope
