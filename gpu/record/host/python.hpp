// The Python interpreter of the program, if it has one.
#pragma once

#include "gpu/record/messages.hpp"

namespace gridscope::record {

struct PythonStack {
  std::vector<PythonFrame> frames;  // innermost first
  // The ids of PyTorch's modules and optimisers whose methods are running, in the same order.
  std::vector<uint64_t> objects;
};

// Whether the program has an interpreter whose frames cannot be read.
bool is_unknown_python();

// It reads the interpreter's structs, because the global lock is not held during a launch, and to
// take it there can deadlock. A thread's own frames stand still while it is in C code.
PythonStack python_stack_of_this_thread();

// Calls `look(text)` of the Python module that `gridscope record` has the interpreter load. It
// takes the global lock, so the thread must hold no lock of CUDA's or of the recorder's.
void ask_python_to_look(const std::string& text);

}  // namespace gridscope::record
