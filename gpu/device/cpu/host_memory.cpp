#include "gpu/device/cpu/host_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

namespace gridscope::on_cpu {
namespace {

namespace fs = std::filesystem;

// The rest of the first line that starts with `key`.
std::string text_after(const fs::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return "";
}

std::optional<int64_t> number_after(const fs::path& path, std::string_view key = "") {
  int64_t number = 0;
  if (std::istringstream(text_after(path, key)) >> number) return number;
  return std::nullopt;
}

int64_t kib_after(const fs::path& path, std::string_view key) {
  return number_after(path, key).value_or(0) * 1024;
}

void limit(HostMemory& memory, int64_t most_bytes, int64_t used_bytes) {
  memory.total_bytes = std::min(memory.total_bytes, most_bytes);
  memory.free_bytes = std::clamp<int64_t>(most_bytes - used_bytes, 0, memory.free_bytes);
}

// Cached files count against a group, but give way.
void limit_to_group(HostMemory& memory, const fs::path& group) {
  const auto most_bytes = number_after(group / "memory.max");
  if (!most_bytes) return;
  const auto stat = [&](std::string_view key) {
    return number_after(group / "memory.stat", key).value_or(0);
  };
  const int64_t held_bytes = number_after(group / "memory.current").value_or(0);
  limit(memory, *most_bytes,
        held_bytes - stat("active_file ") - stat("inactive_file ") - stat("slab_reclaimable "));
}

}  // namespace

HostMemory host_memory(const fs::path& root) {
  HostMemory memory{kib_after(root / "proc/meminfo", "MemTotal:"),
                    kib_after(root / "proc/meminfo", "MemAvailable:")};
  fs::path group = root / "sys/fs/cgroup";
  limit_to_group(memory, group);
  for (const fs::path& part : fs::path(text_after(root / "proc/self/cgroup", "0::/"))) {
    limit_to_group(memory, group /= part);
  }
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur <= INT64_MAX) {
    limit(memory, static_cast<int64_t>(space.rlim_cur),
          kib_after(root / "proc/self/status", "VmSize:"));
  }
  return memory;
}

}  // namespace gridscope::on_cpu
