// How much of the host's memory this process may use.
#pragma once

#include <cstdint>
#include <filesystem>

namespace gridscope::on_cpu {

struct HostMemory {
  int64_t total_bytes = 0;
  int64_t free_bytes = 0;
};

// The least of what the machine, the process's control groups (a container's or a batch job's) and
// `ulimit -v` allow. `root` holds proc/ and sys/.
HostMemory host_memory(const std::filesystem::path& root = "/");

}  // namespace gridscope::on_cpu
