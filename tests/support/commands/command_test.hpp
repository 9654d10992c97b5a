// The fixture for commands: an interpreter on each back end, and a folder for its files.
#pragma once

#include "app/commands/interpreter.hpp"
#include "tests/support/each_device.hpp"
#include "tests/support/temporary_folder.hpp"

namespace gridscope {

class CommandTest : public OnEachDevice {
 protected:
  void SetUp() override;
  virtual Display* display() { return nullptr; }

  // Runs one line, or several; relative paths are in `folder`. Returns the last reply.
  Json run(const std::string& lines);
  // Succeeds if the line is refused with each of `parts` in the message, and changes nothing.
  testing::AssertionResult refused(const std::string& line,
                                   std::initializer_list<std::string_view> parts);
  // What a refusal must leave as it is.
  Json fingerprint();
  bool has_bytes_now(const Array& array);
  // The kinds of the findings so far.
  Words finding_kinds();

  Engine& engine() { return *engine_; }
  Device& device() { return engine_->device(); }
  const Workspace& workspace() { return engine_->workspace; }
  Interpreter& interpreter() { return *interpreter_; }

  TemporaryFolder folder;

 private:
  std::optional<Engine> engine_;
  std::optional<Interpreter> interpreter_;
};

}  // namespace gridscope
