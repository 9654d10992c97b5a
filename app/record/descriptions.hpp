// An operation in words, and as the record of its call.
#pragma once

#include "app/record/draft.hpp"
#include "app/trace/call.hpp"
#include "gpu/core/finding.hpp"

namespace gridscope::record {

// With its kind, name and detail.
Event event_of(const Draft& draft);
// Without its caller, and the labels that depend on its contents.
Call call_of(const Draft& draft);

}  // namespace gridscope::record
