#include "gpu/memset/executable_graph.hpp"

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

void check_memset_update(Memset before, Memset after) {
  using enum MemsetField;
  for (const MemsetField field : {height, width, element_size, pitch}) {
    const int64_t was = field_of(before, field);
    const int64_t now = field_of(after, field);
    if (was == now || (before.height == 1 && field != height)) continue;
    refuse(
        "CUDA cannot change the {} of an instantiated {} memset node (from {} to {}); keep it, "
        "or edit the node and instantiate the graph again",
        name_of(field), before.height == 1 ? "1D" : "2D", was, now);
  }
}

}  // namespace

void check_update(const Work& instantiated, const Work& next) {
  if (instantiated.index() != next.index()) {
    refuse("CUDA cannot change the kind of an instantiated node; remove it and add another");
  }
  if (const auto* before = std::get_if<MemsetWork>(&instantiated)) {
    check_memset_update(before->memset, std::get<MemsetWork>(next).memset);
  }
  if (const auto* before = std::get_if<CopyWork>(&instantiated)) {
    const int64_t rows = std::max(before->to.rows, std::get<CopyWork>(next).to.rows);
    if (rows == 1 || *before == std::get<CopyWork>(next)) return;
    refuse(
        "CUDA updates an instantiated copy node only from one row to one row, and this has {} "
        "rows; edit the node and instantiate the graph again",
        rows);
  }
}

std::unique_ptr<ExecutableGraph> instantiate(Device& device, std::span<const WorkNode> nodes) {
  if constexpr (with_cuda) {
    if (device.is_cuda()) return on_cuda::instantiate(device, nodes);
  }
  return on_cpu::instantiate(device, nodes);
}

}  // namespace gridscope
