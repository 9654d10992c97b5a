// Numbers the host's stacks, and sends each once.
#pragma once

#include <map>

#include "gpu/record/cuda/channel.hpp"

namespace gridscope::record {

class Stacks {
 public:
  explicit Stacks(Channel& channel) : channel_(channel) {}

  uint32_t of_this_thread();

 private:
  Channel& channel_;
  std::map<std::vector<void*>, uint32_t> numbers_;
};

}  // namespace gridscope::record
