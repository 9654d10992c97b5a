#include "app/workspace/memsets/map_settings.hpp"

namespace gridscope {

MapSettings MemoryMaps::settings_of(const std::string& array) const {
  const auto found = settings.find(array);
  return found == settings.end() ? MapSettings{} : found->second;
}

MapColoring coloring_of(const Workspace& workspace, const Array& array) {
  if (const auto chosen = workspace.get<MemoryMaps>().settings_of(array.name).coloring) {
    return *chosen;
  }
  const Allocation& allocation = workspace.allocation_of(array);
  const bool has_memset = std::ranges::any_of(allocation.touches, [](const Touch& touch) {
    return touch.event->kind == EventKind::memset;
  });
  const bool by_state = allocation.lender.empty() && (has_memset || allocation.touches.empty());
  if (by_state) return MapColoring::state;
  return array.type.is_struct() ? MapColoring::field : MapColoring::value;
}

}  // namespace gridscope
