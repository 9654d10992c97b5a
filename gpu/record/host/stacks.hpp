// Numbers the host's stacks, and sends each once.
#pragma once

#include <functional>
#include <unordered_map>

#include "gpu/record/host/python.hpp"

namespace gridscope::record {

class Stacks {
 public:
  explicit Stacks(std::function<void(Stack)> send) : send_(std::move(send)) {}

  uint32_t of_this_thread();
  // For ask_python_to_look, if the last stack was in a module that has no path yet, or at a new
  // place in an optimiser. Empty otherwise.
  std::string take_question();
  void name_object(uint64_t id, std::string path) { paths_[id] = std::move(path); }
  void forget_object(uint64_t id) { paths_.erase(id); }
  // PyTorch runs a backward pass on threads of its own. Until it is done, they are given the
  // Python frames of the thread that calls this.
  void lend_python_frames();
  void take_python_frames_back() { lent_.clear(); }

 private:
  const Frame& frame_at(void* return_address);

  std::function<void(Stack)> send_;
  std::unordered_map<std::string, uint32_t> numbers_;
  std::unordered_map<void*, Frame> frames_;
  std::unordered_map<uint64_t, std::string> paths_;
  std::vector<uint64_t> wondered_at_;
  std::vector<PythonFrame> lent_;
};

}  // namespace gridscope::record
