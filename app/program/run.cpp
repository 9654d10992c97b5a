// `gridscope run`: commands from scripts, arguments or a pipe, with no display.
#include <iostream>
#include <sstream>

#include "app/commands/language/script.hpp"
#include "app/commands/reply_text.hpp"
#include "app/program/interruption.hpp"
#include "app/program/program.hpp"
#include "app/program/progress_bar.hpp"
#include "app/ui/headless_display.hpp"

namespace gridscope {
namespace {

using Kind = RunOptions::Source::Kind;

class ScriptRunner {
 public:
  ScriptRunner(const ProgramOptions& options, const RunOptions& run)
      : json_(options.json),
        keep_going_(run.keep_going),
        engine_(open_device(options.device)),
        display_(run.size, options.interop) {}

  int status() const { return status_; }

  void run(Script& script) {
    while (status_ == 0 || keep_going_) {
      std::optional<std::string> line;
      if (!attempt(script, [&] { line = script.next_line(); })) continue;
      if (!line) break;
      interruption_.guard(engine_.progress(),
                          [&] { attempt(script, [&] { print(run_line(*line, script)); }); });
    }
  }

 private:
  bool attempt(const Script& script, const std::function<void()>& action) {
    try {
      action();
      return true;
    } catch (const Error& error) {
      if (json_) print({{"ok", false}, {"error", error.what()}});
      fmt::print(stderr, "{}: {}\n", script.place(), error.what());
      status_ = std::max(status_, exit_status_of(error));
      return false;
    }
  }

  Json run_line(const std::string& line, const Script& script) {
    const ProgressBar bar(engine_.progress());
    return interpreter_.run(line, script.folder());
  }

  void print(const Json& reply) const {
    if (reply.is_null()) return;
    const std::string text = json_ ? json_text(reply) : reply_text(reply);
    if (!text.empty()) print_line(text);
  }

  bool json_;
  bool keep_going_;
  int status_ = 0;
  Interruption interruption_;
  Engine engine_;
  HeadlessDisplay display_;
  Interpreter interpreter_{engine_, &display_};
};

}  // namespace

int run_scripts(const ProgramOptions& options, const RunOptions& run) {
  // Every script is opened before any command runs.
  std::deque<std::istringstream> given_lines;
  std::deque<Script> scripts;
  for (const auto& [kind, text] : run.sources) {
    if (kind == Kind::file) scripts.emplace_back(text);
    if (kind == Kind::lines) scripts.emplace_back(given_lines.emplace_back(text), "-c");
    if (kind == Kind::standard_input) scripts.emplace_back(std::cin, "stdin");
  }
  if (scripts.empty()) scripts.emplace_back(std::cin, "stdin");

  ScriptRunner runner(options, run);
  for (Script& script : scripts) runner.run(script);
  return runner.status();
}

}  // namespace gridscope
