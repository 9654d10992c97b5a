#include "app/record/report.hpp"

#include "gpu/core/text.hpp"

namespace gridscope::record {

void Report::raise(Finding finding, const std::string& place) {
  constexpr std::size_t most_findings = 1000;
  const std::string key = finding.kind + ' ' + place;
  if (findings_.repeat(key)) return;
  // Each severity has its own share, so that warnings cannot crowd out an error.
  if (++counts_[finding.severity] <= most_findings) return findings_.add(key, std::move(finding));
  note_gap(fmt::format("only the first {} {}s were kept", most_findings, name_of(finding.severity)),
           Severity::warning, finding.event);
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
