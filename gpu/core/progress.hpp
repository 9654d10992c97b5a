// How long work reports how far it is, and learns that it should stop.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "gpu/core/error.hpp"

namespace gridscope {

// Safe to use from any thread.
class Progress {
 public:
  struct State {
    std::string label;    // empty while nothing reports
    double fraction = 0;  // 0 to 1
  };

  // Throws if cancelled, so call it only where stopping leaves things whole.
  void report(std::string label, double fraction) {
    if (!advance(std::move(label), fraction)) refuse("cancelled");
  }
  // For work that must tidy up before it stops: false if cancelled.
  bool advance(std::string label, double fraction) {
    const std::scoped_lock lock(mutex_);
    state_ = {std::move(label), fraction};
    return !cancelled();
  }
  void reset() {
    cancelled_ = false;
    report("", 0);
  }
  void cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }
  State state() const {
    const std::scoped_lock lock(mutex_);
    return state_;
  }

 private:
  mutable std::mutex mutex_;
  State state_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace gridscope
