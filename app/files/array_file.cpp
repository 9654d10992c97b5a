#include "app/files/array_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "app/files/known_formats.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> table_extensions{".csv", ".tsv", ".txt", ".dat"};

bool is_table(const fs::path& path, std::string_view start, const FileReading& reading) {
  const std::string extension = extension_of(path);
  if (extension == ".csv" || extension == ".tsv") return true;
  if (extension == ".raw" || extension == ".bin" || !is_text(start)) return false;
  return looks_like_table(start) ||
         (reading.empty() && std::ranges::count(table_extensions, extension) != 0);
}

Layout layout_of(const FileReading& reading, int64_t element_bytes, const Index& shape) {
  return Layout::strided(
      element_bytes, shape,
      reading.strides_bytes.value_or(Layout::dense(element_bytes, shape).strides()),
      reading.offset_bytes.value_or(0));
}

ArrayFile describe_dump(const fs::path& path, const FileReading& reading) {
  if (!reading.type || !reading.shape) refuse("a raw dump needs both --type and --shape");
  const int64_t size_bytes = InputFile(path).size_bytes();
  const Layout layout = layout_of(reading, reading.type->size_bytes(), *reading.shape);
  check_raw_layout(*reading.type, layout, size_bytes);
  const auto open = [path] { return file_reader(path, 0); };
  return {.is_raw = true,
          .arrays = {{.type = *reading.type,
                      .layout = layout,
                      .source = std::make_shared<ByteSource>(size_bytes, 1, open, 0)}}};
}

// An offset counts from the start of the file, as it does for any dump.
void check_past_npy_header(const fs::path& path, const ArrayFile& dump) {
  const int64_t header_bytes = npy_header_bytes(path);
  if (dump.arrays.front().layout.span().begin >= header_bytes) return;
  refuse("its first {} bytes are the header of a .npy; leave --offset out, or give at least that",
         header_bytes);
}

// All of a .npy's data, or all of a table, as another type or shape.
StoredArray read_otherwise(const ArrayFile& file, const FileReading& reading) {
  const StoredArray& stated = file.arrays.front();
  StoredArray array{.type = reading.type.value_or(stated.type), .source = stated.source};
  const int64_t element_bytes = array.type.size_bytes();
  const bool keeps_elements = !file.has_members && element_bytes == stated.layout.element_bytes;
  if (keeps_elements && !reading.strides_bytes &&
      reading.shape.value_or(stated.layout.shape()) == stated.layout.shape()) {
    array.layout = stated.layout;
    return array;
  }
  if (!reading.shape) {
    refuse("its elements have {} bytes, and a {} has {}; give a type of that size, or --shape too",
           stated.layout.element_bytes, array.type.name(), element_bytes);
  }
  array.layout = layout_of(reading, element_bytes, *reading.shape);
  check_raw_layout(array.type, array.layout, array.source->size_bytes);
  if (reading.strides_bytes) return array;
  if (array.layout.span().end != array.source->size_bytes) {
    refuse(
        "it holds {} bytes as [{}], and {} [{}] is {}; leave --shape out, or make a `view` of a "
        "part",
        format_count(array.source->size_bytes), fmt::join(stated.layout.shape(), ", "),
        array.type.name(), fmt::join(*reading.shape, ", "), format_count(array.layout.span().end));
  }
  if (!file.has_members && !stated.layout.is_dense()) {
    refuse("it is in Fortran order, so another shape needs --strides too");
  }
  return array;
}

// Members of which the file gives only the size take the user's type, if it has that size.
void name_types(ArrayFile& file, const KnownFormat& format, const FileReading& reading) {
  bool is_used = false;
  for (StoredArray& array : file.arrays) {
    if (!array.is_untyped || !reading.type ||
        reading.type->size_bytes() != array.layout.element_bytes)
      continue;
    array.type = *reading.type;
    array.is_untyped = false;
    is_used = true;
  }
  if (!reading.empty() && (!is_used || reading.shape || reading.strides_bytes)) {
    refuse(
        "it has a header ({}) that says what it holds, so leave --type and --shape out; "
        "`reinterpret` "
        "changes them afterwards, and --offset reads the file's bytes as they lie",
        format.name);
  }
  std::erase_if(file.arrays, [&](const StoredArray& array) {
    if (!array.is_untyped) return false;
    const int64_t size = array.layout.element_bytes;
    file.skipped.push_back(
        {array.member,
         fmt::format("{}-byte elements of no stated type; name it, as with --type {}", size,
                     size == 1   ? "float8_e4m3fn"
                     : size == 2 ? "bfloat16"
                                 : "T")});
    return true;
  });
}

[[noreturn]] void refuse_for_want_of_arrays(const ArrayFile& file) {
  if (file.skipped.empty()) refuse("it holds no array of numbers");
  const auto& [member, reason] = file.skipped.front();
  if (!file.has_members) refuse("it holds {}", reason);
  if (file.skipped.size() == 1 && reason.ends_with("does not show"))
    refuse("its one grid, '{}', holds {}", member, reason);
  refuse("none of its {} members is an array of numbers: '{}' holds {}", file.skipped.size(),
         member, reason);
}

ArrayFile describe_as(const KnownFormat& format, const fs::path& path, const FileReading& reading) {
  if (format.describe == nullptr)
    refuse("it is {}, which `open` does not read; {}", format.name, format.advice);
  ArrayFile file = format.describe(path);
  if (format.describe == describe_npy && !reading.empty() && !file.arrays.empty() &&
      (reading.type || !file.arrays.front().is_untyped)) {
    return {.arrays = {read_otherwise(file, reading)}};
  }
  name_types(file, format, reading);
  if (file.arrays.empty()) refuse_for_want_of_arrays(file);
  return file;
}

ArrayFile describe_contents(const fs::path& path, const FileReading& reading) {
  const InputFile input(path);
  const std::string start = input.start(sniffed_bytes);
  const KnownFormat* format = format_by_content(path, start);
  if (reading.offset_bytes) {
    ArrayFile dump = describe_dump(path, reading);
    if (format != nullptr && format->describe == describe_npy) check_past_npy_header(path, dump);
    return dump;
  }
  if (start.empty() && reading.empty()) refuse("it is empty; write it again");
  if (format != nullptr) return describe_as(*format, path, reading);
  if (is_table(path, start, reading)) {
    ArrayFile table = describe_table(path, reading.type);
    if (reading.shape) return {.arrays = {read_otherwise(table, reading)}, .notes = table.notes};
    return table;
  }
  if (!reading.empty()) return describe_dump(path, reading);
  format = format_by_extension(path);
  if (format != nullptr && std::ranges::count(table_extensions, extension_of(path)) == 0) {
    return describe_as(*format, path, reading);
  }
  refuse(
      "it is none of {}; if it is a raw dump with no header, give --type and --shape for its {} "
      "bytes",
      fmt::join(array_file_extensions(), " "), format_count(input.size_bytes()));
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
  for (const KnownFormat& format : known_formats()) {
    if (format.describe != nullptr)
      std::ranges::move(split(format.extensions, ' '), std::back_inserter(extensions));
  }
  extensions.insert(extensions.end(), table_extensions.begin(), table_extensions.end());
  return extensions;
}

bool describes_itself(const fs::path& path) {
  bool known = false;
  naming_file(path, [&] {
    const std::string start = InputFile(path).start(sniffed_bytes);
    known = format_by_content(path, start) != nullptr || is_table(path, start, {}) ||
            format_by_extension(path) != nullptr;
  });
  return known;
}

ArrayFile describe_array_file(const fs::path& path, const FileReading& reading) {
  ArrayFile file;
  naming_file(path, [&] { file = describe_contents(path, reading); });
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
