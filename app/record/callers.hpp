// Names kernels, and the functions and lines of the program that made a CUDA call.
#pragma once

#include "app/record/program_file.hpp"
#include "app/trace/call.hpp"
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
  // Without CUDA's own frames, the stub that launches `kernel`, and those of Python's interpreter.
  std::shared_ptr<const CallStack> stack_of(uint32_t stack, const std::string& kernel = "");
  // From the debug information of the files on the stack.
  std::optional<Type> struct_named(const std::string& name, uint32_t stack);
  // The framework whose allocator made the call.
  Pool pool_of(uint64_t stack) const;

 private:
  struct Known {
    Stack stack;
    std::map<std::string, std::shared_ptr<const CallStack>> by_kernel;
  };

  ProgramFile& file_at(const std::string& path) {
    return files_.try_emplace(path, path).first->second;
  }
  const std::vector<SourcePlace>& places_at(const Frame& frame);
  void add_native(const Stack& stack, const std::string& kernel, CallStack& into);

  std::vector<Known> stacks_;
  std::map<std::string, ProgramFile> files_;
  std::map<std::pair<std::string, uint64_t>, std::vector<SourcePlace>> places_;
};

}  // namespace gridscope::record
