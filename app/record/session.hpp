// Runs a program, and records each of its processes that accesses CUDA.
#pragma once

#include <sys/types.h>

#include <list>

#include "app/record/connection.hpp"
#include "app/record/destination.hpp"
#include "app/workspace/recording/live.hpp"

namespace gridscope::record {

class Session {
 public:
  // Starts the program. Refuses, before that, whatever would make the recording fail.
  explicit Session(Options options);
  ~Session();

  // Waits for the program, writes the captures, and says so on stderr. Returns the program's exit
  // status, as a shell gives it; 2 if that is 0 and a capture could not be written.
  int finish();

  // For other threads: the first process that has used device memory, as far as it has got.
  LiveFeed feed();

 private:
  class Listener;

  Connection* followed();
  int wait_for_program();
  bool write_captures(int wait_status);

  Options options_;
  Destination destination_;
  std::unique_ptr<Listener> listener_;
  pid_t program_ = 0;
  std::mutex mutex_;
  std::list<Connection> connections_;
  Connection* followed_ = nullptr;
};

}  // namespace gridscope::record
