#include "app/commands/command.hpp"

namespace gridscope {

void CommandTable::add(Command command) {
  command.topic = topic_;
  if (!positions_.emplace(command.usage.name, commands_.size()).second) {
    throw std::logic_error("two commands are named " + command.usage.name);
  }
  commands_.push_back(std::move(command));
}

CommandTable::Match CommandTable::match(std::span<const std::string> words) const {
  constexpr std::size_t longest_name = 3;
  for (std::size_t count = std::min(words.size(), longest_name); count > 0; --count) {
    const auto found = positions_.find(lower_case(join_words(words.first(count))));
    if (found != positions_.end()) return {commands_[found->second], words.subspan(count)};
  }

  const std::string first = lower_case(words.front());
  Words first_words;
  Words followers;
  for (const Command& command : commands_) {
    const std::string& name = command.usage.name;
    first_words.push_back(name.substr(0, name.find(' ')));
    if (first_words.back() == first) followers.push_back(name.substr(first.size() + 1));
  }
  if (!followers.empty()) {
    refuse("`{}` must be followed by one of: {}{}", first, fmt::join(followers, ", "),
           words.size() > 1 ? suggest(words[1], followers) : "");
  }
  const std::string hint = suggest(first, first_words);
  refuse("there is no command '{:.80}'{}", words.front(),
         hint.empty() ? "; `help` lists them" : hint);
}

}  // namespace gridscope
