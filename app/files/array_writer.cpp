#include "app/files/array_writer.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <ostream>

#include "app/files/atomic_file.hpp"
#include "app/files/known_formats.hpp"
#include "app/files/npy_dtype.hpp"
#include "gpu/array/elements.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

namespace fs = std::filesystem;

constexpr int64_t chunk_bytes = 8 << 20;

// What a format writes first, and how it writes the next whole elements.
struct Encoding {
  FileKind kind;
  std::string header;
  std::function<void(std::ostream&, std::span<const std::byte>)> write;
};

void write_bytes(std::ostream& out, std::span<const std::byte> bytes) {
  out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

std::string npy_header(const Type& type, const Index& shape) {
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
                                 npy_descr(type), npy_shape(type, shape));
  // Every reader knows version 1. Version 3 adds long headers and names in UTF-8.
  const bool plain =
      text.size() < 65000 && std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  std::string header = std::string("\x93NUMPY") + (plain ? '\1' : '\3') + '\0';
  const int length_bytes = plain ? 2 : 4;
  const int64_t start = std::ssize(header) + length_bytes;
  text.resize(round_up(start + std::ssize(text) + 1, 64) - start, ' ');
  text.back() = '\n';
  for (int i = 0; i < length_bytes; ++i) header += static_cast<char>(text.size() >> 8 * i);
  return header + text;
}

std::vector<std::byte> widen_short_floats(std::span<const std::byte> elements, const Type& from,
                                          const Type& to) {
  const int64_t count = std::ssize(elements) / from.size_bytes();
  std::vector<std::byte> widened(count * to.size_bytes());
  for (int64_t i = 0; i < count; ++i) {
    for (int lane = 0; lane < from.lane_count(); ++lane) {
      const auto [scalar, offset_bytes] = from.lanes()[lane];
      Number value = Number::load(scalar, &elements[i * from.size_bytes() + offset_bytes]);
      if (scalar == Scalar::bf16) value = {Scalar::f32, value.bits << 16};
      if (is_float8(scalar)) value = Number::nearest(Scalar::f32, value.to_double());
      value.store(&widened[i * to.size_bytes() + to.lanes()[lane].offset_bytes]);
    }
  }
  return widened;
}

Encoding npy_encoding(const Type& type, const Index& shape) {
  const Type stored = npy_stored_type(type);
  const FileKind kind = FileKind::starting_with("a .npy", "\x93NUMPY");
  if (stored == type) return {kind, npy_header(type, shape), write_bytes};
  return {kind, npy_header(stored, shape),
          [=](std::ostream& out, std::span<const std::byte> elements) {
            write_bytes(out, widen_short_floats(elements, type, stored));
          }};
}

// A float is written as the double that equals it, so a reader of either precision gets it exactly.
std::string csv_cell(Number value) {
  return (is_float(value.scalar) ? Number::nearest(Scalar::f64, value.to_double()) : value).text();
}

// A line is a row of the array; of a rank-1 array, one element. Each lane is a column.
Encoding csv_encoding(const ArrayView& array) {
  const Layout& layout = array.layout;
  int64_t per_line = layout.rank > 1 ? layout.extents[layout.rank - 1] : 1;
  if (array.has_channels && layout.rank > 2) per_line *= layout.extents[layout.rank - 2];
  return {FileKind::text("a table", {".csv"}), "",
          [type = array.type, per_line, written = int64_t{0}](
              std::ostream& out, std::span<const std::byte> elements) mutable {
            for (int64_t at = 0; at < std::ssize(elements); at += type.size_bytes()) {
              std::string cells;
              for (const Number value : type.decode(&elements[at])) cells += csv_cell(value) + ',';
              if (++written % per_line == 0) cells.back() = '\n';
              out << cells;
            }
          }};
}

Encoding encoding_for(const fs::path& path, const ArrayView& array) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return npy_encoding(array.type, array.layout.shape());
  if (extension == ".csv") return csv_encoding(array);
  const auto is_headerless = [](const fs::path& old, std::string_view start) {
    return format_by_content(old, start) == nullptr;
  };
  if (extension == ".raw" || extension == ".bin")
    return {{"raw bytes", is_headerless}, "", write_bytes};
  refuse("cannot tell a format from '{}': end the name in .npy, .csv or .raw", path.string());
}

}  // namespace

void export_array(Device& device, const ArrayView& array, const fs::path& path,
                  Progress& progress) {
  const Encoding encoding = encoding_for(path, array);
  const int64_t count = array.layout.count();
  const int64_t per_chunk = divide_up(chunk_bytes, array.type.size_bytes());
  write_stream(path, encoding.kind, [&](std::ostream& out) {
    out << encoding.header;
    for (int64_t first = 0; first < count && out; first += per_chunk) {
      progress.report("Writing " + path.filename().string(), static_cast<double>(first) / count);
      encoding.write(out,
                     download_elements(device, array, first, std::min(per_chunk, count - first)));
    }
  });
}

void write_npy(const fs::path& path, const Type& type, const Index& shape,
               std::span<const std::byte> elements) {
  const Encoding encoding = npy_encoding(type, shape);
  write_stream(path, encoding.kind, [&](std::ostream& out) {
    out << encoding.header;
    encoding.write(out, elements);
  });
}

}  // namespace gridscope
