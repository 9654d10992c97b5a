// Says which mistakes a kernel could have made without being found out.
#pragma once

#include "app/record/draft.hpp"
#include "app/record/report.hpp"

namespace gridscope::record {

void note_limits(const Draft& kernel, Report& report);

}  // namespace gridscope::record
