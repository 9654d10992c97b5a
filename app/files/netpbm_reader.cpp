// PGM and PPM, binary or plain text, at 8 or 16 bits, and PFM, their form for floats. Samples are
// not rescaled.
#include <cctype>
#include <cmath>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "app/files/plain_text.hpp"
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
  ByteReader read = file_reader(path, offset_bytes);
  return scalar == Scalar::u16 ? swapping_byte_order(read, 2) : read;
}

// Where the samples start, given that the header has been read. Refuses a file too short for them.
int64_t start_of_samples(const InputFile& file, int64_t width, int64_t height, int64_t pixel_bytes,
                         bool is_text) {
  const int64_t start = std::ftell(file.stream());
  const int64_t least_bytes = checked_multiply(width * height, pixel_bytes, "the image");
  if (least_bytes > file.size_bytes() - start) {
    refuse("it is truncated, or its header lies: {} × {} pixels need {} bytes and it has {}", width,
           height, format_count(least_bytes), format_count(file.size_bytes() - start));
  }
  if (is_text || file.size_bytes() - start == least_bytes) return start;
  // A header written in text mode on Windows ends in CR LF, one byte more than the format allows.
  std::array<char, 2> ending{};
  file.read(start - 1, std::as_writable_bytes(std::span(ending)));
  return ending == std::array{'\r', '\n'} ? start + 1 : start;
}

// Its sign gives the byte order. Also takes the one space that ends it.
double read_scale(std::FILE* stream) {
  constexpr std::size_t longest = 64;
  std::string word;
  int letter = next_character(stream);
  while (std::isspace(letter) != 0) letter = next_character(stream);
  for (; letter != EOF && std::isspace(letter) == 0 && word.size() < longest;
       letter = next_character(stream)) {
    word += static_cast<char>(letter);
  }
  const double scale = read_real(word).value_or(0);
  if (!std::isfinite(scale) || scale == 0)
    refuse("its scale is {:?}, and must be a number other than 0", word);
  return scale;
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

  const int64_t start =
      start_of_samples(*file, width, height, channels * (is_text ? 1 : size_of(scalar)), is_text);
  return {.arrays = {stored_image(scalar, height, width, usual_channels(channels), [=] {
            return is_text ? text_reader(file, scalar, highest)
                           : binary_reader(path, start, scalar);
          })}};
}

ArrayFile describe_pfm(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  const std::string magic = file->start(2);
  if (magic != "Pf" && magic != "PF") {
    refuse("it does not start with Pf or PF; if it is a raw dump, give --type and --shape");
  }
  std::fseek(file->stream(), 2, SEEK_SET);
  const int channels = file->start(3) == "PF4" ? 4 : magic == "PF" ? 3 : 1;
  if (channels == 4) std::fseek(file->stream(), 3, SEEK_SET);
  const int64_t width = read_number(file->stream(), "the width", 1, INT32_MAX);
  const int64_t height = read_number(file->stream(), "the height", 1, INT32_MAX);
  const double scale = read_scale(file->stream());
  const int64_t row_bytes = width * channels * 4;
  const int64_t start = start_of_samples(*file, width, height, channels * 4, false);
  // The file's rows run from the bottom up.
  ByteReader read = [=, row = height](std::span<std::byte> into) mutable {
    for (int64_t at = 0; at < std::ssize(into); at += row_bytes) {
      file->read(start + --row * row_bytes, into.subspan(at, row_bytes));
    }
    if (scale > 0) swap_byte_order(into, 4);
  };
  ArrayFile image{.arrays = {stored_image(Scalar::f32, height, width, usual_channels(channels),
                                          [read] { return read; })}};
  if (std::abs(scale) != 1)
    image.notes.push_back(fmt::format("the header's scale of {} is not applied", std::abs(scale)));
  return image;
}

}  // namespace gridscope
