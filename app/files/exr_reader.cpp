// OpenEXR: the data window of each flat part, at its top level.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using ExrFile = std::shared_ptr<Imf::MultiPartInputFile>;

template <class Action>
auto refusing_library_errors(const Action& action) {
  try {
    return action();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    refuse("it is truncated or is not a valid EXR ({}); write it again", error.what());
  }
}

// The file lists channels by name, which would give A, B, G, R.
auto display_order(const std::string& channel) {
  const std::size_t own_name = channel.rfind('.') + 1;  // 0 outside a layer
  constexpr std::array<std::string_view, 7> usual{"R", "G", "B", "X", "Y", "A", "Z"};
  const auto place = std::ranges::find(usual, channel.substr(own_name)) - usual.begin();
  return std::tuple(channel.substr(0, own_name), place, channel);
}

struct Pixels {
  Imath::Box2i window;
  std::vector<std::string> channels;
  std::map<std::string, Imf::PixelType> types;  // by channel
  Scalar scalar = Scalar::f16;                  // holds every channel exactly

  int64_t width() const { return int64_t{window.max.x} - window.min.x + 1; }
  int64_t height() const { return int64_t{window.max.y} - window.min.y + 1; }

  // The library converts half to float, and has no double.
  Imf::PixelType read_as(const std::string& channel) const {
    if (scalar == Scalar::f16) return Imf::HALF;
    return types.at(channel) == Imf::UINT ? Imf::UINT : Imf::FLOAT;
  }
};

// Each channel has been read into the first four of its eight bytes.
void widen_to_double(std::span<std::byte> rows, const Pixels& pixels) {
  const int64_t count = std::ssize(pixels.channels);
  for (int64_t channel = 0; channel < count; ++channel) {
    const Scalar read =
        pixels.read_as(pixels.channels[channel]) == Imf::UINT ? Scalar::u32 : Scalar::f32;
    for (int64_t at = 8 * channel; at < std::ssize(rows); at += 8 * count) {
      Number::nearest(Scalar::f64, load_double(read, &rows[at])).store(&rows[at]);
    }
  }
}

Pixels pixels_of(const Imf::Header& header, std::vector<std::string>& notes) {
  Pixels pixels{.window = header.dataWindow()};
  std::set<Imf::PixelType> present;
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
    if (channel.channel().xSampling != 1 || channel.channel().ySampling != 1) {
      notes.push_back(fmt::format("channel {} is subsampled, and left out", channel.name()));
      continue;
    }
    present.insert(pixels.types[channel.name()] = channel.channel().type);
    pixels.channels.emplace_back(channel.name());
  }
  if (pixels.channels.empty()) refuse("it has no channel at full resolution");
  if (present.contains(Imf::FLOAT)) pixels.scalar = Scalar::f32;
  if (present.contains(Imf::UINT)) pixels.scalar = present.size() > 1 ? Scalar::f64 : Scalar::u32;
  if (present.size() > 1) {
    notes.push_back(
        fmt::format("channels of mixed precision are widened to {}", name_of(pixels.scalar)));
  }
  std::ranges::sort(pixels.channels, {}, display_order);
  return pixels;
}

ByteReader row_reader(const ExrFile& file, int part, const Pixels& pixels) {
  return [file, part, pixels, next_row = pixels.window.min.y](std::span<std::byte> into) mutable {
    const int64_t scalar_bytes = size_of(pixels.scalar);
    const int64_t pixel_bytes = scalar_bytes * std::ssize(pixels.channels);
    const int64_t rows = std::ssize(into) / (pixel_bytes * pixels.width());
    refusing_library_errors([&] {
      Imf::FrameBuffer frame;
      for (int64_t i = 0; i < std::ssize(pixels.channels); ++i) {
        frame.insert(pixels.channels[i],
                     Imf::Slice::Make(pixels.read_as(pixels.channels[i]), &into[i * scalar_bytes],
                                      {pixels.window.min.x, next_row}, pixels.width(), rows,
                                      pixel_bytes, pixel_bytes * pixels.width()));
      }
      Imf::InputPart input(*file, part);
      input.setFrameBuffer(frame);
      input.readPixels(next_row, static_cast<int>(next_row + rows - 1));
    });
    if (pixels.scalar == Scalar::f64) widen_to_double(into, pixels);
    next_row += rows;
  };
}

// Generous bounds on what each kind of compression can do, even to a flat picture.
void check_size(const Imf::Header& header, const StoredArray& image, int64_t file_bytes) {
  const Imf::Compression compression = header.compression();
  const int64_t ratio = compression == Imf::NO_COMPRESSION    ? 4
                        : compression < Imf::DWAA_COMPRESSION ? 4 * most_deflate_ratio
                                                              : 1 << 20;
  if (image.source->size_bytes / ratio <= file_bytes) return;
  refuse("it is truncated, or its header lies: {} × {} pixels cannot come from {} bytes",
         image.layout.extents[1], image.layout.extents[0], format_count(file_bytes));
}

ArrayFile describe_parts(const ExrFile& exr, int64_t file_bytes) {
  ArrayFile file{.has_members = exr->parts() > 1};
  for (int part = 0; part < exr->parts(); ++part) {
    const Imf::Header& header = exr->header(part);
    const std::string member = file.has_members ? header.name() : "";
    if (header.hasType() && Imf::isDeepData(header.type())) {
      if (!file.has_members) refuse("it is a deep image; flatten it first");
      file.skipped.push_back({member, "a deep image"});
      continue;
    }
    if (!exr->partComplete(part)) {
      refuse("it is truncated: some pixels are missing; write it again");
    }
    const Pixels pixels = pixels_of(header, file.notes);
    file.arrays.push_back(stored_image(pixels.scalar, pixels.height(), pixels.width(),
                                       pixels.channels,
                                       [=] { return row_reader(exr, part, pixels); }));
    file.arrays.back().member = member;
    check_size(header, file.arrays.back(), file_bytes);
  }
  return file;
}

}  // namespace

ArrayFile describe_exr(const std::filesystem::path& path) {
  return refusing_library_errors([&] {
    // Errors come back as exceptions; the library would also print them.
    const auto quiet = Imf::ContextInitializer().setErrorHandler(
        [](exr_const_context_t, exr_result_t, const char*) {});
    return describe_parts(std::make_shared<Imf::MultiPartInputFile>(path.c_str(), quiet),
                          InputFile(path).size_bytes());
  });
}

}  // namespace gridscope
