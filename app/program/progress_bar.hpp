// A bar on stderr for commands that take a while, if a person is watching it.
#pragma once

#include <unistd.h>

#include <condition_variable>
#include <thread>

#include "gpu/core/progress.hpp"

namespace gridscope {

// It is drawn for as long as this lives.
class ProgressBar {
 public:
  explicit ProgressBar(const Progress& progress) {
    if (isatty(STDERR_FILENO) == 0) return;
    thread_ = std::jthread([&progress](const std::stop_token& stop) { draw(progress, stop); });
  }

 private:
  static void draw(const Progress& progress, const std::stop_token& stop) {
    constexpr int width = 30;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    bool drawn = false;
    while (!std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(250),
                                                   [&] { return stop.stop_requested(); })) {
      const Progress::State state = progress.state();
      if (state.label.empty()) continue;
      const int full = static_cast<int>(std::clamp(state.fraction, 0.0, 1.0) * width);
      fmt::print(stderr, "\r[{:#<{}}{: <{}}] {:3.0f}% {}\033[K", "", full, "", width - full,
                 100 * state.fraction, state.label);
      drawn = true;
    }
    if (drawn) std::fputs("\r\033[K", stderr);
  }

  std::jthread thread_;
};

}  // namespace gridscope
