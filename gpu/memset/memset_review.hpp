// The mistakes that a memset can make against the array that it is meant for.
#pragma once

#include "gpu/core/finding.hpp"
#include "gpu/memset/memset.hpp"
#include "gpu/memset/target.hpp"

namespace gridscope {

// value-too-wide, byte-pattern, overrun, writes-padding and partial-fill, for a memset that CUDA
// accepts.
std::vector<Finding> review_memset(const Memset& memset, const Target& target);

// overrun and writes-padding, which any write can commit.
std::vector<Finding> review_write(const Footprint& write, const Target& target);

}  // namespace gridscope
