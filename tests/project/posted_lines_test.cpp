// The window works by posting commands. Each that its source spells must be one that the table has.
#include <gtest/gtest.h>

#include <fstream>
#include <regex>

#include "app/commands/interpreter.hpp"

namespace gridscope {
namespace {

struct Spelled {
  std::string file;
  std::string text;  // a string literal, with those that follow it directly
  bool is_posted;    // it starts the line that is given to post
};

std::vector<Spelled> literals_of_the_window() {
  const std::regex token(
      R"re(//[^\n]*|'(?:\\.|[^'\\])'|(ui\.post(?:\(|_latest\(\s*"[^"]*",)\s*(?:fmt::format\(\s*)?)?"((?:\\.|[^"\\\n]|"\s*")*)")re");
  const std::regex joint(R"("\s*")");
  std::vector<Spelled> all;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           std::filesystem::path(GRIDSCOPE_SOURCE) / "app/ui")) {
    if (entry.path().extension() != ".cpp") continue;
    std::ifstream file(entry.path());
    const std::string source{std::istreambuf_iterator<char>(file), {}};
    for (std::sregex_iterator next(source.begin(), source.end(), token);
         next != std::sregex_iterator(); ++next) {
      if ((*next)[2].matched)
        all.push_back({entry.path().parent_path().filename() / entry.path().filename(),
                       std::regex_replace((*next)[2].str(), joint, ""), (*next)[1].matched});
    }
  }
  return all;
}

// "sim {} --at" may become any command that starts with "sim".
std::vector<const Command*> commands_for(const CommandTable& table, const std::string& line,
                                         bool is_of_grids) {
  const std::string fixed = line.substr(0, line.find('{'));
  std::vector<const Command*> found;
  for (const Command& command : table.all()) {
    const std::string name = command.usage.name + ' ';
    // The grids' panels put "grid" in front of their lines.
    if ((line + ' ').starts_with(name) ||
        (is_of_grids && ("grid " + line + ' ').starts_with(name)) ||
        (fixed.ends_with(' ') && name.starts_with(fixed)))
      found.push_back(&command);
  }
  return found;
}

TEST(PostedLines, NameCommandsAndFlagsThatExist) {
  Engine engine(open_device(DeviceChoice::cpu));
  const Interpreter interpreter(engine);
  const CommandTable& table = interpreter.table();
  std::vector<const Command*> every_command;
  for (const Command& command : table.all()) every_command.push_back(&command);
  const std::regex flag(R"((?:^| )(--[a-z][a-z-]*)(?=$|[ =]))");
  const std::regex line_break(R"(\\n)");
  int posted = 0;
  for (const auto& [file, text, is_posted] : literals_of_the_window()) {
    for (const std::string& line : split(std::regex_replace(text, line_break, "\n"), '\n')) {
      SCOPED_TRACE(fmt::format("{}: {}", file, line));
      std::vector<const Command*> commands = commands_for(table, line, file.starts_with("grids/"));
      EXPECT_TRUE(!commands.empty() || !is_posted || line.empty() || line.starts_with('{'));
      posted += commands.empty() ? 0 : 1;
      if (commands.empty()) commands = every_command;  // it is the rest of some line
      for (std::sregex_iterator next(line.begin(), line.end(), flag);
           next != std::sregex_iterator(); ++next) {
        EXPECT_TRUE(std::ranges::any_of(commands, [&](const Command* command) {
          return std::ranges::count(command->usage.flags(), (*next)[1].str()) != 0;
        })) << (*next)[1];
      }
    }
  }
  EXPECT_GT(posted, 150);
}

}  // namespace
}  // namespace gridscope
