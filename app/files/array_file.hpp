// Lists the arrays in a data file. Only headers are read, and each is checked against the file.
#pragma once

#include <optional>

#include "app/files/stored_array.hpp"

namespace gridscope {

// .npy, .npz, .safetensors, PNG, JPEG, EXR, PGM or PPM, told by content and then by extension.
ArrayFile describe_array_file(const std::filesystem::path& path);

// Whether the file is in one of those formats. Anything else can only be a raw dump.
bool describes_itself(const std::filesystem::path& path);
std::vector<std::string> array_file_extensions();  // ".npy", ...

// Refuses a layout that leaves a file of this size.
void check_raw_layout(const Type& type, const Layout& layout, int64_t size_bytes);
// The whole file is the source, so the layout's offsets are the file's.
StoredArray describe_raw_file(const std::filesystem::path& path, const Type& type,
                              const Layout& layout);

// Runs `action`, and puts the file's name in front of what it refuses.
void naming_file(const std::filesystem::path& path, const std::function<void()>& action);

// A small array, whole, in host memory.
struct HostArray {
  Type type;
  Layout layout;
  std::vector<std::byte> bytes;

  // Lane 0 of the element that is number `flat` in logical order.
  double value(int64_t flat) const {
    return load_double(type.scalar(), bytes.data() + layout.offset_of_flat(flat));
  }
};

// Refuses a file of several members, and one whose data is larger than `most_bytes`.
HostArray read_host_array(const std::filesystem::path& path, int64_t most_bytes = int64_t{1} << 32);

}  // namespace gridscope
