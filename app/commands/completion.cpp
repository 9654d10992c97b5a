#include "app/commands/completion.hpp"

#include "app/commands/subject.hpp"

namespace gridscope {
namespace {

// What can follow the command's name, where `before` is the word before the one being typed.
Words arguments_of(const Command& command, const Workspace& workspace, const std::string& before,
                   std::string_view typed) {
  if (typed.starts_with('-')) return command.usage.flags();
  const auto flag = std::ranges::find(command.usage.parameters, before, &Parameter::name);
  if (flag != command.usage.parameters.end() && flag->value.find('|') != std::string::npos) {
    Words choices = split(flag->value, '|');
    std::erase_if(choices, [](const std::string& word) { return word != lower_case(word); });
    return choices;
  }
  Words names = all_names(workspace);
  std::ranges::transform(names, names.begin(), quote);
  return names;
}

}  // namespace

Completion complete(const CommandTable& table, const Workspace& workspace, std::string_view line) {
  const std::size_t start = line.rfind(' ') + 1;
  const std::string_view typed = line.substr(start);
  Words whole = split(line.substr(0, start), ' ');
  std::erase(whole, "");

  Completion completion{.line = std::string(line)};
  Words& candidates = completion.candidates;
  std::size_t longest_name = 0;
  for (const Command& command : table.all()) {
    const Words name = split(command.usage.name, ' ');
    const std::size_t shared = std::ranges::mismatch(name, whole).in1 - name.begin();
    if (shared == whole.size() && shared < name.size()) candidates.push_back(name[shared]);
    if (shared == name.size() && shared > longest_name) {
      completion.command = &command;
      longest_name = shared;
    }
  }
  if (completion.command != nullptr) {
    std::ranges::move(arguments_of(*completion.command, workspace, whole.back(), typed),
                      std::back_inserter(candidates));
  }
  std::erase_if(candidates, [&](const std::string& word) { return !word.starts_with(typed); });
  std::ranges::sort(candidates);
  candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  if (candidates.empty()) return completion;

  const std::string& first = candidates.front();
  auto end = std::ranges::mismatch(first, candidates.back()).in1;
  while (end != first.end() && (*end & 0xC0) == 0x80) --end;  // not inside a UTF-8 character
  completion.line.replace(start, typed.size(), std::string(first.begin(), end));
  if (candidates.size() == 1) completion.line += ' ';
  return completion;
}

}  // namespace gridscope
