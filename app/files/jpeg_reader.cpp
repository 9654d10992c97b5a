// JPEG through libjpeg-turbo, as grey, RGB or CMYK bytes.
#include <cstdio>
// clang-format off: each header needs the one before it.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

[[noreturn]] void on_error(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  refuse("it is truncated or is not a valid JPEG ({}); write it again", message.data());
}

// The library only warns where data is missing, and makes up grey pixels.
void on_message(j_common_ptr codec, int) {
  const int code = codec->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE)
    on_error(codec);
}

struct JpegDecoder {
  explicit JpegDecoder(const std::filesystem::path& path) : file(path) {
    codec.err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    errors.emit_message = on_message;
    jpeg_create_decompress(&codec);
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&codec); }

  void read(std::span<std::byte> into) {
    if (codec.output_scanline == 0) jpeg_start_decompress(&codec);
    const std::size_t row_bytes = std::size_t{codec.output_width} * codec.output_components;
    for (std::size_t at = 0; at < into.size(); at += row_bytes) {
      auto* row = reinterpret_cast<JSAMPROW>(&into[at]);
      jpeg_read_scanlines(&codec, &row, 1);
    }
    // Under Adobe's marker, which nearly every CMYK file has, 0 stands for full ink.
    if (codec.out_color_space == JCS_CMYK && codec.saw_Adobe_marker != FALSE) {
      for (std::byte& ink : into) ink = ~ink;
    }
  }

  InputFile file;
  jpeg_error_mgr errors{};
  jpeg_decompress_struct codec{};
};

}  // namespace

ArrayFile describe_jpeg(const std::filesystem::path& path) {
  const auto decoder = std::make_shared<JpegDecoder>(path);
  jpeg_decompress_struct& codec = decoder->codec;
  jpeg_stdio_src(&codec, decoder->file.stream());
  jpeg_read_header(&codec, TRUE);
  jpeg_calc_output_dimensions(&codec);
  const int64_t width = codec.output_width;
  const int64_t height = codec.output_height;
  // Huffman coding spends at least a bit on each block of 8 × 8.
  if (codec.arith_code == FALSE && width * height / 64 > 8 * decoder->file.size_bytes()) {
    refuse("it is truncated, or its header lies: {} × {} pixels cannot come from {} bytes", width,
           height, format_count(decoder->file.size_bytes()));
  }
  if (codec.output_components > 4) refuse("it has {} channels, over 4", codec.output_components);
  std::vector<std::string> channels = usual_channels(codec.output_components);
  if (codec.out_color_space == JCS_CMYK) channels = {"C", "M", "Y", "K"};
  return {.arrays = {stored_image(Scalar::u8, height, width, channels, [decoder] {
            return std::bind_front(&JpegDecoder::read, decoder);
          })}};
}

}  // namespace gridscope
