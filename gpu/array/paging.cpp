#include "gpu/array/paging.hpp"

#include <algorithm>

#include "gpu/core/progress.hpp"

namespace gridscope {

void Reach::add(ByteRange range) {
  range.begin = std::max<int64_t>(range.begin, 0);
  if (is_over() || range.begin >= range.end) return;
  const ByteRange units{range.begin / unit_bytes_, divide_up(range.end, unit_bytes_)};
  const int64_t shared =
      std::min(units.end, last_units_.end) - std::max(units.begin, last_units_.begin);
  size_bytes_ += (units.size() - std::max<int64_t>(shared, 0)) * unit_bytes_;
  last_units_ = units;
  ranges_.push_back(range);
}

// Axes whose steps leave less than a unit between them make one run of bytes. The others repeat it.
void Reach::add(const Layout& layout) {
  if (layout.count() == 0) return;
  std::vector<std::pair<int64_t, int64_t>> axes;  // stride and extent
  axes.reserve(layout.rank);
  for (int axis = 0; axis < layout.rank; ++axis) {
    axes.emplace_back(std::abs(layout.strides_bytes[axis]), layout.extents[axis]);
  }
  std::ranges::sort(axes);
  const ByteRange span = layout.span();
  int64_t run_bytes = layout.element_bytes;
  Layout starts{.offset_bytes = span.begin};
  for (const auto& [stride_bytes, extent] : axes) {
    if (starts.rank == 0 && stride_bytes < run_bytes + unit_bytes_) {
      run_bytes += (extent - 1) * stride_bytes;
    } else {
      starts.extents.at(starts.rank) = extent;
      starts.strides_bytes.at(starts.rank++) = stride_bytes;
    }
  }
  if (starts.count() > span.size() / unit_bytes_) return add(span);
  for (int64_t run = 0; run < starts.count() && !is_over(); ++run) {
    const int64_t begin = starts.offset_of_flat(run);
    add(ByteRange{begin, begin + run_bytes});
  }
}

// A range of flat indices is the end of one slice, some whole slices, and the start of another.
void Reach::add(const Layout& layout, int64_t first, int64_t end) {
  end = std::min(end, layout.count());
  if (first >= end) return;
  if (end - first == layout.count()) return add(layout);
  const int64_t each = layout.count() / layout.extents[0];
  const auto slices = [&](int64_t number, int64_t count) {
    Layout part = layout;
    part.offset_bytes += number * layout.strides_bytes[0];
    part.extents[0] = count;
    return part;
  };
  const auto add_within = [&](int64_t number) {
    Layout slice = slices(number, 1);
    std::shift_left(slice.extents.begin(), slice.extents.end(), 1);
    std::shift_left(slice.strides_bytes.begin(), slice.strides_bytes.end(), 1);
    --slice.rank;
    add(slice, std::max<int64_t>(first - number * each, 0), end - number * each);
  };
  const int64_t first_whole = divide_up(first, each);
  const int64_t end_whole = end / each;
  if (first % each != 0) add_within(first / each);
  if (first_whole < end_whole) add(slices(first_whole, end_whole - first_whole));
  if (end % each != 0 && first_whole <= end_whole) add_within(end_whole);
}

void in_pieces(int64_t begin, int64_t end, const Needs& needs,
               const std::function<void(int64_t begin, int64_t end)>& run) {
  if (begin >= end) return;
  std::vector<std::pair<const Pager*, Reach>> reaches;
  for (const auto& [pager, add] : needs) {
    if (pager == nullptr) continue;
    stop_if_cancelled();
    Reach reach = end - begin == 1 ? Reach(1 << 20) : pager->piece();
    add(reach, begin, end);
    if (reach.is_over()) {
      const int64_t middle = begin + (end - begin) / 2;
      in_pieces(begin, middle, needs, run);
      return in_pieces(middle, end, needs, run);
    }
    reaches.emplace_back(pager, std::move(reach));
  }
  for (const auto& [pager, reach] : reaches) pager->begin_piece();
  for (const auto& [pager, reach] : reaches) pager->bring(reach.ranges());
  run(begin, end);
}

}  // namespace gridscope
