#include "app/files/npy_dtype.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using Kind = PythonLiteral::Kind;

// In the order of Scalar.
constexpr std::array<std::string_view, 13> codes{"i1", "u1", "i2", "u2", "i4", "u4", "i8",
                                                 "u8", "f2", "",   "f4", "f8", "b1"};

std::optional<Type> type_of_code(std::string_view code) {
  if (code == "c8" || code == "c16") return Type::complex(code == "c8" ? Scalar::f32 : Scalar::f64);
  const auto* found = std::ranges::find(codes, code);
  if (found == codes.end()) return std::nullopt;
  return Type::vector(static_cast<Scalar>(found - codes.begin()));
}

std::string_view meaning_of(char kind) {
  if (kind == 'U' || kind == 'S' || kind == 'a') return "text";
  if (kind == 'M' || kind == 'm') return "dates or durations";
  if (kind == 'V') return "bytes of no stated type";
  return "numbers in a format that CUDA lacks";
}

// "<f4", "|S10", "<M8[ns]".
NpyRecord read_plain(std::string_view descr) {
  std::string_view code = descr.substr(0, descr.find('['));
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const bool pickled = code.starts_with('O');
  const auto count = read_whole_number(code.empty() || pickled ? "0" : code.substr(1));
  if (code.empty() || !count || count->negative || count->magnitude > INT32_MAX) {
    refuse("its header has a dtype that NumPy does not write; save the array again");
  }
  const auto size_bytes = static_cast<int64_t>(count->magnitude) * (code[0] == 'U' ? 4 : 1);
  const NpyField field{.type = type_of_code(code),
                       .what = fmt::format("{} (dtype {})", meaning_of(code[0]), descr),
                       .is_untyped = size_bytes > 0 && (code[0] == 'V' || code == "f1"),
                       .big_endian = descr.starts_with('>'),
                       .layout = Layout::dense(size_bytes, {})};
  return {.fields = {field}, .size_bytes = size_bytes, .pickled = pickled};
}

// An entry is (name, dtype) or (name, dtype, shape), and a name may be (title, name).
void append_entry(NpyRecord& record, const PythonLiteral& entry) {
  if (entry.kind != Kind::sequence || entry.items.size() < 2) {
    refuse("its header has a field without a name and a dtype; save the array again");
  }
  const PythonLiteral& label = entry.items[0];
  const std::string& name = label.items.empty() ? label.text : label.items.back().text;
  NpyRecord inner = read_npy_dtype(entry.items[1]);
  const Layout items = Layout::dense(
      inner.size_bytes, entry.items.size() > 2 ? read_npy_shape(entry.items[2]) : Index{});
  if (name.empty()) inner.fields.clear();  // padding
  for (NpyField& field : inner.fields) {
    field.name = field.name.empty() ? name : fmt::format("{}.{}", name, field.name);
    if (field.name.size() > max_npy_name_bytes) {
      refuse("a field's name is longer than {} bytes", max_npy_name_bytes);
    }
    field.layout = field_layout(items, field.layout);
    field.layout.offset_bytes =
        checked_add(field.layout.offset_bytes, record.size_bytes, "a record");
    record.fields.push_back(std::move(field));
  }
  record.size_bytes = checked_add(record.size_bytes, items.span().end, "a record's size");
  record.pickled = record.pickled || inner.pickled;
}

std::string struct_descr(const Type& type) {
  std::vector<std::string> entries;
  int64_t end_bytes = 0;
  const auto pad_to = [&](int64_t offset_bytes) {
    if (offset_bytes == end_bytes) return;
    entries.push_back(fmt::format("('', '|V{}')", offset_bytes - end_bytes));
  };
  for (const Field& field : type.fields()) {
    pad_to(field.offset_bytes);
    const std::string shape = npy_shape(field.type, field.extents);
    entries.push_back(fmt::format("('{}', {}{})", field.name, npy_descr(field.type),
                                  shape == "()" ? "" : ", " + shape));
    end_bytes = field.offset_bytes + field.size_bytes();
  }
  pad_to(type.size_bytes());
  return fmt::format("[{}]", fmt::join(entries, ", "));
}

}  // namespace

NpyRecord read_npy_dtype(const PythonLiteral& descr) {
  if (descr.kind != Kind::sequence) return read_plain(descr.text);
  NpyRecord record{.structured = true};
  for (const PythonLiteral& entry : descr.items) append_entry(record, entry);
  return record;
}

Index read_npy_shape(const PythonLiteral& shape) {
  if (shape.kind == Kind::integer) return {shape.number};
  const auto is_integer = [](const PythonLiteral& item) { return item.kind == Kind::integer; };
  if (shape.kind != Kind::sequence || !std::ranges::all_of(shape.items, is_integer)) {
    refuse("its header has a shape that is not a list of whole numbers; save the array again");
  }
  Index extents;
  for (const PythonLiteral& item : shape.items) extents.push_back(item.number);
  return extents;
}

Layout field_layout(const Layout& records, const Layout& field) {
  Index shape = records.shape();
  Index strides = records.strides();
  std::ranges::copy(field.shape(), std::back_inserter(shape));
  std::ranges::copy(field.strides(), std::back_inserter(strides));
  return Layout::strided(field.element_bytes, shape, strides, field.offset_bytes);
}

Type npy_stored_type(const Type& type) {
  const auto is_foreign = [](const Lane& lane) {
    return lane.scalar == Scalar::bf16 || is_float8(lane.scalar);
  };
  if (std::ranges::none_of(type.lanes(), is_foreign)) return type;
  if (!type.is_struct()) return Type::vector(Scalar::f32, type.lane_count());
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  for (Field& field : fields) field.type = npy_stored_type(field.type);
  return Type::structure(std::move(fields));
}

std::string npy_descr(const Type& type) {
  if (type.is_struct()) return struct_descr(type);
  if (type.is_complex()) return fmt::format("'<c{}'", type.size_bytes());
  return fmt::format("'{}{}'", size_of(type.scalar()) == 1 ? '|' : '<',
                     codes.at(static_cast<std::size_t>(type.scalar())));
}

std::string npy_shape(const Type& type, Index shape) {
  if (!type.is_struct() && !type.is_complex() && type.lane_count() > 1) {
    shape.push_back(type.lane_count());
  }
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace gridscope
