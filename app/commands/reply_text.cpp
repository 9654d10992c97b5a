#include "app/commands/reply_text.hpp"

namespace gridscope {
namespace {

std::string value_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (!value.is_structured()) return json_text(value);
  Words parts;
  for (const auto& item : value.items()) {
    parts.push_back((value.is_object() ? item.key() + ": " : "") + value_text(item.value()));
  }
  return fmt::format("{}{}{}", value.is_object() ? '{' : '[', fmt::join(parts, ", "),
                     value.is_object() ? '}' : ']');
}

}  // namespace

std::string reply_text(const Json& reply) {
  Words lines;
  for (const auto& [key, value] : reply.items()) {
    if (key == "ok") continue;
    if (key == "text") {
      lines.push_back(value_text(value));
    } else if (value.is_array() && !value.empty() && (value[0].is_object() || key == "lines")) {
      lines.push_back(key + ':');
      for (const Json& row : value) lines.push_back("  " + value_text(row));
    } else {
      lines.push_back(key + ": " + value_text(value));
    }
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string help_text(const CommandTable& table, const Words& words) {
  const std::string start = lower_case(join_words(words)) + ' ';
  Words lines;
  std::string topic;
  for (const Command& command : table.all()) {
    if (words.empty()) {
      if (std::exchange(topic, command.topic) != command.topic) lines.push_back(topic);
      lines.push_back("  " + command.usage.text);
    } else if ((command.usage.name + ' ').starts_with(start)) {
      lines.push_back(command.usage.text + "\n    " + command.summary);
    }
  }
  if (lines.empty()) return help_text(table, split_words(table.match(words).command.usage.name));
  if (words.empty()) lines.emplace_back("`help COMMAND` explains one.");
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string reference_page(const CommandTable& table) {
  std::string page =
      "# Commands\n\n[Scripting](scripting.md) describes the language. This page is the output of "
      "`gridscope run -c \"help --markdown\"`.";
  std::string topic;
  for (const Command& command : table.all()) {
    if (std::exchange(topic, command.topic) != command.topic) page += "\n\n## " + topic;
    page += fmt::format("\n\n### {}\n\n```\n{}\n```\n\n{}", command.usage.name, command.usage.text,
                        command.summary);
  }
  return page;
}

}  // namespace gridscope
