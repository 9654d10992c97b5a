// Finds the accesses inside a pool that missed their tensor, or that use a dead one.
#pragma once

#include "app/record/draft.hpp"

namespace gridscope::record {

// An access that leaves a pool's allocation was meant for the tensor at that end of it.
void name_tenants(Draft& draft);

// Call it while the tenants are as they were at the operation.
void find_pool_strays(Draft& draft);

}  // namespace gridscope::record
