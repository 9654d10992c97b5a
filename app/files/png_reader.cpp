// PNG through libpng: the stored samples, with palettes expanded and no gamma.
#include <png.h>

#include <algorithm>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

[[noreturn]] void on_error(png_structp, png_const_charp message) {
  refuse("it is truncated or is not a valid PNG ({}); write it again", message);
}

void on_warning(png_structp, png_const_charp) {}

class PngDecoder {
 public:
  explicit PngDecoder(const std::filesystem::path& path) : file_(path) {
    png_init_io(png(), file_.stream());
    // The default is a million a side. The size is checked against the file's below.
    png_set_user_limits(png(), PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png(), info());
    const int64_t stored_bytes = height() * row_bytes();
    if (stored_bytes / most_deflate_ratio > file_.size_bytes()) {
      refuse("it is truncated, or its header lies: {} × {} pixels cannot come from {} bytes",
             width(), height(), format_count(file_.size_bytes()));
    }
    if (png_get_color_type(png(), info()) == PNG_COLOR_TYPE_PALETTE) png_set_palette_to_rgb(png());
    png_set_packing(png());
    png_set_swap(png());
    interlaced_ = png_set_interlace_handling(png()) > 1;
    png_read_update_info(png(), info());
  }

  int64_t width() const { return png_get_image_width(png(), info()); }
  int64_t height() const { return png_get_image_height(png(), info()); }
  int channels() const { return png_get_channels(png(), info()); }
  Scalar scalar() const {
    return png_get_bit_depth(png(), info()) == 16 ? Scalar::u16 : Scalar::u8;
  }
  bool interlaced() const { return interlaced_; }

  void read(std::span<std::byte> into) {
    std::vector<png_bytep> rows;
    for (int64_t at = 0; at < std::ssize(into); at += row_bytes()) {
      rows.push_back(reinterpret_cast<png_bytep>(&into[at]));
    }
    if (interlaced_) return png_read_image(png(), rows.data());
    png_read_rows(png(), rows.data(), nullptr, rows.size());
  }

 private:
  // A member, so that it is destroyed when the constructor throws too.
  struct Handles {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    ~Handles() { png_destroy_read_struct(&png, &info, nullptr); }
  };

  png_structp png() const { return handles_.png; }
  png_infop info() const { return handles_.info; }
  int64_t row_bytes() const { return static_cast<int64_t>(png_get_rowbytes(png(), info())); }

  InputFile file_;
  Handles handles_;
  bool interlaced_ = false;
};

}  // namespace

ArrayFile describe_png(const std::filesystem::path& path) {
  // The decoder that read the header also reads the rows, so both are of one version of the file.
  const auto decoder = std::make_shared<PngDecoder>(path);
  StoredArray image = stored_image(
      decoder->scalar(), decoder->height(), decoder->width(), usual_channels(decoder->channels()),
      [decoder] { return std::bind_front(&PngDecoder::read, decoder); });
  if (decoder->interlaced()) {
    // Every pass adds to every part of the image, so it is read in one piece.
    const ByteSource& rows = *image.source;
    image.source = std::make_shared<ByteSource>(rows.size_bytes, rows.size_bytes, rows.open);
  }
  return {.arrays = {image}};
}

}  // namespace gridscope
