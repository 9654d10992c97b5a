// What a recorded program asked of CUDA for one event. Events that repeat a call share its record.
#pragma once

#include "app/trace/event.hpp"

namespace gridscope {

struct SourcePlace {
  std::string function;
  std::string file;  // empty where it is not known
  int64_t line = 0;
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
  struct Launch {
    std::string function;  // demangled
    std::array<int64_t, 3> grid{};
    std::array<int64_t, 3> block{};
    std::vector<Argument> arguments;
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

  std::vector<SourcePlace> stack;  // innermost first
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

using CallRef = std::shared_ptr<const Call>;

}  // namespace gridscope
