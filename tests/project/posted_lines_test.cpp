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
  bool goes_on;      // more text is added to it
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
        all.push_back(
            {entry.path().parent_path().filename() / entry.path().filename(),
             std::regex_replace((*next)[2].str(), joint, ""), (*next)[1].matched,
             source[source.find_first_not_of(" \n", next->position() + next->length())] == '+'});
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

bool parses(const CommandTable& table, const std::string& line) {
  try {
    const Words words = split_words(line);
    const auto [command, rest] = table.match(words);
    return !Arguments(command.usage, rest, {}).line().empty();
  } catch (const Error&) {
    return false;
  }
}

// What a hole in a line of the command may hold: a value, nothing, the rest of the command's name,
// the name of a flag, or the parameters that the command cannot do without.
Words fillings_for(const Usage& usage) {
  Words fillings{"0", "", "0 0", usage.name.substr(usage.name.rfind(' ') + 1)};
  std::string flags;
  std::string all;
  for (const Parameter& parameter : usage.parameters) {
    if (parameter.is_flag() && !parameter.value.empty())
      fillings.push_back(parameter.name.substr(2));
    if (!parameter.required) continue;
    if (parameter.is_flag()) flags += fmt::format(" {} 0", parameter.name);
    all += parameter.is_flag() ? fmt::format(" {} 0", parameter.name) : " 0";
  }
  fillings.insert(fillings.end(), {flags, all});
  return fillings;
}

// Whether the line parses once its holes are filled, with a value in all but so many.
bool can_parse(const CommandTable& table, const Words& fillings, const std::string& line,
               int free) {
  const std::size_t hole = line.find('{');
  if (hole == std::string::npos) return parses(table, line);
  return std::ranges::any_of(
      std::span(fillings).first(free > 0 ? fillings.size() : 1), [&](const std::string& filling) {
        const std::string filled =
            line.substr(0, hole) + filling + line.substr(line.find('}', hole) + 1);
        return can_parse(table, fillings, filled, filling == "0" ? free : free - 1);
      });
}

TEST(PostedLines, ParseWhole) {
  Engine engine(open_device(DeviceChoice::cpu));
  const Interpreter interpreter(engine);
  const CommandTable& table = interpreter.table();
  const auto is_sound = [&](const std::string& line) {
    return std::ranges::any_of(commands_for(table, line, false), [&](const Command* command) {
      return can_parse(table, fillings_for(command->usage), line, 2);
    });
  };
  EXPECT_FALSE(is_sound("show {} --pane"));
  EXPECT_FALSE(is_sound("undo now"));
  EXPECT_FALSE(is_sound("first a"));
  int parsed = 0;
  for (const auto& [file, text, is_posted, goes_on] : literals_of_the_window()) {
    if (!is_posted) continue;
    const std::string lines =
        std::regex_replace(text, std::regex(R"(\\n)"), "\n") + (goes_on ? "{}" : "");
    for (const std::string& line : split(lines, '\n')) {
      if (line.starts_with('{')) continue;  // another literal starts it
      EXPECT_TRUE(is_sound(line)) << file << ": " << line;
      ++parsed;
    }
  }
  EXPECT_GT(parsed, 90);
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
  for (const auto& [file, text, is_posted, goes_on] : literals_of_the_window()) {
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
