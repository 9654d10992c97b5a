// `gridscope diverge`: the command of that name, with an exit status.
#include "app/commands/interpreter.hpp"
#include "app/commands/reply_text.hpp"
#include "app/program/program.hpp"
#include "app/program/progress_bar.hpp"

namespace gridscope {

int compare_runs(const ProgramOptions& options, const std::vector<std::string>& paths,
                 const std::array<std::string, 2>& tolerances) {
  Engine engine(open_device(options.device));
  Interpreter interpreter(engine);
  const ProgressBar bar(engine.progress());
  interpreter.run("load " + quote(paths.at(0)));
  const Json reply =
      interpreter.run(fmt::format("diverge {} --atol={} --rtol={}", quote(paths.at(1)),
                                  quote(tolerances[0]), quote(tolerances[1])));
  print_line(options.json ? json_text(reply) : reply_text(reply));
  if (!reply["event"].is_null()) return exit_failed_check;
  if (reply["unknown"] == 0 && reply["compared"] != 0) return 0;
  fmt::print(
      stderr,
      "No write is known to differ, but {} of the {} that the runs share could not be compared.\n",
      reply["unknown"].get<int64_t>(), reply["compared"].get<int64_t>());
  return reply["compared"] == reply["unknown"] ? exit_bad_input : 0;
}

}  // namespace gridscope
