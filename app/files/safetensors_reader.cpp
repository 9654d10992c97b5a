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
constexpr int64_t max_header_bytes = 32 << 20;

// In the order of Scalar.
constexpr std::array<std::string_view, 13> dtypes{"I8",  "U8",  "I16",  "U16", "I32", "U32", "I64",
                                                  "U64", "F16", "BF16", "F32", "F64", "BOOL"};

std::optional<Type> type_of(std::string_view dtype) {
  if (dtype == "C64") return Type::complex(Scalar::f32);
  const auto* found = std::ranges::find(dtypes, dtype);
  if (found == dtypes.end()) return std::nullopt;
  return Type::vector(static_cast<Scalar>(found - dtypes.begin()));
}

uint16_t half_from_e5m2(uint8_t bits) { return bits << 8; }

// E4M3 has no infinity. Read as a half, its exponent and fraction are 2^8 too small.
uint16_t half_from_e4m3(uint8_t bits) {
  if ((bits & 0x7F) == 0x7F) return 0x7E00;
  const float scaled = half_to_float((bits & 0x80) << 8 | (bits & 0x7F) << 7);
  return Number::nearest(Scalar::f16, 256.0 * scaled).bits;
}

ByteReader widened_to_half(ByteReader read, uint16_t (*widen)(uint8_t)) {
  std::array<uint16_t, 256> table{};
  for (int bits = 0; bits < 256; ++bits) table.at(bits) = widen(bits);
  return [read = std::move(read), table](std::span<std::byte> into) {
    read(into.first(into.size() / 2));
    for (int64_t i = std::ssize(into) / 2 - 1; i >= 0; --i) {
      std::memcpy(&into[2 * i], &table[static_cast<uint8_t>(into[i])], 2);
    }
  };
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
  const auto widen = dtype == "F8_E4M3"   ? half_from_e4m3
                     : dtype == "F8_E5M2" ? half_from_e5m2
                                          : nullptr;
  const std::optional<Type> type = type_of(widen != nullptr ? "F16" : dtype);
  if (!type) {
    file.skipped.push_back({name, fmt::format("dtype {}, which gridscope cannot show", dtype)});
    return;
  }
  const Layout layout = Layout::dense(type->size_bytes(), whole_numbers(tensor, "shape"));
  const int64_t stored_bytes = widen != nullptr ? layout.count() : layout.span().end;
  const Index offsets = whole_numbers(tensor, "data_offsets");
  if (offsets.size() != 2 || offsets[1] - offsets[0] != stored_bytes) {
    refuse("the header lies: {} [{}] needs {} bytes, and data_offsets are [{}]", dtype,
           fmt::join(layout.shape(), ", "), format_count(stored_bytes), fmt::join(offsets, ", "));
  }
  if (offsets[1] > data.size()) {
    refuse("the file is truncated: the tensor ends at byte {} of the data, which has {}",
           format_count(offsets[1]), format_count(data.size()));
  }
  if (widen != nullptr) file.notes.push_back(fmt::format("{}: {} widened to half", name, dtype));
  const auto open = [path, widen, start = data.begin + offsets[0]] {
    ByteReader read = file_reader(path, start);
    return widen != nullptr ? widened_to_half(std::move(read), widen) : read;
  };
  file.arrays.push_back(
      {name, *type, layout,
       std::make_shared<ByteSource>(layout.span().end, type->size_bytes(), open)});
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
  if (header_bytes > max_header_bytes) {
    refuse("its header is over {}; split the file", format_bytes(max_header_bytes));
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
