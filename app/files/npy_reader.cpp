// NumPy's .npy: a signature, a header that is a Python dictionary, and the records.
#include <fmt/ranges.h>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "app/files/npy_dtype.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

constexpr int64_t max_header_bytes = 1 << 20;

struct Header {
  PythonLiteral dictionary;
  int64_t data_offset_bytes = 0;

  const PythonLiteral& at(std::string_view key) const {
    for (std::size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
      if (dictionary.items[i].text == key) return dictionary.items[i + 1];
    }
    refuse("its header has no '{}'; save the array again", key);
  }
};

Header read_header(const ByteReader& read, int64_t size_bytes) {
  Header header;
  const auto take = [&](int64_t count) {
    header.data_offset_bytes += count;
    if (header.data_offset_bytes > size_bytes) {
      refuse("it is truncated: its header needs {} bytes and it has {}; write it again",
             format_count(header.data_offset_bytes), format_count(size_bytes));
    }
    if (count > max_header_bytes) refuse("its header is over {}", format_bytes(max_header_bytes));
    std::string text(count, '\0');
    read(std::as_writable_bytes(std::span(text)));
    return text;
  };
  const std::string start = take(8);
  if (!start.starts_with("\x93NUMPY")) {
    refuse("it does not start as a .npy does; if it is a raw dump, give --type and --shape");
  }
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) refuse("it is .npy version {}, and 1 to 3 are known", version);
  const Scalar length_type = version == 1 ? Scalar::u16 : Scalar::u32;
  const std::string length = take(size_of(length_type));
  const uint64_t length_bytes = load_bits(length_type, std::as_bytes(std::span(length)).data());
  header.dictionary = parse_python_literal(take(static_cast<int64_t>(length_bytes)), version < 3);
  return header;
}

void make_little_endian(std::span<std::byte> records, const NpyRecord& record) {
  for (const NpyField& field : record.fields) {
    if (!field.type || !field.big_endian) continue;
    const int64_t count = field.layout.count();
    for (int64_t item = 0; item < count && !records.empty(); ++item) {
      for (int64_t at = field.layout.offset_of_flat(item); at < std::ssize(records);
           at += record.size_bytes) {
        swap_byte_order(records.subspan(at, field.type->size_bytes()),
                        size_of(field.type->scalar()));
      }
    }
  }
}

ByteReader record_reader(ByteReader read, int64_t header_bytes, const NpyRecord& record) {
  std::vector<std::byte> header(header_bytes);
  read(header);
  return [read = std::move(read), record](std::span<std::byte> into) {
    read(into);
    make_little_endian(into, record);
  };
}

}  // namespace

ArrayFile describe_npy_stream(const std::function<ByteReader()>& open, int64_t size_bytes,
                              bool is_file) {
  const Header header = read_header(open(), size_bytes);
  const NpyRecord record = read_npy_dtype(header.at("descr"));
  if (record.pickled) {
    return {.skipped = {{"", "Python objects, stored as a pickle, which gridscope never runs"}}};
  }
  const Index shape = read_npy_shape(header.at("shape"));
  const Layout records = header.at("fortran_order").number != 0
                             ? Layout::fortran(record.size_bytes, shape)
                             : Layout::dense(record.size_bytes, shape);
  const int64_t data_bytes = records.span().end;
  const int64_t header_bytes = header.data_offset_bytes;
  if (data_bytes > size_bytes - header_bytes) {
    refuse("it is truncated, or its header lies: shape [{}] needs {} bytes of data and it has {}",
           fmt::join(shape, ", "), format_count(data_bytes),
           format_count(size_bytes - header_bytes));
  }
  const auto source =
      std::make_shared<ByteSource>(data_bytes, std::max<int64_t>(record.size_bytes, 1),
                                   [=] { return record_reader(open(), header_bytes, record); });
  if (is_file && std::ranges::none_of(record.fields, &NpyField::big_endian))
    source->offset_in_file = header_bytes;
  ArrayFile file{.has_members = record.structured};
  for (const NpyField& field : record.fields) {
    if (!field.type && !field.is_untyped) {
      file.skipped.push_back({field.name, field.what});
      continue;
    }
    Layout layout = field_layout(records, field.layout);
    if (layout.count() == 0) layout.offset_bytes = 0;
    file.arrays.push_back({.member = field.name,
                           .type = field.type.value_or(Type()),
                           .layout = layout,
                           .source = source,
                           .is_untyped = field.is_untyped});
  }
  return file;
}

ArrayFile describe_npy(const std::filesystem::path& path) {
  ArrayFile file = describe_npy_stream([path] { return file_reader(path, 0); },
                                       InputFile(path).size_bytes(), true);
  if (!file.has_members && file.arrays.empty()) {
    refuse("it holds {}; save an array of numbers instead", file.skipped.front().reason);
  }
  return file;
}

int64_t npy_header_bytes(const std::filesystem::path& path) {
  return read_header(file_reader(path, 0), InputFile(path).size_bytes()).data_offset_bytes;
}

}  // namespace gridscope
