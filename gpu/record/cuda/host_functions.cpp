#include "gpu/record/cuda/host_functions.hpp"

#include <condition_variable>
#include <utility>

namespace gridscope::record {

struct HostFunctions::Gate {
  enum class State { shut, opened, waited_for };

  const std::atomic<int>& threads_in_calls;
  State state = State::shut;
  std::mutex mutex;
  std::condition_variable changed;
};

// It runs on the driver's thread, and always ends: a call may be blocked behind it.
void HostFunctions::wait_at(void* data) {
  constexpr std::chrono::milliseconds patience(30);
  const std::unique_ptr<std::shared_ptr<Gate>> owner(static_cast<std::shared_ptr<Gate>*>(data));
  Gate& gate = **owner;
  std::unique_lock lock(gate.mutex);
  if (!gate.changed.wait_for(lock, patience, [&] { return gate.state != Gate::State::shut; }))
    gate.state = gate.threads_in_calls > 0 ? Gate::State::opened : Gate::State::waited_for;
}

bool HostFunctions::hold(CUstream stream, uint32_t stack) {
  const auto gate = std::make_shared<Gate>(threads_in_calls);
  in_calls_[std::this_thread::get_id()] = {gate, stack};
  if (waiting_stacks_.contains(stack)) {
    gate->state = Gate::State::waited_for;
    return false;
  }
  auto* owner = new std::shared_ptr(gate);
  if (cuLaunchHostFunc(stream, wait_at, owner) == CUDA_SUCCESS) return true;
  delete owner;
  return false;
}

uint64_t HostFunctions::add_function() {
  // No handle of CUDA's is odd.
  return in_calls_.at(std::this_thread::get_id()).events.emplace_back(2 * ++events_ + 1);
}

void HostFunctions::release() {
  for (const auto& [gate, stack, events] : std::exchange(held_, {})) {
    const std::scoped_lock lock(gate->mutex);
    if (gate->state != Gate::State::waited_for) {
      gate->state = Gate::State::opened;
      gate->changed.notify_one();
      released_.insert(released_.end(), events.begin(), events.end());
      continue;
    }
    waiting_stacks_.insert(stack);
    for (const uint64_t event : events)
      channel_.send(Ordering{.kind = Ordering::Kind::event_done, .event = event});
    channel_.note_limit(
        "The program made no CUDA call until a host function had run, so it is taken to have "
        "waited for that.");
  }
}

void HostFunctions::end_call() {
  if (auto own = in_calls_.extract(std::this_thread::get_id()))
    held_.push_back(std::move(own.mapped()));
  for (const uint64_t event : std::exchange(released_, {}))
    channel_.send(Ordering{.kind = Ordering::Kind::event_may_be_done, .event = event});
}

}  // namespace gridscope::record
