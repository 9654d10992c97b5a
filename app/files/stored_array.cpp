#include "app/files/stored_array.hpp"

#include <algorithm>

#include "app/files/input_file.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {

ByteReader file_reader(const std::filesystem::path& path, int64_t offset_bytes) {
  return [file = std::make_shared<InputFile>(path), offset_bytes](auto into) mutable {
    // One core copies out of the page cache at a fraction of what the bus to a card carries.
    constexpr int64_t bytes_per_task = 2 << 20;
    parallel_for(std::ssize(into), bytes_per_task, [&](int64_t begin, int64_t end) {
      file->read(offset_bytes + begin, into.subspan(begin, end - begin));
    });
    offset_bytes += std::ssize(into);
  };
}

void swap_byte_order(std::span<std::byte> bytes, int64_t scalar_bytes) {
  for (int64_t at = 0; at < std::ssize(bytes); at += scalar_bytes) {
    std::ranges::reverse(bytes.subspan(at, scalar_bytes));
  }
}

StoredArray stored_image(Scalar scalar, int64_t height, int64_t width,
                         std::vector<std::string> channels, std::function<ByteReader()> open) {
  Index shape{height, width};
  if (channels.size() > 1) shape.push_back(std::ssize(channels));
  const Layout layout = Layout::dense(size_of(scalar), shape);
  return {.type = Type::vector(scalar),
          .layout = layout,
          .source = std::make_shared<ByteSource>(layout.span().end, layout.strides_bytes[0],
                                                 std::move(open)),
          .is_image = true,
          .channels = std::move(channels)};
}

std::vector<std::string> usual_channels(int count) {
  std::vector<std::string> names{"Y"};
  if (count >= 3) names = {"R", "G", "B"};
  if (count % 2 == 0) names.emplace_back("A");
  return names;
}

}  // namespace gridscope
