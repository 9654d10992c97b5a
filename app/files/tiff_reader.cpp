// TIFF through libtiff: the stored samples of each page, with palettes and YCbCr turned into RGB.
#include <tiffio.h>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& path) : size_bytes_(InputFile(path).size_bytes()) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_error, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(),
                                        std::max<int64_t>(64 * size_bytes_, 256 << 20));
    // Not mapped: a file that shrinks while it is read would end the process.
    tiff_ = {TIFFOpenExt(path.c_str(), "rm", options.get()), TIFFClose};
    check(tiff_ != nullptr);
  }

  TIFF* get() const { return tiff_.get(); }
  int64_t size_bytes() const { return size_bytes_; }

  void check(bool succeeded) const {
    if (!succeeded)
      refuse("it is truncated or is not a TIFF that libtiff reads ({}); write it again", error_);
  }

  template <class T>
  T field(uint32_t tag, T fallback = 0) const {
    T value{};
    return TIFFGetField(get(), tag, &value) == 1 ? value : fallback;
  }

 private:
  static int note_error(TIFF*, void* error, const char*, const char* format, va_list values) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, values);
    *static_cast<std::string*>(error) = text.data();
    return 1;
  }

  int64_t size_bytes_;
  std::string error_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, nullptr};
};

// What pages must share to be the slices of one array.
struct TiffFormat {
  int64_t width = 0;
  int64_t height = 0;
  int samples = 1;
  int bits = 1;
  int sample_format = SAMPLEFORMAT_UINT;
  int photometric = PHOTOMETRIC_MINISBLACK;

  bool operator==(const TiffFormat&) const = default;
  bool has_palette() const { return photometric == PHOTOMETRIC_PALETTE; }
  int channels() const { return has_palette() ? 3 : samples; }

  Type type() const {
    using enum Scalar;
    if (has_palette() && samples == 1 && bits <= 16) return Type::vector(u16);
    const bool is_whole =
        bits >= 8 && bits <= 64 && std::has_single_bit(static_cast<unsigned>(bits));
    const int size = std::bit_width(static_cast<unsigned>(bits - 1) / 8);  // as a power of two
    if (has_palette())
      refuse("its palette has {} samples of {} bits, and one of up to 16 is read", samples, bits);
    if (sample_format == SAMPLEFORMAT_COMPLEXIEEEFP && (bits == 64 || bits == 128))
      return Type::complex(bits == 64 ? f32 : f64);
    if (sample_format == SAMPLEFORMAT_IEEEFP && is_whole && bits > 8)
      return Type::vector(std::array{f16, f32, f64}.at(size - 1));
    if (sample_format == SAMPLEFORMAT_INT && is_whole)
      return Type::vector(std::array{i8, i16, i32, i64}.at(size));
    if (sample_format == SAMPLEFORMAT_UINT && (is_whole || (bits > 0 && bits < 16)))
      return Type::vector(std::array{u8, u16, u32, u64}.at(size));
    refuse(
        "its samples have {} bits in format {}, which no type here holds; convert it with tifffile",
        bits, sample_format);
  }
};

// Of the current page. It also sets that page up for reading.
TiffFormat format_of_page(const TiffFile& file) {
  TiffFormat format{file.field<uint32_t>(TIFFTAG_IMAGEWIDTH),
                    file.field<uint32_t>(TIFFTAG_IMAGELENGTH),
                    file.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1),
                    file.field<uint16_t>(TIFFTAG_BITSPERSAMPLE, 1),
                    file.field<uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
                    file.field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)};
  const auto compression = file.field<uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0)
    refuse("libtiff lacks its compression, number {}; convert it with tifffile", compression);
  if (format.photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG) {
    TIFFSetField(file.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    format.photometric = PHOTOMETRIC_RGB;
  }
  std::array<uint16_t, 2> subsampling{1, 1};
  if (format.photometric == PHOTOMETRIC_YCBCR)
    TIFFGetFieldDefaulted(file.get(), TIFFTAG_YCBCRSUBSAMPLING, subsampling.data(),
                          &subsampling[1]);
  if (subsampling[0] * subsampling[1] != 1 || format.photometric == PHOTOMETRIC_LOGL ||
      format.photometric == PHOTOMETRIC_LOGLUV ||
      file.field<uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1) {
    refuse(
        "it is subsampled YCbCr, LogLuv or tiled in depth; convert it with tifffile or tiff2rgba");
  }
  // Zstandard packs a flat picture further than deflate does, and the fax codes further still.
  const double ratio = compression == COMPRESSION_NONE ? 1 : 1 << 16;
  if (1.0 * format.width * format.height * format.samples * format.bits / 8 >
      ratio * file.size_bytes()) {
    refuse("it is truncated, or its header lies: {} × {} pixels cannot come from {} bytes",
           format.width, format.height, format_count(file.size_bytes()));
  }
  return format;
}

// Decodes the current page a band of rows at a time. A strip is a tile as wide as the page.
class TiffPage {
 public:
  TiffPage(const TiffFile& file, const TiffFormat& format)
      : file_(file),
        format_(format),
        sample_bytes_(format.type().size_bytes()),
        is_tiled_(TIFFIsTiled(file.get()) != 0),
        planes_(file.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? format.samples
                                                                                    : 1),
        tile_width_(is_tiled_ ? file.field<uint32_t>(TIFFTAG_TILEWIDTH) : format.width),
        tile_height_(file.field<uint32_t>(is_tiled_ ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                                          UINT32_MAX)) {
    if (!is_tiled_) tile_height_ = std::min(tile_height_, format.height);
    const double tile_bytes = 1.0 * tile_width_ * tile_height_ * format.samples * sample_bytes_;
    file.check(tile_bytes > 0 &&
               tile_bytes <= std::max<double>(4.0 * row_bytes() * format.height, 64 << 20));
    if (format.has_palette())
      file.check(TIFFGetField(file.get(), TIFFTAG_COLORMAP, palette_.data(), &palette_[1],
                              &palette_[2]) == 1);
  }

  int64_t row_bytes() const { return format_.width * format_.channels() * sample_bytes_; }

  // Rows are asked for in order.
  void read_row(int64_t y, std::byte* to) {
    if (y % tile_height_ == 0) read_band(y);
    std::memcpy(to, &band_[y % tile_height_ * row_bytes()], row_bytes());
  }

 private:
  void read_band(int64_t top) {
    const int64_t rows = std::min(tile_height_, format_.height - top);
    const int64_t tile_row_bytes =
        divide_up(tile_width_ * (format_.samples / planes_) * format_.bits, 8);
    band_.resize(rows * row_bytes());
    tile_.resize(tile_row_bytes * (is_tiled_ ? tile_height_ : rows));
    TIFF* tiff = file_.get();
    for (int plane = 0; plane < planes_; ++plane) {
      for (int64_t left = 0; left < format_.width; left += tile_width_) {
        const tmsize_t got =
            is_tiled_ ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane),
                                            tile_.data(), std::ssize(tile_))
                      : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), tile_.data(),
                                             std::ssize(tile_));
        file_.check(got == std::ssize(tile_));
        for (int64_t y = 0; y < rows; ++y) {
          place(&tile_[y * tile_row_bytes], std::min(tile_width_, format_.width - left),
                &band_[y * row_bytes() + (left * format_.channels() + plane) * sample_bytes_]);
        }
      }
    }
  }

  // Samples that are not whole bytes are packed from the highest bit down.
  uint64_t small_sample(const std::byte* row, int64_t number) const {
    if (format_.bits == 16) return load_bits(Scalar::u16, row + 2 * number);
    uint64_t value = 0;
    for (int64_t bit = number * format_.bits; bit < (number + 1) * format_.bits; ++bit) {
      value = value << 1 | (std::to_integer<uint64_t>(row[bit / 8]) >> (7 - bit % 8) & 1);
    }
    return value;
  }

  void place(const std::byte* row, int64_t pixels, std::byte* to) const {
    const int64_t count = pixels * (format_.samples / planes_);
    const bool is_as_stored = format_.bits == 8 * sample_bytes_ && !format_.has_palette();
    if (is_as_stored && planes_ == 1) return void(std::memcpy(to, row, count * sample_bytes_));
    for (int64_t i = 0; i < count; ++i) {
      const uint64_t value = is_as_stored ? 0 : small_sample(row, i);
      if (format_.has_palette()) {
        for (int channel = 0; channel < 3; ++channel)
          std::memcpy(to + 6 * i + 2 * channel, palette_[channel] + value, 2);
      } else {
        std::memcpy(to + i * planes_ * sample_bytes_,
                    is_as_stored ? static_cast<const void*>(row + i * sample_bytes_) : &value,
                    sample_bytes_);
      }
    }
  }

  const TiffFile& file_;
  TiffFormat format_;
  int64_t sample_bytes_;
  bool is_tiled_;
  int planes_;
  int64_t tile_width_;
  int64_t tile_height_;
  std::array<uint16_t*, 3> palette_{};
  std::vector<std::byte> tile_;
  std::vector<std::byte> band_;
};

// `pages` are the offsets of their directories.
ByteReader page_reader(const std::shared_ptr<TiffFile>& file, const TiffFormat& format,
                       const std::vector<uint64_t>& pages) {
  return
      [=, row = int64_t{0}, page = std::shared_ptr<TiffPage>()](std::span<std::byte> into) mutable {
        for (std::byte* to = into.data(); to < into.data() + into.size();
             to += page->row_bytes(), ++row) {
          if (row % format.height == 0) {
            file->check(TIFFSetSubDirectory(file->get(), pages[row / format.height]) == 1 &&
                        format_of_page(*file) == format);
            page = std::make_shared<TiffPage>(*file, format);
          }
          page->read_row(row % format.height, to);
        }
      };
}

std::vector<std::string> channels_of(const TiffFormat& format) {
  const int count = format.channels();
  const bool is_color = format.has_palette() || format.photometric == PHOTOMETRIC_RGB;
  if (count <= 2 || (is_color && count <= 4)) return usual_channels(count);
  if (format.photometric == PHOTOMETRIC_SEPARATED && count == 4) return {"C", "M", "Y", "K"};
  std::vector<std::string> numbers(count);
  for (int i = 0; i < count; ++i) numbers[i] = std::to_string(i);
  return numbers;
}

StoredArray stack_of(const std::shared_ptr<TiffFile>& file, const TiffFormat& format,
                     const std::vector<uint64_t>& pages) {
  StoredArray array{.type = format.type(), .is_image = true, .channels = channels_of(format)};
  Index shape{format.height, format.width};
  if (pages.size() > 1) shape.insert(shape.begin(), std::ssize(pages));
  if (array.has_channels()) shape.push_back(format.channels());
  array.layout = Layout::dense(array.type.size_bytes(), shape);
  array.source = std::make_shared<ByteSource>(
      array.layout.span().end, format.width * format.channels() * array.type.size_bytes(),
      [=] { return page_reader(file, format, pages); });
  return array;
}

// Past 4 GiB, ImageJ writes one directory for a whole stack, and says so only in words.
void check_no_hidden_pages(const TiffFile& file, int64_t pages, std::string_view description) {
  const std::size_t at = description.find("\nimages=");
  if (!description.starts_with("ImageJ=") || at == std::string_view::npos) return;
  const std::string_view rest = description.substr(at + 8);
  const auto images = read_whole_number(rest.substr(0, rest.find('\n')));
  if (!images || std::cmp_less_equal(images->magnitude, pages)) return;
  refuse("ImageJ put {} images into it and listed {}, in {} bytes; convert it with tifffile",
         images->magnitude, pages, format_count(file.size_bytes()));
}

}  // namespace

ArrayFile describe_tiff(const std::filesystem::path& path) {
  const auto file = std::make_shared<TiffFile>(path);
  const std::string description = file->field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  ArrayFile all;
  if (const auto turn = file->field<uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
      turn != ORIENTATION_TOPLEFT) {
    all.notes.push_back(
        fmt::format("rows are in their stored order; orientation {} is not applied", turn));
  }
  std::vector<std::pair<TiffFormat, std::vector<uint64_t>>> stacks;
  int64_t pages = 0;
  for (bool more = true; more; ++pages) {
    stop_if_cancelled();
    // Thumbnails and the levels of a pyramid repeat an earlier page.
    if (stacks.empty() ||
        (file->field<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) {
      const TiffFormat format = format_of_page(*file);
      if (stacks.empty() || stacks.back().first != format) stacks.emplace_back(format, 0);
      stacks.back().second.push_back(TIFFCurrentDirOffset(file->get()));
    }
    more = TIFFLastDirectory(file->get()) == 0;
    if (more) file->check(TIFFReadDirectory(file->get()) == 1);
  }
  check_no_hidden_pages(*file, pages, description);
  all.has_members = stacks.size() > 1;
  for (const auto& [format, offsets] : stacks) {
    all.arrays.push_back(stack_of(file, format, offsets));
    if (all.has_members) all.arrays.back().member = std::to_string(all.arrays.size() - 1);
  }
  return all;
}

}  // namespace gridscope
