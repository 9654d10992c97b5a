#include "app/program/interruption.hpp"

#include <unistd.h>

#include "app/files/atomic_file.hpp"

namespace gridscope {

Interruption::Interruption() {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal == SIGINT || action.sa_handler != SIG_IGN) sigaddset(&signals_, signal);  // nohup
  }
  sigset_t blocked = signals_;
  sigaddset(&blocked, SIGXFSZ);  // so that passing `ulimit -f` fails as a full disk does
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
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
  progress_ = nullptr;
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
  Temporary::remove_all_for_good();
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  std::raise(signal);
}

}  // namespace gridscope
