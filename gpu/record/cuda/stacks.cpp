#include "gpu/record/cuda/stacks.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <bit>
#include <climits>

namespace gridscope::record {
namespace {

Frame frame_at(void* return_address) {
  Dl_info info{};
  link_map* file = nullptr;
  if (dladdr1(return_address, &info, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) == 0)
    return {};
  std::array<char, PATH_MAX> path{};
  const char* name = *file->l_name != '\0' ? file->l_name : "/proc/self/exe";
  return {realpath(name, path.data()) != nullptr ? path.data() : name,
          std::bit_cast<uint64_t>(return_address) - 1 - file->l_addr};
}

}  // namespace

uint32_t Stacks::of_this_thread() {
  std::vector<void*> addresses(32);
  addresses.resize(backtrace(addresses.data(), static_cast<int>(addresses.size())));
  const auto [entry, is_new] = numbers_.try_emplace(addresses, numbers_.size() + 1);
  if (is_new) {
    Stack stack;
    for (void* address : addresses) stack.frames.push_back(frame_at(address));
    channel_.send(std::move(stack));
  }
  return entry->second;
}

}  // namespace gridscope::record
