#include "gpu/memset/refill.hpp"

#include <ranges>

#include "gpu/device/for_each.hpp"

namespace gridscope {

void refill(Device& device, std::byte* allocation, const Footprint& footprint, uint32_t pattern,
            ByteRange range) {
  const auto rows = std::views::iota(int64_t{0}, footprint.rows * footprint.slices);
  const auto rows_where = [&](const auto& holds) -> int64_t {
    return std::ranges::partition_point(rows, holds) - rows.begin();
  };
  const int64_t first = rows_where([&](int64_t i) { return footprint.row(i).end <= range.begin; });
  const int64_t last = rows_where([&](int64_t i) { return footprint.row(i).begin < range.end; });
  const int64_t width_bytes = std::min(footprint.width_bytes, range.size());
  if (first >= last || width_bytes == 0) return;

  constexpr int64_t bytes_per_task = 256 << 10;
  const int64_t part_bytes = device.is_cuda() ? 16 : bytes_per_task;
  const RefillKernel kernel{
      allocation, footprint, pattern, range, first, part_bytes, divide_up(width_bytes, part_bytes)};
  const int64_t items = (last - first) * kernel.parts_in_row;
  const int64_t grain = divide_up(bytes_per_task, width_bytes);
  if (device.is_cuda() || items > grain) return for_each(device, items, kernel, grain);
  for (int64_t item = 0; item < items; ++item) kernel(item);  // too small to share out
}

}  // namespace gridscope
