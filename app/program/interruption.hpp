// Lets Ctrl+C stop a command where it can tidy up, so that no file is left half written.
#pragma once

#include <csignal>
#include <mutex>
#include <thread>

#include "gpu/core/progress.hpp"

namespace gridscope {

// Make it before any other thread: they inherit its mask, and leave the signals to its own.
class Interruption {
 public:
  Interruption();
  ~Interruption();

  // On SIGINT, SIGTERM, SIGHUP or SIGQUIT the work is cancelled, and the process ends by that
  // signal as soon as the work returns, or after ten seconds. Temporary files go in any case.
  void guard(Progress& progress, const std::function<void()>& work);

 private:
  void watch();

  sigset_t signals_{};
  std::timed_mutex working_;
  std::atomic<Progress*> progress_ = nullptr;
  std::atomic<bool> interrupted_ = false;
  std::atomic<bool> closing_ = false;
  std::thread watcher_;
};

}  // namespace gridscope
