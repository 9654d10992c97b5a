// Folds many tasks into one result on either back end, in a fixed order, so that runs repeat.
#pragma once

#include "gpu/array/paging.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/device/device.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {

inline constexpr int64_t items_per_task = 4096;

// The threads that share a task: a warp on CUDA, and one thread on the CPU.
struct Team {
  int member = 0;
  int size = 1;
};

// Tasks [first, first + count).
struct TaskRange {
  int64_t first = 0;
  int64_t count = 0;
};

// Calls `run` on batches that each take a fraction of a second, so that long work can be cancelled.
void in_batches(const Device& device, int64_t tasks, Progress& progress, const char* label,
                const std::function<void(TaskRange)>& run, const Needs& needs = {});

// For tasks that take the elements of this layout in logical order.
Need need_of_tasks(const Pager* pager, const Layout& layout);

namespace on_cuda {
// A .cu file instantiates this for each kernel: see cuda/reduce.cuh.
template <class Kernel>
std::vector<typename Kernel::Result> partial_results(Device&, TaskRange, const Kernel&);
}  // namespace on_cuda

template <class Kernel>
std::vector<typename Kernel::Result> partial_results(Device& device, TaskRange tasks,
                                                     const Kernel& kernel) {
  if constexpr (with_cuda) {
    if (device.is_cuda()) return on_cuda::partial_results(device, tasks, kernel);
  }
  constexpr int64_t group = 16;
  std::vector<typename Kernel::Result> partials(divide_up(tasks.count, group));
  parallel_for(std::ssize(partials), 1, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin * group; task < std::min(end * group, tasks.count); ++task) {
      kernel(tasks.first + task, Team{}, partials[task / group]);
    }
  });
  return partials;
}

// kernel(task, team, result) adds a member's share of a task to a Kernel::Result, which has
// `merge`.
template <class Kernel>
Kernel::Result reduce(Device& device, int64_t tasks, const Kernel& kernel, Progress& progress,
                      const Needs& needs = {}) {
  typename Kernel::Result total;
  in_batches(
      device, tasks, progress, Kernel::label,
      [&](TaskRange batch) {
        for (const auto& partial : partial_results(device, batch, kernel)) total.merge(partial);
      },
      needs);
  return total;
}

// Calls visit(i) for this member's share of a task's items, out of `count` in all tasks.
template <class Visit>
GS_HD void for_share(int64_t task, Team team, int64_t count, const Visit& visit) {
  const int64_t first = task * items_per_task;
  const int64_t end = count - first < items_per_task ? count : first + items_per_task;
  for (int64_t i = first + team.member; i < end; i += team.size) visit(i);
}

}  // namespace gridscope
