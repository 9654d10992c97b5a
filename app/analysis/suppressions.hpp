// The findings that a user has looked at and does not want to see again: `check --suppress`.
#pragma once

#include "app/trace/trace.hpp"

namespace gridscope {

class Suppressions {
 public:
  struct Rule {
    int64_t line = 0;
    std::string kind;     // or "*"
    std::string pattern;  // in which a * stands for any text
    int64_t uses = 0;
  };

  // Takes one line of the file: `KIND [PATTERN]`, a comment, or nothing.
  void add_line(int64_t number, std::string_view line);
  // Whether a rule covers the finding. It counts as used then.
  bool cover(const Trace& trace, const Finding& finding);

  const std::vector<Rule>& rules() const { return rules_; }

 private:
  std::vector<Rule> rules_;
};

}  // namespace gridscope
