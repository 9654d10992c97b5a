#include "app/files/stored_array.hpp"

#include <algorithm>

#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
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

std::shared_ptr<const ByteSource> source_of(std::vector<std::byte> bytes) {
  const auto all = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
  return std::make_shared<ByteSource>(std::ssize(*all), 1, [all]() -> ByteReader {
    return [all, next = all->begin()](std::span<std::byte> into) mutable {
      next = std::ranges::copy_n(next, std::ssize(into), into.begin()).in;
    };
  });
}

ByteReader swapping_byte_order(ByteReader read, int64_t scalar_bytes) {
  return [read = std::move(read), scalar_bytes](std::span<std::byte> into) {
    read(into);
    swap_byte_order(into, scalar_bytes);
  };
}

std::shared_ptr<const ByteSource> widened_from_fp4(const ByteSource& packed) {
  const auto widen = [](unsigned nibble) {
    // 0, 0.5, 1, 1.5, 2, 3, 4 and 6.
    constexpr std::array<uint8_t, 8> magnitudes{0x00, 0x30, 0x38, 0x3C, 0x40, 0x44, 0x48, 0x4C};
    return static_cast<std::byte>((nibble & 8) << 4 | magnitudes[nibble & 7]);
  };
  return std::make_shared<ByteSource>(2 * packed.size_bytes, 2,
                                      [open = packed.open, widen]() -> ByteReader {
                                        return [read = open(), widen](std::span<std::byte> into) {
                                          read(into.first(into.size() / 2));
                                          for (int64_t i = std::ssize(into) / 2 - 1; i >= 0; --i) {
                                            const auto pair = std::to_integer<unsigned>(into[i]);
                                            into[2 * i] = widen(pair);
                                            into[2 * i + 1] = widen(pair >> 4);
                                          }
                                        };
                                      });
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

void add_stored_grid(ArrayFile& file, const std::string& name,
                     std::shared_ptr<const ByteSource> source, const std::string& reason) {
  const auto is_taken = [&](const std::string& member) {
    return std::ranges::count(file.arrays, member, &StoredArray::member) != 0 ||
           std::ranges::count(file.skipped, member, &SkippedMember::member) != 0;
  };
  constexpr std::size_t most_grids = 1024;
  const std::size_t position = file.arrays.size() + file.skipped.size() + 1;
  if (position > most_grids) refuse("it has over {} grids, which is the limit", most_grids);
  const std::string stem = name.empty() ? fmt::format("grid{}", position) : name;
  std::string member = stem;
  for (int number = 2; is_taken(member); ++number) member = fmt::format("{}_{}", stem, number);
  file.has_members = true;
  if (!source) return file.skipped.push_back({member, reason});
  const Layout layout = Layout::dense(1, Index{source->size_bytes});
  file.arrays.push_back(
      {.member = member, .layout = layout, .source = std::move(source), .is_grid = true});
}

}  // namespace gridscope
