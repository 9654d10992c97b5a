// The program's source files, of which a capture keeps the lines around those that it names.
#pragma once

#include "app/trace/recording.hpp"

namespace gridscope::record {

class Sources {
 public:
  explicit Sources(Recording& recording) : recording_(recording) {}

  // Only of the user's own files.
  void keep(const SourcePlace& place);
  // The variable that the line gives a new array to; empty if that is not plain to see.
  std::string variable_at(const SourcePlace& place);

 private:
  const std::vector<std::string>& lines_of(const std::string& file);

  Recording& recording_;
  std::map<std::string, std::vector<std::string>> files_;
  std::map<SourcePlace, std::string> variables_;
};

// The same for a line of C++ or Python.
std::string variable_in(const std::string& line);

}  // namespace gridscope::record
