// What a recorded program asked of CUDA for one event. Events that repeat a call share its record.
#pragma once

#include "app/trace/event.hpp"
#include "gpu/core/finding.hpp"
#include "gpu/core/thread_runs.hpp"

namespace gridscope {

// Where a program was when it made a call. Many calls share one.
struct CallStack {
  std::vector<SourcePlace> places;  // innermost first, with Python's after the native ones
  int64_t own = -1;                 // the innermost in the user's own code; -1 if none is known
  std::string op;                   // the framework's operation: "aten::div"
  std::string module;               // PyTorch's by its path, or the node of a backward pass

  SourcePlace source() const { return own < 0 ? SourcePlace() : places[own]; }
};

struct Call {
  // An address in an argument that lies in an allocation.
  struct Pointer {
    int64_t at_bytes = 0;  // within the argument
    AllocationId allocation = 0;
    int64_t offset_bytes = 0;
  };
  struct Argument {
    int64_t size_bytes = 0;
    std::string bytes;  // the first 256
    std::string type;   // empty unless the function's name gives it
    std::vector<Pointer> pointers;
  };
  // The bytes that one line of a kernel was the last to store.
  struct Store {
    SourcePlace place;
    AllocationId allocation = 0;
    std::vector<Footprint> footprints;  // they may take in bytes that the kernel did not write
  };
  // What one block of a kernel read or wrote.
  struct BlockAccess {
    int64_t block = 0;  // counting x first
    AllocationId allocation = 0;
    AccessMode mode = AccessMode::read;
    Footprint footprint;
    bool is_exact = true;
  };
  // Who wrote the bytes of a watched array.
  struct Threads {
    AllocationId allocation = 0;
    std::vector<ThreadRun> runs;  // sorted
  };
  struct Launch {
    std::string function;  // demangled
    std::array<int64_t, 3> grid{};
    std::array<int64_t, 3> block{};
    std::vector<Argument> arguments;
    bool has_lines = false;
    std::vector<Store> stores;
    std::vector<BlockAccess> blocks;  // empty unless the recording followed this launch's
    std::vector<Threads> threads;
  };
  struct Node {
    int64_t instance = 0;
    int64_t updates = 0;  // of the instance, so far
    int64_t number = 0;
    std::vector<int64_t> after;
  };
  struct Allocating {
    std::string memory;              // "managed memory"
    std::optional<int64_t> address;  // a CUDA array has none
  };

  std::shared_ptr<const CallStack> stack = std::make_shared<CallStack>();
  std::optional<Allocating> allocating;
  std::optional<Launch> launch;
  std::optional<Node> node;  // of a graph
  // These two say nothing of a call that allocates.
  Certainty footprint = Certainty::exact;
  bool has_gaps = false;  // some of what it wrote was not captured
  // Calls have the same one if the same chain of instructions made them. 0 where it is not known.
  int64_t site = 0;
  // Whether hooks followed a kernel from start to end. Captures before version 3 do not say.
  std::optional<bool> is_checked;
};

// Unknown where the kernel has no line information, or stored the byte in a way that no hook saw.
inline SourcePlace store_of(const Call& call, AllocationId allocation, int64_t offset_bytes) {
  if (!call.launch) return {};
  for (const Call::Store& store : call.launch->stores) {
    for (const Footprint& footprint : store.footprints) {
      if (store.allocation == allocation && footprint.contains(offset_bytes)) return store.place;
    }
  }
  return {};
}

using CallRef = std::shared_ptr<const Call>;

}  // namespace gridscope
