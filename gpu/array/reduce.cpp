#include "gpu/array/reduce.hpp"

namespace gridscope {

void in_batches(const Device& device, int64_t tasks, Progress& progress, const char* label,
                const std::function<void(TaskRange)>& run) {
  const int64_t batch = device.is_cuda() ? 1 << 22 : 1 << 12;
  for (int64_t first = 0; first < tasks; first += batch) {
    if (first > 0) progress.report(label, static_cast<double>(first) / tasks);
    run({first, std::min(batch, tasks - first)});
  }
}

}  // namespace gridscope
