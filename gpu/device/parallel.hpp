// Loops over all host cores.
#pragma once

#include <cstdint>
#include <functional>

namespace gridscope {

// Calls body(begin, end) on parts of [0, count) of about `grain` items or more, in any order.
// In an Interruptible scope, it may stop between two of them.
void parallel_for(int64_t count, int64_t grain, const std::function<void(int64_t, int64_t)>& body);

int host_thread_count();

}  // namespace gridscope
