// Follows PyTorch's tensors and the blocks of its pool, on every thread and in every mode.
//
// It stands in for a few functions that PyTorch's libraries import from each other, and calls the
// real ones. A function's mangled name holds its parameters, so one that another version has
// changed is not found, and is left alone. Tensors are read through PyTorch's stable C interface.
#pragma once

#include "gpu/record/host/python.hpp"

namespace gridscope::record {

// None of its functions may throw. The first two are called with the pool's lock held.
class PytorchListener {
 public:
  virtual ~PytorchListener() = default;
  virtual void on_block_taken(uint64_t address, uint64_t block_bytes, void* stream) = 0;
  virtual void on_block_returned(uint64_t address) = 0;
  virtual void on_tensor(Shown tensor) = 0;
  virtual void on_backward_begun() = 0;
  virtual void on_backward_done() = 0;
};

enum class TorchDevice { cpu, cuda };  // as PyTorch numbers them

struct PytorchFollowed {
  bool is_loaded = false;
  bool blocks = false;
  bool tensors = false;
};

// Call it again while PyTorch is not loaded, and never once it is. The listener stays for good.
PytorchFollowed follow_pytorch(PytorchListener& listener, TorchDevice device);

}  // namespace gridscope::record
