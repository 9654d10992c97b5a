// Safetensors: the length of a JSON header, the header, and the tensors' bytes.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using Json = nlohmann::json;

constexpr int64_t length_bytes = 8;
constexpr int64_t max_json_bytes = 32 << 20;

// In the order of Scalar.
constexpr std::array<std::string_view, 18> dtypes{
    "I8",   "U8",  "I16", "U16",  "I32",     "U32",     "I64",         "U64",         "F16",
    "BF16", "F32", "F64", "BOOL", "F8_E4M3", "F8_E5M2", "F8_E4M3FNUZ", "F8_E5M2FNUZ", "F8_E8M0"};

std::optional<Type> type_of(std::string_view dtype) {
  if (dtype == "C64") return Type::complex(Scalar::f32);
  const auto* found = std::ranges::find(dtypes, dtype);
  if (found == dtypes.end()) return std::nullopt;
  return Type::vector(static_cast<Scalar>(found - dtypes.begin()));
}

Index whole_numbers(const Json& tensor, const char* key) {
  const auto fits = [](const Json& item) {
    return item.is_number_unsigned() && item.get<uint64_t>() <= INT64_MAX;
  };
  if (!tensor.contains(key) || !tensor[key].is_array() || !std::ranges::all_of(tensor[key], fits)) {
    refuse("'{}' is not a list of whole numbers of at most 63 bits", key);
  }
  return tensor[key].get<Index>();
}

// `data` is where the tensors lie in the file.
void append_tensor(ArrayFile& file, const std::filesystem::path& path, ByteRange data,
                   const std::string& name, const Json& tensor) {
  if (!tensor.contains("dtype") || !tensor["dtype"].is_string()) refuse("it has no 'dtype'");
  const auto dtype = tensor["dtype"].get<std::string>();
  const bool is_fp4 = dtype == "F4";
  const std::optional<Type> type = type_of(is_fp4 ? "F8_E4M3" : dtype);
  if (!type) {
    file.skipped.push_back({name, fmt::format("dtype {}, which gridscope cannot show", dtype)});
    return;
  }
  const Layout layout = Layout::dense(type->size_bytes(), whole_numbers(tensor, "shape"));
  const int64_t stored_bytes = is_fp4 ? divide_up(layout.count(), 2) : layout.span().end;
  const Index offsets = whole_numbers(tensor, "data_offsets");
  if (offsets.size() != 2 || offsets[1] - offsets[0] != stored_bytes) {
    refuse("the header lies: {} [{}] needs {} bytes, and data_offsets are [{}]", dtype,
           fmt::join(layout.shape(), ", "), format_count(stored_bytes), fmt::join(offsets, ", "));
  }
  if (offsets[1] > data.size()) {
    refuse("the file is truncated: the tensor ends at byte {} of the data, which has {}",
           format_count(offsets[1]), format_count(data.size()));
  }
  const auto open = [path, start = data.begin + offsets[0]] { return file_reader(path, start); };
  std::shared_ptr<const ByteSource> source =
      std::make_shared<ByteSource>(stored_bytes, type->size_bytes(), open, data.begin + offsets[0]);
  if (is_fp4) {
    source = widened_from_fp4(*source);
    file.notes.push_back(fmt::format("{}: {}", name, fp4_note));
  }
  file.arrays.push_back({name, *type, layout, source});
}

}  // namespace

ArrayFile describe_safetensors(const std::filesystem::path& path) {
  const InputFile input(path);
  uint64_t header_bytes = 0;
  input.read(0, std::as_writable_bytes(std::span(&header_bytes, 1)));
  if (std::cmp_greater(header_bytes, input.size_bytes() - length_bytes)) {
    refuse(
        "it is truncated or is not safetensors: it claims a header of {} bytes and has {} in all",
        header_bytes, format_count(input.size_bytes()));
  }
  if (header_bytes > max_json_bytes) {
    refuse("its header is over {}; split the file", format_bytes(max_json_bytes));
  }
  const ByteRange data{length_bytes + static_cast<int64_t>(header_bytes), input.size_bytes()};
  const Json header = Json::parse(input.start(data.begin).substr(length_bytes), nullptr, false);
  if (!header.is_object()) refuse("its header is not a JSON object; write it again");

  ArrayFile file{.has_members = true};
  for (const auto& [name, tensor] : header.items()) {
    try {
      if (name != "__metadata__") append_tensor(file, path, data, name, tensor);
    } catch (const Error& error) {
      refuse("tensor '{}': {}", name, error.what());
    }
  }
  return file;
}

}  // namespace gridscope
