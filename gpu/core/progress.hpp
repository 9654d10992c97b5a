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
    advance(std::move(label), fraction);
    stop_if_cancelled();
  }
  // Throws if cancelled, unless the thread is in an Uninterrupted scope.
  void stop_if_cancelled() const;
  // For work that must tidy up before it stops: false if cancelled.
  bool advance(std::string label, double fraction) {
    const std::scoped_lock lock(mutex_);
    state_ = {std::move(label), fraction};
    return !cancelled();
  }
  void reset() {
    cancelled_ = false;
    advance("", 0);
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

// While it lives, the long loops of this thread end with an exception once `progress` is cancelled:
// every parallel_for, and whatever calls stop_if_cancelled(). So a cache must mark itself as
// current only after it has been filled.
class Interruptible {
 public:
  explicit Interruptible(const Progress* progress);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

  // That of the thread's innermost scope; null if its work cannot be cancelled.
  static const Progress* watched();

 private:
  friend class Progress;
  const Progress* progress_;
  const Interruptible* outer_;
};

// For work that would leave things broken if it stopped half way, such as taking a command back.
struct Uninterrupted : Interruptible {
  Uninterrupted() : Interruptible(nullptr) {}
};

inline void stop_if_cancelled() {
  if (const Progress* progress = Interruptible::watched()) progress->stop_if_cancelled();
}

[[noreturn]] void stop_as_cancelled();

}  // namespace gridscope
