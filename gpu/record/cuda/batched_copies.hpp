// The copies that come with attributes, one or many to a call. The header of the Sanitizer API in
// use may not have their parameters, so those are spelled here as cuda.h declares the calls.
#pragma once

#include "gpu/record/cuda/work.hpp"

namespace gridscope::record {

bool is_batched_copy(const ApiCall& call);
std::vector<Work> read_batched_copies(const ApiCall& call);

}  // namespace gridscope::record
