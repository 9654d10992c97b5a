// PGM and PPM, binary or plain text, at 8 or 16 bits. Samples are not rescaled.
#include <cctype>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// The next character, with a comment read as the line end that closes it.
int next_character(std::FILE* stream) {
  int letter = getc_unlocked(stream);
  if (letter != '#') return letter;
  while (letter != '\n' && letter != '\r' && letter != EOF) letter = getc_unlocked(stream);
  return letter;
}

// Also takes the one space that ends the number.
int64_t read_number(std::FILE* stream, std::string_view what, int64_t lowest, int64_t highest) {
  int letter = next_character(stream);
  while (std::isspace(letter) != 0) letter = next_character(stream);
  if (letter == EOF) refuse("it is truncated: it ends where {} must follow; write it again", what);
  int64_t number = 0;
  for (; std::isdigit(letter) != 0 && number <= highest; letter = next_character(stream)) {
    number = 10 * number + (letter - '0');
  }
  if (number < lowest || number > highest || (letter != EOF && std::isspace(letter) == 0)) {
    refuse("{} near byte {} is not a whole number from {} to {}", what, std::ftell(stream), lowest,
           format_count(highest));
  }
  return number;
}

ByteReader text_reader(const std::shared_ptr<InputFile>& file, Scalar scalar, int64_t highest) {
  return [=](std::span<std::byte> into) {
    for (std::size_t at = 0; at < into.size(); at += size_of(scalar)) {
      const int64_t sample = read_number(file->stream(), "a sample", 0, highest);
      Number{scalar, static_cast<uint64_t>(sample)}.store(&into[at]);
    }
  };
}

ByteReader binary_reader(const std::filesystem::path& path, int64_t offset_bytes, Scalar scalar) {
  return [read = file_reader(path, offset_bytes), scalar](std::span<std::byte> into) {
    read(into);
    if (scalar == Scalar::u16) swap_byte_order(into, 2);
  };
}

}  // namespace

ArrayFile describe_netpbm(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  const std::string magic = file->start(2);
  const bool is_text = magic == "P2" || magic == "P3";
  if (!is_text && magic != "P5" && magic != "P6") {
    refuse("it does not start with P2, P3, P5 or P6; if it is a raw dump, give --type and --shape");
  }
  std::fseek(file->stream(), 2, SEEK_SET);
  const int64_t width = read_number(file->stream(), "the width", 1, INT32_MAX);
  const int64_t height = read_number(file->stream(), "the height", 1, INT32_MAX);
  const int64_t highest = read_number(file->stream(), "the highest value", 1, UINT16_MAX);
  const Scalar scalar = highest > UINT8_MAX ? Scalar::u16 : Scalar::u8;
  const int channels = magic == "P3" || magic == "P6" ? 3 : 1;

  int64_t start = std::ftell(file->stream());
  const int64_t least_bytes =
      checked_multiply(width * height, channels * (is_text ? 1 : size_of(scalar)), "the image");
  if (least_bytes > file->size_bytes() - start) {
    refuse("it is truncated, or its header lies: {} × {} pixels need {} bytes and it has {}", width,
           height, format_count(least_bytes), format_count(file->size_bytes() - start));
  }
  // A header written in text mode on Windows ends in CR LF, one byte more than the format allows.
  if (!is_text && file->size_bytes() - start > least_bytes) {
    std::array<char, 2> ending{};
    file->read(start - 1, std::as_writable_bytes(std::span(ending)));
    if (ending == std::array{'\r', '\n'}) ++start;
  }
  return {.arrays = {stored_image(scalar, height, width, usual_channels(channels), [=] {
            return is_text ? text_reader(file, scalar, highest)
                           : binary_reader(path, start, scalar);
          })}};
}

}  // namespace gridscope
