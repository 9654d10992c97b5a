#include "app/program/interruption.hpp"

#include <unistd.h>

namespace gridscope {

Interruption::Interruption() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  watcher_ = std::thread([this] { watch(); });
}

Interruption::~Interruption() {
  closing_ = true;
  pthread_kill(watcher_.native_handle(), SIGINT);
  watcher_.join();
}

void Interruption::guard(Progress& progress, const std::function<void()>& work) {
  std::unique_lock lock(working_);
  progress_ = &progress;
  work();
  lock.unlock();
  while (interrupted_) pause();  // until the watcher ends the process
}

void Interruption::watch() {
  int signal = 0;
  sigwait(&signals_, &signal);
  if (closing_) return;
  interrupted_ = true;
  // Again and again, since a command that is just starting clears the request.
  for (int tries = 0; tries < 200 && !working_.try_lock_for(std::chrono::milliseconds(50));
       ++tries) {
    if (Progress* progress = progress_) progress->cancel();
  }
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  std::raise(signal);
}

}  // namespace gridscope
