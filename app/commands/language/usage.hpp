// A command's usage line, which is both its documentation and its grammar.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridscope {

struct Parameter {
  std::string name;   // "NAME" for a positional one, "--pitch" for a flag
  std::string value;  // a flag's placeholder, "BYTES|auto"; empty for a switch
  bool required = true;

  bool is_flag() const { return name.starts_with("--"); }
  bool takes_rest() const { return name.ends_with("..."); }
  // Paths are relative to the script, and are made absolute for the journal.
  bool is_path() const { return (is_flag() ? value : name).starts_with("PATH"); }
};

// "sim body PATH --material M [--fit SIZE] [--open]": lower-case words name the command, others are
// positional. Brackets hold one optional parameter. "COMMAND..." takes the rest of the line as it
// is.
struct Usage {
  Usage(const char* text) : Usage(std::string(text)) {}
  Usage(std::string text);

  std::string text;
  std::string name;  // "sim body"
  std::vector<Parameter> parameters;

  std::vector<std::string> flags() const;
};

}  // namespace gridscope
