// Files that reference libraries wrote, headers made to order, and their contents as numbers.
#pragma once

#include <numeric>

#include "app/files/array_file.hpp"
#include "tests/support/each_device.hpp"
#include "tests/support/temporary_folder.hpp"

namespace gridscope {

inline constexpr std::array sample_names{"big_endian_fortran.npy",
                                         "records.npy",
                                         "members.npz",
                                         "model.safetensors",
                                         "rgb.png",
                                         "flat.jpg",
                                         "mixed.exr",
                                         "rgb.pfm",
                                         "runs.hdr",
                                         "checkpoint.pt",
                                         "legacy.pt"};

inline std::filesystem::path sample(const std::string& name) {
  return fixture_path("arrays/" + name);
}

inline std::string sample_bytes(const std::string& name) {
  std::ifstream file(sample(name), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline std::string after_its_length(const std::string& text, int length_bytes) {
  const uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), length_bytes) + text;
}

inline std::string npy(const std::string& descr, const std::string& shape) {
  const auto text =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", descr, shape);
  return std::string("\x93NUMPY\2\0", 8) + after_its_length(text, 4);
}

inline std::string safetensors(const std::string& json) { return after_its_length(json, 8); }

inline std::vector<Number> numbers_of(const StoredArray& array) {
  std::vector<std::byte> bytes(array.source->size_bytes);
  array.source->open()(bytes);
  std::vector<Number> numbers;
  for (int64_t flat = 0; flat < array.layout.count(); ++flat) {
    const int64_t offset = array.layout.offset_of_flat(flat);
    EXPECT_LE(offset + array.type.size_bytes(), std::ssize(bytes));
    std::ranges::copy(array.type.decode(&bytes.at(offset)), std::back_inserter(numbers));
  }
  return numbers;
}

inline std::vector<double> values_of(const StoredArray& array) {
  std::vector<double> values;
  for (const Number number : numbers_of(array)) values.push_back(number.to_double());
  return values;
}

inline void read_everything(const std::filesystem::path& path) {
  for (const StoredArray& array : describe_array_file(path).arrays) numbers_of(array);
}

using Values = std::vector<double>;

// The fixture for files that a test writes itself.
class FileTest : public testing::Test {
 protected:
  StoredArray only_array(const std::string& name, const std::string& bytes,
                         const FileReading& reading = {}) {
    return describe_array_file(folder.write(name, bytes), reading).arrays.at(0);
  }
  testing::AssertionResult refuses_file(const std::string& name, const std::string& bytes,
                                        std::initializer_list<std::string_view> parts,
                                        const FileReading& reading = {}) {
    return refuses([&] { values_of(only_array(name, bytes, reading)); }, parts);
  }
  static StoredArray sample_array(const std::string& name) {
    return describe_array_file(sample(name)).arrays.at(0);
  }

  TemporaryFolder folder;
};

inline std::vector<double> counting(int count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

}  // namespace gridscope
