// Finds out whether the program waits for its host functions.
//
// CUDA orders nothing on the host after a host function, but the function may tell the host that
// the stream has got that far. So the stream is held up just before it. If the program starts more
// work meanwhile, that work cannot have waited. If it only sits still, it is taken to be waiting.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <thread>

#include "gpu/record/cuda/api_calls.hpp"
#include "gpu/record/cuda/channel.hpp"

namespace gridscope::record {

class HostFunctions {
 public:
  explicit HostFunctions(Channel& channel) : channel_(channel) {}

  // The number of threads that are inside the driver, and so are not waiting for a host function.
  std::atomic<int> threads_in_calls = 0;

  // Call it before the program's function, or a graph that has one, goes on the stream. It is not
  // held up if the program has waited at this stack before. Returns whether it is.
  bool hold(CUstream stream, uint32_t stack);
  // An event for the caller to record where a function of this thread's `hold` will run.
  uint64_t add_function();
  // At the entry of a call that starts work, waits or frees.
  void release();
  // At the exit of every call. One that released a function alone is sure not to have waited.
  void end_call();

 private:
  struct Gate;
  struct Held {
    std::shared_ptr<Gate> gate;
    uint32_t stack = 0;
    std::vector<uint64_t> events;
  };

  static void wait_at(void* gate);

  Channel& channel_;
  // Other threads' calls come between the entry and the exit of one, and must not release its hold.
  std::map<std::thread::id, Held> in_calls_;
  std::vector<Held> held_;
  std::vector<uint64_t> released_;  // events
  std::set<uint32_t> waiting_stacks_;
  uint64_t events_ = 0;
};

}  // namespace gridscope::record
