#include "gpu/array/sectors.hpp"

#include <fmt/format.h>

#include "gpu/core/text.hpp"

namespace gridscope {

std::vector<TypePart> parts_of(const Type& type) {
  std::vector<TypePart> parts;
  for (const Field& field : type.fields()) {
    std::string spelled = field.type.is_struct() ? "struct" : field.type.name();
    for (const int64_t extent : field.extents) spelled += fmt::format("[{}]", extent);
    parts.push_back(
        {field.name, spelled, {field.offset_bytes, field.offset_bytes + field.size_bytes()}});
  }
  for (int lane = 0; lane < type.lane_count() && !type.is_struct(); ++lane) {
    const int64_t begin = type.lanes()[lane].offset_bytes;
    parts.push_back(
        {type.lane_name(lane), name_of(type.scalar()), {begin, begin + size_of(type.scalar())}});
  }
  return parts;
}

WarpRead warp_read(const Layout& layout, const Index& first, int axis, ByteRange part) {
  const int64_t start = layout.offset_of(first);
  const int64_t left = layout.rank == 0 ? 1 : layout.extents[axis] - first[axis];
  WarpRead read;
  for (int thread = 0; thread < std::min<int64_t>(left, warp_threads); ++thread) {
    const int64_t element = thread == 0 ? start : start + thread * layout.strides_bytes[axis];
    read.threads.push_back({element + part.begin, element + part.end});
  }
  std::vector<ByteRange> rising = read.threads;
  std::ranges::sort(rising, {}, &ByteRange::begin);
  int64_t counted_bytes = 0;  // all below this is accounted for
  for (const auto [begin, end] : rising) {
    read.wanted_bytes += end - std::max(begin, counted_bytes);
    read.sectors += divide_up(end, sector_bytes) -
                    std::max(begin / sector_bytes, divide_up(counted_bytes, sector_bytes));
    counted_bytes = end;
  }
  return read;
}

}  // namespace gridscope
