#include "app/workspace/recording/uncaptured.hpp"

#include "app/workspace/recording/recording.hpp"
#include "gpu/memset/byte_set.hpp"

namespace gridscope {

const char* no_value_label(const Workspace& workspace) {
  return workspace.get<Recording>().program.empty() ? "never written" : "unwritten or unknown";
}

std::vector<Footprint> uncaptured_pieces(const Workspace& workspace, const Array& array,
                                         EventId event) {
  if (workspace.get<Recording>().program.empty() || array.layout.count() == 0) return {};
  const Allocation& allocation = workspace.allocation_of(array);
  const Footprint span = footprint_of(array.layout.span());
  std::vector<const Access*> writes;  // newest first
  for (int64_t i = allocation.touches_until(event) - 1; i >= 0; --i) {
    const Access& access = allocation.touches[i].access();
    if (!access.writes() || !may_overlap(access.footprint, span)) continue;
    writes.push_back(&access);
    if (surely_contains(access.footprint, span)) break;
  }
  while (!writes.empty() && !is_uncaptured(*writes.back())) writes.pop_back();

  std::vector<Footprint> pieces;
  std::vector<Footprint> open{span};
  for (const Access* write : writes) {
    std::vector<Footprint> still_open;
    for (const Footprint& piece : open) {
      const Tally rest = uncovered_bytes(piece, {&write->footprint, 1}, every_piece);
      still_open.insert(still_open.end(), rest.pieces.begin(), rest.pieces.end());
      if (!is_uncaptured(*write) || rest.bytes == piece.size_bytes()) continue;
      std::ranges::move(uncovered_bytes(piece, rest.pieces, every_piece).pieces,
                        std::back_inserter(pieces));
    }
    open = std::move(still_open);
  }
  return pieces;
}

int64_t uncaptured_bytes(const Workspace& workspace, const Array& array, EventId event) {
  const std::vector<Footprint> pieces = uncaptured_pieces(workspace, array, event);
  if (pieces.empty()) return 0;
  int64_t bytes = 0;
  for (const Footprint& elements : footprints_of(array.layout)) {
    bytes += elements.size_bytes() - uncovered_bytes(elements, pieces).bytes;
  }
  return bytes;
}

}  // namespace gridscope
