// Runs command lines, each as a whole or not at all, and keeps the journal and the undo steps.
#pragma once

#include <deque>

#include "app/commands/command.hpp"
#include "app/commands/display.hpp"
#include "app/commands/journal.hpp"

namespace gridscope {

class Interpreter {
 public:
  static constexpr std::size_t max_undo_steps = 200;
  static constexpr int max_nesting = 16;

  // Without a display, commands that draw are refused.
  explicit Interpreter(Engine& engine, Display* display = nullptr);

  // Returns the reply, or null for a line with no command. Throws nothing but Error, and the
  // workspace is then as it was. Commands may call it too.
  Json run(std::string_view line, const std::filesystem::path& folder = {},
           const Gesture& gesture = {});

  Engine& engine() { return engine_; }
  Display& display() const;
  const CommandTable& table() const { return table_; }
  const Journal& journal() const { return journal_; }
  const Json& last_reply() const { return last_reply_; }  // `expect` does not count
  // Set by a CUDA error that the process cannot recover from.
  const std::string& fatal_error() const { return fatal_error_; }

  // Each returns the command that it took back or ran again.
  std::string undo() { return travel(steps_.done, steps_.undone, "undo"); }
  std::string redo() { return travel(steps_.undone, steps_.done, "redo"); }
  bool can_undo() const { return !steps_.done.empty(); }
  bool can_redo() const { return !steps_.undone.empty(); }

  void forget_steps() { steps_ = {}; }

  // Call it in a catch block: the exception as an Error. It notes a fatal one.
  Error current_error();

 private:
  struct Step {
    Workspace workspace;
    std::string line;
  };
  struct Steps {
    std::deque<Step> done;
    std::deque<Step> undone;
  };

  Json transact(const Command& command, const Arguments& arguments, const Gesture& gesture);
  Json execute(const Command& command, const Arguments& arguments);
  void follow(Memory::Leaving leaving);
  void roll_back(const Workspace& before);
  void drop_old_timelines();
  void release_parked();
  void report_losses();
  std::string travel(std::deque<Step>& from, std::deque<Step>& to, std::string_view verb);

  Engine& engine_;
  Display* display_;
  CommandTable table_;
  Journal journal_;
  Steps steps_;
  Json last_reply_;
  std::string fatal_error_;
  int depth_ = 0;
  int64_t reported_losses_ = 0;
};

}  // namespace gridscope
