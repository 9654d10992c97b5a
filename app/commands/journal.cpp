#include "app/commands/journal.hpp"

#include <ostream>

#include "app/commands/command.hpp"
#include "app/commands/language/script.hpp"
#include "app/files/atomic_file.hpp"

namespace gridscope {
namespace {

bool holds_commands(const std::filesystem::path& path, const CommandTable& table) {
  bool any = false;
  try {
    Script script(path);
    while (const auto line = script.next_line()) {
      const Words words = split_words(*line);
      if (words.empty()) continue;
      const auto [command, rest] = table.match(words);
      const Arguments checked(command.usage, rest, {});
      any = true;
    }
  } catch (const Error&) {
    return false;
  }
  return any;
}

}  // namespace

std::string Journal::Entry::text() const {
  return times == 1 ? line : fmt::format("repeat {} {}", times, line);
}

void Journal::add(std::string line, const Gesture& gesture) {
  if (!continues_last(gesture)) {
    entries_.push_back({std::move(line)});
  } else if (gesture.kind == Gesture::Kind::repeats) {
    ++entries_.edit(entries_.size() - 1).times;
  } else {
    entries_.edit(entries_.size() - 1).line = std::move(line);
  }
  last_gesture_ = gesture;
}

void Journal::save(const std::filesystem::path& path, const CommandTable& table) const {
  const FileKind named = FileKind::text("a script", {".gs"});
  const auto is_script = [&](const std::filesystem::path& old, std::string_view start) {
    return named.matches(old, start) || holds_commands(old, table);
  };
  write_stream(path, {named.name, is_script}, [&](std::ostream& out) {
    for (const Entry& entry : entries_) out << entry.text() << '\n';
  });
}

}  // namespace gridscope
