#include "app/files/array_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

namespace fs = std::filesystem;

struct Format {
  std::string_view extension;
  std::string_view signature;  // empty where it is too short to tell the format from a raw dump
  ArrayFile (*describe)(const fs::path&);
};

constexpr Format formats[] = {
    {".npy", "\x93NUMPY", describe_npy},
    {".npz", "PK\x03\x04", describe_npz},
    {".safetensors", "", describe_safetensors},
    {".png", "\x89PNG", describe_png},
    {".jpg", "\xFF\xD8\xFF", describe_jpeg},
    {".jpeg", "", describe_jpeg},
    {".exr", "\x76\x2F\x31\x01", describe_exr},
    {".pgm", "", describe_netpbm},
    {".ppm", "", describe_netpbm},
    {".pnm", "", describe_netpbm},
};

const Format* format_of(const fs::path& path) {
  const std::string start = InputFile(path).start(8);
  for (const Format& format : formats) {
    if (!format.signature.empty() && start.starts_with(format.signature)) return &format;
  }
  const std::string extension = lower_case(path.extension().string());
  const Format* found = std::ranges::find(formats, extension, &Format::extension);
  return found == std::end(formats) ? nullptr : found;
}

}  // namespace

void naming_file(const fs::path& path, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("cannot open '{}': {}", path.string(), error.what()));
  }
}

std::vector<std::string> array_file_extensions() {
  std::vector<std::string> extensions;
  for (const Format& format : formats) extensions.emplace_back(format.extension);
  return extensions;
}

bool describes_itself(const fs::path& path) {
  bool known = false;
  naming_file(path, [&] { known = format_of(path) != nullptr; });
  return known;
}

ArrayFile describe_array_file(const fs::path& path) {
  ArrayFile file;
  naming_file(path, [&] {
    if (InputFile(path).size_bytes() == 0) refuse("it is empty; write it again");
    const Format* format = format_of(path);
    if (format == nullptr) {
      refuse("it is none of {}; if it is a raw dump, give --type and --shape for its {} bytes",
             fmt::join(array_file_extensions(), " "), format_count(InputFile(path).size_bytes()));
    }
    file = format->describe(path);
  });
  return file;
}

void check_raw_layout(const Type& type, const Layout& layout, int64_t size_bytes) {
  const ByteRange span = layout.span();
  if (span.begin < 0) {
    refuse("the array would start {} bytes before the file; raise the offset by that much",
           format_count(-span.begin));
  }
  if (span.end > size_bytes) {
    refuse("{} [{}] needs {} bytes and the file has {}; check the type, shape and offset",
           type.name(), fmt::join(layout.shape(), ", "), format_count(span.end),
           format_count(size_bytes));
  }
}

StoredArray describe_raw_file(const fs::path& path, const Type& type, const Layout& layout) {
  int64_t size_bytes = 0;
  naming_file(path, [&] {
    size_bytes = InputFile(path).size_bytes();
    check_raw_layout(type, layout, size_bytes);
  });
  const auto open = [path] { return file_reader(path, 0); };
  return {
      .type = type, .layout = layout, .source = std::make_shared<ByteSource>(size_bytes, 1, open)};
}

HostArray read_host_array(const fs::path& path, int64_t most_bytes) {
  const ArrayFile file = describe_array_file(path);
  HostArray array;
  naming_file(path, [&] {
    if (file.has_members) refuse("it has named members, and one plain array is needed here");
    const StoredArray& stored = file.arrays.front();
    if (stored.source->size_bytes > most_bytes) {
      refuse("it holds {} and the limit here is {}", format_bytes(stored.source->size_bytes),
             format_bytes(most_bytes));
    }
    array = {stored.type, stored.layout, std::vector<std::byte>(stored.source->size_bytes)};
    stored.source->open()(array.bytes);
  });
  return array;
}

}  // namespace gridscope
