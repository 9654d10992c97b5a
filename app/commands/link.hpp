// How a window reaches the interpreter: it posts lines, asks for jobs, and reads what is published.
#pragma once

#include <future>
#include <mutex>

#include "app/commands/interpreter.hpp"

namespace gridscope {

using Ticket = uint64_t;  // posts count from 1

struct LogEntry {
  std::string line;
  std::string reply;  // or the error
  bool failed = false;
};

// A copy of all that the window may read.
struct Published {
  Workspace workspace;
  Journal journal;
  SharedList<LogEntry> log;  // gestures are left out, unless they fail
  Ticket done = 0;           // posts up to this one have run
  bool can_undo = false;
  bool can_redo = false;
  std::string fatal_error;
};

// This one does everything at once, on the caller's thread. Worker has a thread of its own.
class Link {
 public:
  // `fixed` is for drawing from inside a command: it ignores posts.
  enum class Mode { live, fixed };
  explicit Link(Interpreter& interpreter, Mode mode = Mode::live);
  virtual ~Link() = default;

  // Several lines run in order, until one fails.
  Ticket post(std::string lines, const Gesture& gesture = {});
  // The job may use the device, and must not change the workspace. The future holds its error
  // message, or "". The device has finished the job's work by then.
  std::future<std::string> ask(std::function<void(Engine&)> job);

  virtual Published published();
  virtual bool is_busy() const { return false; }
  Progress& progress() const { return interpreter_.engine().progress(); }
  Consent& consent() const { return consent_; }
  const DeviceInfo& device() const { return interpreter_.engine().device().info(); }
  const CommandTable& table() const { return interpreter_.table(); }

 protected:
  struct Task {
    std::function<void()> run;
    Gesture gesture;
  };
  virtual void submit(Task&& task) { task.run(); }

  bool run_line(const std::string& line, const Gesture& gesture);
  Published collect() const;
  const Workspace& workspace() const { return interpreter_.engine().workspace; }

 private:
  Interpreter& interpreter_;
  Consent& consent_;
  Mode mode_;
  Ticket posted_ = 0;
  Ticket done_ = 0;
  SharedList<LogEntry> log_;
};

}  // namespace gridscope
