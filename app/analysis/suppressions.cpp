#include "app/analysis/suppressions.hpp"

#include <fnmatch.h>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// Names of C++ functions have brackets, so only the star is special.
bool fits_pattern(const std::string& pattern, const std::string& name) {
  std::string escaped;
  for (const char letter : pattern) {
    if (letter != '*') escaped += '\\';
    escaped += letter;
  }
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0;
}

// The array, and of each event its name, its kernel and the functions and files on its stack.
std::vector<std::string> names_in(const Trace& trace, const Finding& finding) {
  std::vector<std::string> names{finding.subject};
  for (const EventId id : {finding.event, finding.other_event}) {
    if (id < 1 || id > trace.present()) continue;
    const EventRef event = trace.event(id);
    names.push_back(event->name);
    names.push_back(event->op);
    const CallRef call = trace.call_of(*event);
    if (!call) continue;
    if (call->launch) names.push_back(call->launch->function);
    for (const SourcePlace& place : call->stack->places) {
      names.push_back(place.file);
      names.push_back(place.function);
      names.push_back(place.function.substr(0, place.function.find('(')));
    }
  }
  std::erase(names, "");
  return names;
}

}  // namespace

void Suppressions::add_line(int64_t number, std::string_view line) {
  constexpr std::string_view blanks = " \t";
  line = line.substr(0, line.find_last_not_of(blanks) + 1);
  line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  if (line.empty() || line.starts_with('#')) return;
  line = line.substr(0, std::min(line.find(" # "), line.find("\t# ")));
  line = line.substr(0, line.find_last_not_of(blanks) + 1);
  // The sanitizers of Clang and GCC put a colon after the kind, and so may a user here.
  const std::size_t end = std::min(line.find_first_of(" \t:"), line.size());
  const std::size_t start = std::min(line.find_first_not_of(" \t:", end), line.size());
  Rule rule{number, lower_case(line.substr(0, end)), std::string(line.substr(start))};
  if (rule.kind != "*" &&
      (rule.kind.empty() ||
       rule.kind.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string::npos)) {
    refuse("{:?} is no kind of finding; write a rule as `race my_kernel`", line.substr(0, end));
  }
  if (rule.pattern.empty()) rule.pattern = "*";
  rules_.push_back(std::move(rule));
}

bool Suppressions::cover(const Trace& trace, const Finding& finding) {
  if (rules_.empty()) return false;
  const std::vector<std::string> names = names_in(trace, finding);
  for (Rule& rule : rules_) {
    // A star must not turn a program that was never checked into one that passes.
    if (rule.kind != finding.kind && (rule.kind != "*" || finding.kind == "not-checked")) continue;
    if (std::ranges::none_of(names,
                             [&](const auto& name) { return fits_pattern(rule.pattern, name); }))
      continue;
    ++rule.uses;
    return true;
  }
  return false;
}

}  // namespace gridscope
