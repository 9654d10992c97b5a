#include "gpu/array/gaps.hpp"

#include "gpu/device/device.hpp"

namespace gridscope {

Gaps upload_gaps(Device& device, std::vector<Footprint> pieces, const std::byte* origin,
                 Buffer& table) {
  if (pieces.empty()) return {};
  std::ranges::sort(pieces, {}, &Footprint::offset_bytes);
  std::vector<Gaps::Piece> sorted;
  sorted.reserve(pieces.size());
  int64_t reach_bytes = 0;
  for (const Footprint& piece : pieces) {
    reach_bytes = std::max(reach_bytes, piece.span().end);
    sorted.push_back({piece, reach_bytes});
  }
  table = device.upload_vector(sorted);
  return {origin, table.data<Gaps::Piece>(), std::ssize(sorted)};
}

}  // namespace gridscope
