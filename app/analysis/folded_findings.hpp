// Findings of which each place in a program gives one, however often it runs.
#pragma once

#include <unordered_map>

#include "app/trace/trace.hpp"

namespace gridscope {

// "kernel fill (event 3)"
std::string mention_of(const Event& event);

// Text that two events share if one place in a recorded program made both. Where that is not known,
// `fallback` tells places apart.
std::string place_of(const Trace& trace, const Event& event, std::string_view fallback);

class FoldedFindings {
 public:
  // Counts one more at the place. Returns false if it is the first, which must then be added.
  bool repeat(const std::string& place);
  void add(const std::string& place, Finding finding);
  void erase(const std::string& place);

  const std::vector<Finding>& all() const { return findings_; }
  std::span<Finding> edit() { return findings_; }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<Finding> findings_;
};

}  // namespace gridscope
