// The thread that owns the engine while a window is open. It also plays the simulation.
#pragma once

#include <condition_variable>
#include <thread>

#include "app/commands/link.hpp"

namespace gridscope {

class Worker final : public Link {
 public:
  // `wake` is called on the worker's thread whenever there is something new to draw.
  Worker(Interpreter& interpreter, std::function<void()> wake);
  // Cancels what is running, and drops what is waiting.
  ~Worker() override;

  Published published() override;
  bool is_busy() const override { return busy_; }

 private:
  using Clock = std::chrono::steady_clock;

  void submit(Task&& task) override;
  void work(const std::stop_token& stop);
  std::deque<Task> wait_for_tasks(const std::stop_token& stop);
  void perform(const std::function<void()>& action);
  bool is_playing() const { return workspace().playing && published_.fatal_error.empty(); }

  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable_any has_tasks_;
  std::deque<Task> tasks_;
  Published published_;
  std::atomic<bool> busy_ = false;
  Clock::time_point next_frame_;
  std::jthread thread_;
};

}  // namespace gridscope
