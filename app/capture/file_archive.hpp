// The events and calls of a capture, read from its file as they are asked for.
#pragma once

#include "app/capture/capture_file.hpp"
#include "app/trace/allocation.hpp"

namespace gridscope {

// It has the rows that the file has now, whose accesses must lie in these allocations.
std::shared_ptr<const Archive> open_archive(const std::shared_ptr<CaptureFile>& file,
                                            const SharedList<Allocation>& allocations);

}  // namespace gridscope
