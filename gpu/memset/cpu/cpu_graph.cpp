// Memsets and graphs without a card: nodes run one after another, each over all cores.
#include <cstring>

#include "gpu/device/parallel.hpp"
#include "gpu/memset/executable_graph.hpp"

namespace gridscope::on_cpu {
namespace {

constexpr int64_t bytes_per_task = 1 << 20;

// Calls body(row, begin, end) on parts of the rows; begin and end count from the row's start.
template <class Body>
void for_each_run(const Footprint& footprint, const Body& body) {
  const int64_t parts = divide_up(footprint.width_bytes, bytes_per_task);
  if (parts == 0) return;
  parallel_for(footprint.rows * footprint.slices * parts,
               divide_up(bytes_per_task, footprint.width_bytes), [&](int64_t first, int64_t last) {
                 for (int64_t i = first; i < last; ++i) {
                   const int64_t begin = i % parts * bytes_per_task;
                   body(i / parts, begin, std::min(begin + bytes_per_task, footprint.width_bytes));
                 }
               });
}

void run(const MemsetWork& work) { on_cpu::run_memset(work.allocation, work.memset); }

void run(const CopyWork& work) {
  for_each_run(work.to, [&](int64_t row, int64_t begin, int64_t end) {
    std::memcpy(work.to_allocation + work.to.row(row).begin + begin,
                work.from_allocation + work.from.row(row).begin + begin, end - begin);
  });
}

void run(const ElementKernel& kernel) {
  parallel_for(kernel.out_layout.count(), 4096, [&](int64_t begin, int64_t end) {
    for (int64_t flat = begin; flat < end; ++flat) kernel(flat);
  });
}

class CpuGraph final : public ExecutableGraph {
 public:
  explicit CpuGraph(std::span<const WorkNode> nodes) {
    for (const WorkNode& node : nodes) nodes_.push_back({node.work});
  }

  void update(int node, const Work& work) override { nodes_.at(node).work = work; }
  void set_enabled(int node, bool enabled) override { nodes_.at(node).enabled = enabled; }

  void launch() override {
    for (const Node& node : nodes_) {
      if (node.enabled) std::visit([](const auto& work) { run(work); }, node.work);
    }
  }

 private:
  struct Node {
    Work work;
    bool enabled = true;
  };
  std::vector<Node> nodes_;
};

}  // namespace

void run_memset(std::byte* allocation, const Memset& memset) {
  const Footprint footprint = memset.footprint();
  for_each_run(footprint, [&](int64_t row, int64_t begin, int64_t end) {
    std::byte* at = allocation + footprint.row(row).begin + begin;
    const int64_t count = (end - begin) / memset.element_bytes;
    if (memset.element_bytes == 4) {
      std::fill_n(reinterpret_cast<uint32_t*>(at), count, memset.value);
    } else if (memset.element_bytes == 2) {
      std::fill_n(reinterpret_cast<uint16_t*>(at), count, static_cast<uint16_t>(memset.value));
    } else {
      std::memset(at, static_cast<uint8_t>(memset.value), count);
    }
  });
}

std::unique_ptr<ExecutableGraph> instantiate(Device& /*device*/, std::span<const WorkNode> nodes) {
  return std::make_unique<CpuGraph>(nodes);
}

}  // namespace gridscope::on_cpu
