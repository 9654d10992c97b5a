#include "gpu/array/elements.hpp"

#include "gpu/device/for_each.hpp"

namespace gridscope {

Layout merge_axes(const Layout& layout) {
  Layout merged{.element_bytes = layout.element_bytes, .offset_bytes = layout.offset_bytes};
  for (int axis = 0; axis < layout.rank && layout.count() > 1; ++axis) {
    const int64_t extent = layout.extents[axis];
    const int64_t stride = layout.strides_bytes[axis];
    if (extent == 1) continue;
    const bool continues =
        merged.rank > 0 && merged.strides_bytes[merged.rank - 1] == extent * stride;
    if (!continues) merged.extents[merged.rank++] = 1;
    merged.extents[merged.rank - 1] *= extent;
    merged.strides_bytes[merged.rank - 1] = stride;
  }
  if (merged.rank == 0) {
    merged.extents[merged.rank++] = layout.count();
    merged.strides_bytes[0] = layout.element_bytes;
  }
  return merged;
}

std::optional<Footprint> as_rows(const Layout& layout) {
  Layout rows = merge_axes(layout);
  Footprint footprint{.offset_bytes = layout.offset_bytes, .width_bytes = layout.element_bytes};
  if (rows.strides_bytes[rows.rank - 1] == layout.element_bytes) {
    footprint.width_bytes *= rows.extents[--rows.rank];
  }
  if (rows.rank == 0) return footprint;
  if (rows.rank > 1 || rows.strides_bytes[0] < footprint.width_bytes) return std::nullopt;
  footprint.rows = rows.extents[0];
  footprint.pitch_bytes = rows.strides_bytes[0];
  return footprint;
}

void copy_elements(Device& device, const std::byte* from, const Layout& from_layout, std::byte* to,
                   const Layout& to_layout) {
  for_each(device, to_layout.count(),
           CopyElementsKernel{from, merge_axes(from_layout), 0, to, merge_axes(to_layout)});
}

std::vector<std::byte> download_elements(Device& device, const ArrayView& array, int64_t first,
                                         int64_t count) {
  const int64_t size_bytes = count * array.layout.element_bytes;
  if (count == 0) return {};
  if (array.pager) {
    ArrayView present = array;
    present.pager = nullptr;
    std::vector<std::byte> all;
    const auto add = [&](Reach& reach, int64_t begin, int64_t end) {
      reach.add(array.layout, begin, end);
    };
    in_pieces(first, first + count, {{array.pager.get(), add}}, [&](int64_t begin, int64_t end) {
      const std::vector<std::byte> piece = download_elements(device, present, begin, end - begin);
      all.insert(all.end(), piece.begin(), piece.end());
    });
    return all;
  }
  if (array.layout.is_dense() || count == 1) {
    return device.download_vector(array.allocation + array.layout.offset_of_flat(first),
                                  size_bytes);
  }
  std::byte* dense = device.scratch(size_bytes);
  for_each(device, count,
           CopyElementsKernel{array.allocation, merge_axes(array.layout), first, dense,
                              Layout::dense(array.layout.element_bytes, Index{count})});
  return device.download_vector(dense, size_bytes);
}

}  // namespace gridscope
