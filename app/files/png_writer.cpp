#include "app/files/png_writer.hpp"

#include <png.h>
#include <zlib.h>

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

void on_encoding_error(png_structp, const char* message) {
  refuse("cannot encode a PNG: {}", message);
}

void append(png_structp png, png_bytep data, std::size_t count) {
  const auto bytes = std::as_bytes(std::span(data, count));
  auto& all = *static_cast<std::vector<std::byte>*>(png_get_io_ptr(png));
  all.insert(all.end(), bytes.begin(), bytes.end());
}

struct Handles {
  png_structp png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, on_encoding_error, nullptr);
  png_infop info = png_create_info_struct(png);
  ~Handles() { png_destroy_write_struct(&png, &info); }
};

}  // namespace

std::vector<std::byte> encode_png(int width, int height, std::span<const uint32_t> rgba,
                                  std::string software) {
  std::vector<std::byte> bytes;
  const Handles handles;
  const auto [png, info] = std::pair(handles.png, handles.info);
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // On the window's pictures this takes half the time of libpng's fast setting, at the same size.
  png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_SUB);
  png_set_compression_strategy(png, Z_RLE);
  std::string key = "Software";
  const png_text mark{
      .compression = PNG_TEXT_COMPRESSION_NONE, .key = key.data(), .text = software.data()};
  if (!software.empty()) png_set_text(png, info, &mark, 1);
  png_write_info(png, info);
  png_set_filler(png, 0, PNG_FILLER_AFTER);
  for (int64_t y = 0; y < height; ++y) {
    png_write_row(png, reinterpret_cast<png_const_bytep>(&rgba[y * width]));
  }
  png_write_end(png, nullptr);
  return bytes;
}

FileKind png_kind(const std::string& software) {
  if (software.empty()) return FileKind::starting_with("a PNG", "\x89PNG");
  constexpr std::size_t second_chunk_type = 37;  // after the signature, IHDR and a length
  return FileKind::starting_with("a " + software, std::string("tEXtSoftware") + '\0' + software,
                                 second_chunk_type);
}

void write_png(const std::filesystem::path& path, int width, int height,
               std::span<const uint32_t> rgba, const std::string& software) {
  const std::vector<std::byte> png = encode_png(width, height, rgba, software);
  write_text_file(path, png_kind(software),
                  {reinterpret_cast<const char*>(png.data()), png.size()});
}

}  // namespace gridscope
