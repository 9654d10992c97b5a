#include "app/workspace/recording/uncaptured.hpp"

#include "app/workspace/recording/recording.hpp"
#include "gpu/memset/byte_set.hpp"

namespace gridscope {
namespace {

int64_t element_bytes_among(std::span<const Footprint> pieces, const Layout& layout) {
  if (pieces.empty()) return 0;
  int64_t bytes = 0;
  for (const Footprint& elements : footprints_of(layout)) {
    bytes += elements.size_bytes() - uncovered_bytes(elements, pieces).bytes;
  }
  return bytes;
}

}  // namespace

const char* no_value_label(const Workspace& workspace) {
  return workspace.get<Recording>().program.empty() ? "never written" : "unwritten or unknown";
}

std::vector<Footprint> uncaptured_pieces(const Workspace& workspace, const Array& array,
                                         EventId event) {
  if (workspace.get<Recording>().program.empty() || array.layout.count() == 0) return {};
  const Allocation& allocation = workspace.allocation_of(array);
  const Footprint span = footprint_of(array.layout.span());
  std::vector<Cover> writes;  // newest first
  for (int64_t i = allocation.touches_until(event) - 1; i >= 0; --i) {
    const Access& access = allocation.touches[i].access();
    if (!access.writes() || !may_overlap(access.footprint, span)) continue;
    writes.push_back({access.footprint, is_uncaptured(access)});
    if (surely_contains(access.footprint, span)) break;
  }
  return bytes_under(span, writes, false, every_piece).pieces;
}

int64_t uncaptured_bytes(const Workspace& workspace, const Array& array, EventId event) {
  return element_bytes_among(uncaptured_pieces(workspace, array, event), array.layout);
}

void HeldView::leave_out_uncaptured(Device& device, const Workspace& workspace, const Array& array,
                                    EventId event) {
  std::vector<Footprint> pieces = uncaptured_pieces(workspace, array, event);
  unknown_bytes = element_bytes_among(pieces, array.layout);
  const int64_t shift_bytes = view.layout.offset_bytes - array.layout.offset_bytes;
  for (Footprint& piece : pieces) piece.offset_bytes += shift_bytes;
  view.gaps = upload_gaps(device, std::move(pieces), view.allocation, gap_table);
}

HeldView known_part(Engine& engine, const Array& array) {
  HeldView known{engine.view(array)};
  known.leave_out_uncaptured(engine.device(), engine.workspace, array, engine.workspace.cursor);
  return known;
}

HeldView known_part(Engine& engine, std::string_view name) {
  return known_part(engine, engine.workspace.arrays.at(name));
}

}  // namespace gridscope
