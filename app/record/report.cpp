#include "app/record/report.hpp"

#include "app/analysis/origins.hpp"
#include "gpu/core/text.hpp"

namespace gridscope::record {

bool Report::raise(Finding finding, const std::string& place,
                   const std::optional<Culprit>& culprit) {
  constexpr std::size_t most_findings = 1000;
  const std::string key = finding.kind + ' ' + place;
  if (findings_.repeat(key)) return false;
  // Each severity has its own share, so that warnings cannot crowd out an error.
  if (++counts_[finding.severity] > most_findings) {
    note_gap(
        fmt::format("only the first {} {}s were kept", most_findings, name_of(finding.severity)),
        Severity::warning, finding.event);
    return false;
  }
  Culprit own = culprit.value_or(Culprit());
  own.event = finding.event;
  add_origins(finding, trace_, culprit ? &own : nullptr);
  findings_.add(key, std::move(finding));
  ++raised_;
  return true;
}

void Report::take_back(const std::string& kind, const std::string& place) {
  findings_.erase(kind + ' ' + place);
  --counts_[Severity::warning];
}

// A message names an array after one of a few words, and a name such as "sum" may occur elsewhere.
void Report::rename(const std::string& old_name, const std::string& new_name) {
  for (Finding& finding : findings_.edit()) {
    if (finding.subject == old_name) finding.subject = new_name;
    for (const std::string before : {" of ", " into ", " in ", " to "}) {
      for (const std::string after : {", ", ". ", " ("}) {
        const std::size_t at = finding.message.find(fmt::format("{}{}{}", before, old_name, after));
        if (at != std::string::npos)
          finding.message.replace(at + before.size(), old_name.size(), new_name);
      }
    }
  }
}

void Report::note_gap(const std::string& reason, Severity severity, EventId event) {
  ++gaps_.try_emplace(reason, Gap{severity, event, 0}).first->second.count;
}

void Report::note_limit(std::string_view sentence) {
  if (std::ranges::count(limits_, sentence) == 0) limits_.emplace_back(sentence);
}

void Report::add_to(Trace& trace) const {
  trace.recording.limits = limits_;
  for (const Finding& finding : findings_.all()) trace.findings.push_back(finding);
  for (const auto& [reason, gap] : gaps_) {
    const std::string times = gap.count > 1 ? fmt::format(" ({} times, from event {} on)",
                                                          format_count(gap.count), gap.first)
                                            : "";
    trace.findings.push_back(
        {.kind = gap.severity == Severity::error ? "not-checked" : "incomplete",
         .severity = gap.severity,
         .message = fmt::format("The capture is incomplete{}: {}.", times, reason),
         .event = gap.first});
  }
}

}  // namespace gridscope::record
