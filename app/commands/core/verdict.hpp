// A workspace's findings together with how much was checked, for `findings` and `gridscope check`.
#pragma once

#include "app/analysis/audit.hpp"
#include "app/capture/json.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

// Brings the timeline's findings up to date, however long that takes.
void finish_checking(Workspace& workspace, Audit& audit);
// Empty while a long timeline has yet to be checked.
const Scope& scope_of(const Workspace& workspace);

// "Checked 3 of 4 kernels."
std::string scope_sentence(const Scope& scope);
// Its message, and how often it came up.
std::string finding_text(const Finding& finding);
// {"file": ..., "line": ...}, or null.
Json place_reply(const SourcePlace& place);

struct FindingPlace {
  SourcePlace place;  // unknown for an access of which only the thread is known
  std::string what;
  EventId event;
};
std::vector<FindingPlace> places_of(const Finding& finding);

Json verdict_reply(std::span<const Finding> findings, const Scope& scope);

}  // namespace gridscope
