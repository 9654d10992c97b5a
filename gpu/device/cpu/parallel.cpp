#include "gpu/device/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace gridscope {

void parallel_for(int64_t count, int64_t grain, const std::function<void(int64_t, int64_t)>& body) {
  using Range = tbb::blocked_range<int64_t>;
  tbb::parallel_for(Range(0, count, grain),
                    [&](const Range& part) { body(part.begin(), part.end()); });
}

int host_thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace gridscope
