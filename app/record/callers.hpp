// Names kernels, and the function of the program that made a CUDA call.
#pragma once

#include <map>

#include "gpu/record/messages.hpp"

namespace gridscope::record {

// A function's name without its return type, namespaces, template arguments and parameters.
std::string short_name(std::string_view demangled);

// The short name of the first template argument that has a scope; empty if none has. It tells the
// kernels of PyTorch and Thrust apart, which are a few templates.
std::string functor_of(std::string_view demangled);

// The frameworks that hand out parts of their allocations.
enum class Pool { none, pytorch, cupy, jax };

class Callers {
 public:
  void add(Stack stack) { stacks_.push_back({std::move(stack)}); }
  // The innermost function outside CUDA's own code and the stub that launches `kernel`. Empty
  // where the files have no symbols.
  std::string caller_of(uint32_t stack, const std::string& kernel = "");
  // The framework whose allocator made the call.
  Pool pool_of(uint64_t stack) const;

 private:
  struct Symbol {
    uint64_t size_bytes;
    std::string name;
  };
  using Symbols = std::map<uint64_t, Symbol>;
  struct Known {
    Stack stack;
    std::map<std::string, std::string> callers;  // by kernel
  };

  static Symbols read_symbols(const std::string& path);
  std::string symbol_at(const Frame& frame);

  std::vector<Known> stacks_;
  std::map<std::string, Symbols> files_;
};

}  // namespace gridscope::record
