// What a recording has to say of its program: findings, gaps in the capture, and limits of
// checking.
#pragma once

#include <set>

#include "app/analysis/folded_findings.hpp"

namespace gridscope::record {

class Report {
 public:
  explicit Report(const Trace& trace) : trace_(trace) {}

  // Repeats of a kind at the same place are counted, so that a loop raises a finding once.
  // Returns whether it is the first there.
  bool raise(Finding finding, const std::string& place, const std::optional<Culprit>& culprit = {});
  // Of a warning.
  void take_back(const std::string& kind, const std::string& place);
  std::size_t raised() const { return raised_; }  // how often `raise` has returned true
  // For an array that findings may have named.
  void rename(const std::string& old_name, const std::string& new_name);
  // A reason why the capture is incomplete. It is an error if the program ran unchecked although
  // the user had not asked for that.
  void note_gap(const std::string& reason, Severity severity, EventId event);
  // A kind of mistake that could not have been found, in a sentence.
  void note_limit(std::string_view sentence);

  void add_to(Trace& trace) const;

 private:
  struct Gap {
    Severity severity;
    EventId first;
    int64_t count;
  };

  const Trace& trace_;
  FoldedFindings findings_;
  std::size_t raised_ = 0;
  std::map<Severity, std::size_t> counts_;
  std::map<std::string, Gap> gaps_;
  std::vector<std::string> limits_;
};

}  // namespace gridscope::record
