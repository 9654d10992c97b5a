// What the program and its frameworks say of their arrays.
#include "gpu/record/cuda/recorder.hpp"

namespace gridscope::record {

void Recorder::follow_frameworks() {
  if (follows_pytorch_.exchange(true)) return;
  const PytorchFollowed followed = follow_pytorch(pytorch_, TorchDevice::cuda);
  follows_pytorch_ = followed.is_loaded;
  if (followed.is_loaded && !followed.tensors) {
    note_limit(
        "This version of PyTorch makes its tensors in a way that the recorder does not know, so "
        "they are bytes, and no NaN was looked for in them.");
  }
  if (is_unknown_python())
    note_limit("The frames of this Python cannot be read. Those of 3.9 to 3.14 can.");
}

void Recorder::note_limit(const std::string& sentence) {
  const Lock lock(mutex_);
  channel_.note_limit(sentence);
}

void Recorder::with_stacks(const std::function<void(Stacks&)>& act) {
  const Lock lock(mutex_);
  act(stacks_);
}

void Recorder::show(Shown shown) {
  const Lock lock(mutex_);
  if (Block* block = shown.by != Shown::By::maker ? memory_.find(shown.address) : nullptr) {
    block->is_named = true;
    watch_if(shown.name, shown.address, memory_.owner_of(shown.address, false).second);
  }
  const bool is_programs = shown.by == Shown::By::program;
  channel_.send(std::move(shown));
  if (is_programs) channel_.flush();
}

void Recorder::show_grid(GridShown shown) {
  const Lock lock(mutex_);
  channel_.send(std::move(shown));
  channel_.flush();
}

void Recorder::take_block(BlockTaken block, CUstream stream) {
  const Lock lock(mutex_);
  block.is_for_graph = graphs_.is_anyone_capturing() && is_capturing(stream) ? 1 : 0;
  if (!graphs_.is_anyone_capturing()) block.stream = describe(stream);
  memory_.take_tenant(block.address, block.block_bytes);
  channel_.send(block);
}

void Recorder::return_block(uint64_t address) {
  const Lock lock(mutex_);
  memory_.return_tenant(address);
  channel_.send(BlockReturned{address});
}

}  // namespace gridscope::record
