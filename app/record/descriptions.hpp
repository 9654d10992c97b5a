// An operation in words, and as the JSON that `call` replies.
#pragma once

#include "app/capture/json.hpp"
#include "app/record/draft.hpp"
#include "gpu/core/finding.hpp"

namespace gridscope::record {

// With its kind, name and detail.
Event event_of(const Draft& draft);
// Without its caller, and the labels that depend on its contents.
Json call_of(const Draft& draft);
Finding finding_of(const Stray& stray, const Draft& draft, const Event& event);

}  // namespace gridscope::record
