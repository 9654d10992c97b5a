// `gridscope check`: the findings of captures, as a compiler prints its warnings.
#include "app/capture/capture_reader.hpp"
#include "app/commands/interpreter.hpp"
#include "app/program/program.hpp"

namespace gridscope {
namespace {

void print_findings(const std::string& path, const Json& findings) {
  for (const Json& finding : findings) {
    print_line(fmt::format("{}: {}: {} [{}]", path, finding.at("severity").get<std::string>(),
                           finding.at("message").get<std::string>(),
                           finding.at("kind").get<std::string>()));
  }
  if (findings.empty()) print_line(path + ": no findings");
}

}  // namespace

int check_captures(const ProgramOptions& options, const std::vector<std::string>& paths) {
  int status = 0;
  for (const std::string& path : paths) {
    Engine engine(open_device(options.device));
    Interpreter interpreter(engine);
    Json reply;
    try {
      interpreter.run("load " + quote(std::filesystem::absolute(path).string()));
      verify_contents(path);
      reply = interpreter.run("findings");
      const Json& findings = reply.at("findings");
      if (!options.json) print_findings(path, findings);
      if (std::ranges::any_of(findings,
                              [](const Json& one) { return one.at("severity") == "error"; })) {
        status = std::max(status, exit_failed_check);
      }
    } catch (...) {
      const Error error = current_exception_as_error();
      reply = {{"ok", false}, {"error", error.what()}};
      fmt::print(stderr, "{}: {}\n", path, error.what());
      status = std::max(status, exit_status_of(error));
    }
    reply["capture"] = path;
    if (options.json) print_line(json_text(std::move(reply)));
  }
  return status;
}

}  // namespace gridscope
