#include "gpu/array/reduce.hpp"

namespace gridscope {

void in_batches(const Device& device, int64_t tasks, Progress& progress, const char* label,
                const std::function<void(TaskRange)>& run, const Needs& needs) {
  const int64_t batch = device.is_cuda() ? 1 << 22 : 1 << 12;
  for (int64_t first = 0; first < tasks; first += batch) {
    in_pieces(first, std::min(first + batch, tasks), needs, [&](int64_t begin, int64_t end) {
      if (begin > 0) progress.report(label, static_cast<double>(begin) / tasks);
      run({begin, end - begin});
    });
  }
}

Need need_of_tasks(const Pager* pager, const Layout& layout) {
  return {pager, [layout](Reach& reach, int64_t begin, int64_t end) {
            reach.add(layout, begin * items_per_task, end * items_per_task);
          }};
}

}  // namespace gridscope
