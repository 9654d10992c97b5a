#include "gpu/device/cpu/host_memory.hpp"

#include <gtest/gtest.h>

#include "tests/support/temporary_folder.hpp"

namespace gridscope {
namespace {

TEST(HostMemory, IsTheLeastThatTheMachineAndEachControlGroupAllow) {
  const TemporaryFolder root;
  create_directories(root.path() / "proc/self");
  create_directories(root.path() / "sys/fs/cgroup/job/step");
  root.write("proc/meminfo", "MemTotal:  1000 kB\nMemFree:  1 kB\nMemAvailable:  900 kB\n");
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(on_cpu::host_memory(root.path()).total_bytes, 1000 * 1024);
  EXPECT_EQ(on_cpu::host_memory(root.path()).free_bytes, 900 * 1024);

  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.current", "4000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 1000\ninactive_file 2000\nactive_file 1000\n");
  EXPECT_EQ(on_cpu::host_memory(root.path()).total_bytes, 5000);
  EXPECT_EQ(on_cpu::host_memory(root.path()).free_bytes, 4000);
}

}  // namespace
}  // namespace gridscope
