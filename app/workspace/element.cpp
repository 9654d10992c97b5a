#include "app/workspace/element.hpp"

#include "gpu/core/byte_set.hpp"

namespace gridscope {
namespace {

void find_writers(const Allocation& allocation, EventId cursor, const Array& array,
                  Element& element) {
  const Type& type = array.type;
  std::vector<Footprint> caught_up;
  std::vector<int64_t> unwritten;
  for (const Lane& lane : type.lanes()) {
    for (int i = 0; i < size_of(lane.scalar); ++i) {
      unwritten.push_back(element.offset_bytes + lane.offset_bytes + i);
    }
  }
  const ByteRange bytes{element.offset_bytes, element.offset_bytes + type.size_bytes()};
  allocation.accesses.scan_writes(cursor, bytes, [&](const AccessRef& write) {
    const auto covered = [&](int64_t byte) { return write->footprint.contains(byte); };
    if (write->only_fetches()) caught_up.push_back(write->footprint);
    if (write.event->id < array.from) return false;
    if (write->only_fetches() || std::erase_if(unwritten, covered) == 0) return true;
    if (!element.writer) element.writer = write.event;
    element.is_unknown =
        element.is_unknown ||
        (write->is_uncaptured() && uncovered_bytes(footprint_of(bytes), caught_up).bytes != 0);
    return !unwritten.empty();
  });
  element.written = (unwritten.empty() && !element.is_unknown) || !allocation.owner.empty();
}

}  // namespace

Element read_element(Engine& engine, const Array& array, int64_t flat) {
  Element element{.index = array.layout.index_of_flat(flat),
                  .offset_bytes = array.layout.offset_of_flat(flat)};
  element.bytes =
      engine.read(array, {element.offset_bytes, element.offset_bytes + array.type.size_bytes()});
  element.lanes = array.type.decode(element.bytes.data());
  find_writers(engine.workspace.allocation_of(array), engine.workspace.cursor, array, element);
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
