// Radiance HDR: lines of text, and then pixels of three 8-bit mantissas and a shared exponent.
#include <cmath>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "app/files/plain_text.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using Rgbe = std::array<uint8_t, 4>;

class RadianceRows {
 public:
  RadianceRows(std::shared_ptr<InputFile> file, int64_t start_bytes, int64_t width)
      : file_(std::move(file)), row_(width) {
    std::fseek(file_->stream(), start_bytes, SEEK_SET);
  }

  void operator()(std::span<std::byte> into) {
    for (std::byte* to = into.data(); to < into.data() + into.size();) {
      read_row();
      for (const Rgbe& pixel : row_) {
        for (int channel = 0; channel < 3; ++channel, to += sizeof(float)) {
          const float value =
              pixel[3] == 0 ? 0 : std::ldexp(static_cast<float>(pixel[channel]), pixel[3] - 136);
          std::memcpy(to, &value, sizeof value);
        }
      }
    }
  }

 private:
  [[noreturn]] static void refuse_row() {
    refuse("a row has more or fewer pixels than its header says; write it again");
  }

  uint8_t next_byte() {
    const int letter = getc_unlocked(file_->stream());
    if (letter == EOF) refuse("it is truncated: some pixels are missing; write it again");
    return static_cast<uint8_t>(letter);
  }
  Rgbe next_pixel() { return {next_byte(), next_byte(), next_byte(), next_byte()}; }

  void read_row() {
    const Rgbe first = next_pixel();
    const bool may_have_runs = row_.size() >= 8 && row_.size() < 0x8000;
    if (!may_have_runs || first[0] != 2 || first[1] != 2 || first[2] >= 0x80)
      return read_flat_row(first);
    if (std::cmp_not_equal(first[2] << 8 | first[3], row_.size())) refuse_row();
    for (int channel = 0; channel < 4; ++channel) read_runs(channel);
  }

  // A count over 128 repeats the next byte, and any other is followed by that many bytes.
  void read_runs(int channel) {
    for (std::size_t x = 0; x < row_.size();) {
      const int code = next_byte();
      const std::size_t count = code > 128 ? code - 128 : code;
      if (count == 0 || count > row_.size() - x) refuse_row();
      const uint8_t repeated = code > 128 ? next_byte() : 0;
      for (std::size_t i = 0; i < count; ++i)
        row_[x++][channel] = code > 128 ? repeated : next_byte();
    }
  }

  // In the oldest files, a pixel of 1, 1, 1 repeats the one before, and each further such pixel is
  // a higher byte of that count.
  void read_flat_row(const Rgbe& first) {
    row_[0] = first;
    int shift = 0;
    for (std::size_t x = 1; x < row_.size();) {
      const Rgbe pixel = next_pixel();
      const bool repeats = pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
      const std::size_t count = repeats ? std::size_t{pixel[3]} << shift : 1;
      if (count > row_.size() - x || shift > 24) refuse_row();
      std::fill_n(&row_[x], count, repeats ? row_[x - 1] : pixel);
      x += count;
      shift = repeats ? shift + 8 : 0;
    }
  }

  std::shared_ptr<InputFile> file_;
  std::vector<Rgbe> row_;
};

int64_t side_in(std::string_view word) {
  const auto side = read_whole_number(word);
  if (!side || side->negative || side->magnitude == 0 || side->magnitude > INT32_MAX) {
    refuse("its size is {:?} pixels, and must be a whole number from 1 to {}", word, INT32_MAX);
  }
  return static_cast<int64_t>(side->magnitude);
}

// "-Y 480 +X 640" is the usual order: rows from the top, each from the left. The other seven become
// strides, so that index 0, 0 is always the top left pixel.
Layout upright(Layout layout, std::string_view slow, std::string_view fast) {
  const auto is_axis = [](std::string_view word, char axis) {
    return word.size() == 2 && (word[0] == '+' || word[0] == '-') && word[1] == axis;
  };
  if (!(is_axis(slow, 'Y') && is_axis(fast, 'X')) && !(is_axis(slow, 'X') && is_axis(fast, 'Y'))) {
    refuse("its header does not end in a size such as -Y 480 +X 640");
  }
  for (const auto& [axis, word] : {std::pair(0, slow), std::pair(1, fast)}) {
    if (word == "-Y" || word == "+X") continue;
    layout.offset_bytes += (layout.extents[axis] - 1) * layout.strides_bytes[axis];
    layout.strides_bytes[axis] *= -1;
  }
  if (slow[1] == 'X') {
    std::swap(layout.extents[0], layout.extents[1]);
    std::swap(layout.strides_bytes[0], layout.strides_bytes[1]);
  }
  return layout;
}

}  // namespace

ArrayFile describe_radiance(const std::filesystem::path& path) {
  constexpr int64_t max_header_bytes = 1 << 20;
  const auto file = std::make_shared<InputFile>(path);
  const std::string start = file->start(max_header_bytes);
  if (!start.starts_with("#?")) {
    refuse(
        "it does not start as Radiance HDR does; if it is the header of an Analyze or ENVI image, "
        "open the data file beside it with --type and --shape");
  }
  ArrayFile image;
  std::vector<std::string> channels = usual_channels(3);
  std::string_view rest = start;
  for (std::string_view line = take_line(rest); !line.empty(); line = take_line(rest)) {
    if (line.starts_with("FORMAT=32-bit_rle_xyze")) channels = {"X", "Y", "Z"};
    if (line.starts_with("EXPOSURE=") && read_real(trimmed(line.substr(9))) != 1.0) {
      image.notes.push_back(fmt::format("the header's {} is not applied", line));
    }
  }
  std::string_view size = take_line(rest);
  const std::array words{take_word(size), take_word(size), take_word(size), take_word(size)};
  const int64_t rows = side_in(words[1]);
  const int64_t width = side_in(words[3]);
  const auto start_bytes = static_cast<int64_t>(start.size() - rest.size());
  // A run of 127 pixels takes 8 bytes. The old kind could be denser, but no writer made it so.
  if (rows * width / 64 > file->size_bytes() - start_bytes) {
    refuse("it is truncated, or its header lies: {} × {} pixels cannot come from {} bytes", width,
           rows, format_count(file->size_bytes()));
  }
  StoredArray& array = image.arrays.emplace_back(stored_image(
      Scalar::f32, rows, width, channels, [=] { return RadianceRows(file, start_bytes, width); }));
  array.layout = upright(array.layout, words[0], words[2]);
  return image;
}

}  // namespace gridscope
