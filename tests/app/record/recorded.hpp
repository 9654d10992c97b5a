// The fixture for real programs. On CUDA it records them; on the CPU it opens the captures that an
// H100 or H200 made of them.
#pragma once

#include "tests/support/commands/command_test.hpp"
#include "tests/support/program/process.hpp"

namespace gridscope {

class Recorded : public CommandTest {
 protected:
  // Runs `gridscope record -o NAME.gscap ARGUMENTS` beside the Python examples.
  Outcome record(const std::string& name, const std::string& arguments);
  // Loads the capture of that name. If it is recorded, the program must end with `status`, and
  // GRIDSCOPE_KEEP_CAPTURES may name a folder for a copy.
  void open(const std::string& name, const std::string& arguments, int status = 0);
  Outcome shell(const std::string& command) { return run_shell(command, folder.path()); }
  bool has_module(const std::string& module);

  bool is_fresh() const { return GetParam() == DeviceChoice::cuda; }
  Json value(const std::string& name, const std::string& index);
  // Replies of `call`, for the events of that name.
  std::vector<Json> calls_of(const std::string& name);
  // The kinds of the findings of that severity.
  Words kinds_of(const std::string& severity);
  Json finding(const std::string& kind, int position = 0);  // null if there are not so many
  // The text of a reply's place, from the lines that the capture kept.
  std::string line_at(const Json& place);
  testing::AssertionResult says(std::string_view part);  // in a finding
  bool has_limit(std::string_view words);

  std::string output;  // of the program, if it ran
};

}  // namespace gridscope
