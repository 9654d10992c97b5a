#include "app/workspace/element.hpp"

#include "app/workspace/recording/uncaptured.hpp"

namespace gridscope {
namespace {

void find_writers(const Allocation& allocation, EventId cursor, const Type& type,
                  Element& element) {
  std::vector<int64_t> unwritten;
  for (const Lane& lane : type.lanes()) {
    for (int i = 0; i < size_of(lane.scalar); ++i) {
      unwritten.push_back(element.offset_bytes + lane.offset_bytes + i);
    }
  }
  for (int64_t i = allocation.touches_until(cursor) - 1; i >= 0 && !unwritten.empty(); --i) {
    const Touch& touch = allocation.touches[i];
    const Access& access = touch.access();
    if (!access.writes()) continue;
    const auto covered = [&](int64_t byte) { return access.footprint.contains(byte); };
    if (std::erase_if(unwritten, covered) == 0) continue;
    if (!element.writer) element.writer = touch.event;
    element.is_unknown = element.is_unknown || is_uncaptured(access);
  }
  element.written = (unwritten.empty() && !element.is_unknown) || !allocation.lender.empty();
}

}  // namespace

Element read_element(Engine& engine, const Array& array, int64_t flat) {
  const ArrayView view = engine.view(array);
  Element element{.index = array.layout.index_of_flat(flat),
                  .offset_bytes = array.layout.offset_of_flat(flat)};
  element.bytes = engine.device().download_vector(view.allocation + element.offset_bytes,
                                                  array.type.size_bytes());
  element.lanes = array.type.decode(element.bytes.data());
  find_writers(engine.workspace.allocation_of(array), engine.workspace.cursor, array.type, element);
  return element;
}

std::vector<std::byte> encode_scalars(const Type& type, std::span<const std::string> scalars) {
  std::vector<std::byte> bytes;
  for (int64_t i = 0; i < std::ssize(scalars); ++i) {
    const int64_t start = i / type.lane_count() * type.size_bytes();
    const Lane& lane = type.lanes()[i % type.lane_count()];
    const bool completes = (i + 1) % type.lane_count() == 0;
    bytes.resize(start + (completes ? type.size_bytes() : lane.offset_bytes + size_of(lane.scalar)),
                 std::byte{unwritten_byte});
    Number::parse(lane.scalar, scalars[i]).store(&bytes[start + lane.offset_bytes]);
  }
  return bytes;
}

}  // namespace gridscope
