// Arrays that gridscope works out about a recording. They add no event, so the run keeps its
// numbers.
#pragma once

#include "app/workspace/workspace.hpp"

namespace gridscope {

// It gets an allocation of its own, from that event on, and a number if its name is taken.
const Array& add_derived(Workspace& workspace, EventId event, Array array,
                         const std::function<std::vector<std::byte>(ByteRange)>& bytes_of,
                         std::span<const Footprint> unknown = {});

}  // namespace gridscope
