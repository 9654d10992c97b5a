// Lists the arrays in a data file. Only headers are read, and each is checked against the file.
#pragma once

#include <optional>

#include "app/files/stored_array.hpp"

namespace gridscope {

// What the user says about a file's contents.
struct FileReading {
  std::optional<Type> type;
  std::optional<Index> shape;
  std::optional<Index> strides_bytes;
  std::optional<int64_t> offset_bytes;  // given, it makes any file a raw dump

  bool empty() const { return !type && !shape && !strides_bytes && !offset_bytes; }
};

// The format is told by content, and then by extension. The result has at least one array.
ArrayFile describe_array_file(const std::filesystem::path& path, const FileReading& reading = {});

// Whether the file has a format, be it one that is refused. Anything else can only be a raw dump.
bool describes_itself(const std::filesystem::path& path);
std::vector<std::string> array_file_extensions();  // of those that are read: ".npy", ...

// Refuses a layout that leaves a file of this size.
void check_raw_layout(const Type& type, const Layout& layout, int64_t size_bytes);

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
