#include "app/analysis/folded_findings.hpp"

#include "gpu/core/text.hpp"

namespace gridscope {

std::string mention_of(const Event& event) {
  if (!event.op.empty())
    return fmt::format("{} of {} (event {})", name_of(event.kind), event.op, event.id);
  return fmt::format("{} {} (event {})", name_of(event.kind), event.name, event.id);
}

std::string place_of(const Trace& trace, const Event& event, std::string_view fallback) {
  const CallRef call = trace.call_of(event);
  if (!call || call->site == 0) return fmt::format("{} {}", event.name, fallback);
  // A node has the site that captured it, or else that of its graph's launch.
  return fmt::format("{} at {}", event.name, call->site);
}

bool FoldedFindings::repeat(const std::string& place) {
  const auto found = positions_.find(place);
  if (found != positions_.end()) ++findings_[found->second].count;
  return found != positions_.end();
}

void FoldedFindings::add(const std::string& place, Finding finding) {
  positions_[place] = findings_.size();
  findings_.push_back(std::move(finding));
}

void FoldedFindings::erase(const std::string& place) {
  const auto gone = positions_.extract(place);
  if (!gone) return;
  findings_.erase(findings_.begin() + static_cast<std::ptrdiff_t>(gone.mapped()));
  for (std::size_t& position : positions_ | std::views::values)
    position -= position > gone.mapped() ? 1 : 0;
}

}  // namespace gridscope
