#include "gpu/record/host/python.hpp"

#include <dlfcn.h>

#include <bit>
#include <cstdio>
#include <filesystem>

namespace gridscope::record {
namespace {

using Object = const char*;

// Where one version keeps what, in bytes. -1 for a field that it lacks.
struct Offsets {
  int minor_version;
  int thread_frame;
  int frame_in_cframe;
  int frame_code;
  int frame_previous;
  int frame_owner;
  int frame_locals;
  int code_file;  // its name follows
};

constexpr std::array known_versions{
    Offsets{9, 24, -1, 32, 24, -1, 360, 104}, Offsets{10, 24, -1, 32, 24, -1, 352, 104},
    Offsets{11, 56, 8, 32, 48, -1, 72, 112},  Offsets{12, 56, 0, 0, 8, 70, 72, 112},
    Offsets{13, 72, -1, 0, 8, 70, 72, 112},   Offsets{14, 72, -1, 0, 8, 74, 80, 112}};

template <class Function>
Function* python(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// Without the low bits, in which 3.14 keeps tags.
Object object_at(Object holder, int offset_bytes) {
  return std::bit_cast<Object>(read_at<uint64_t>({holder + offset_bytes, 8}, 0) & ~uint64_t{3});
}

// None of these needs the global lock.
struct Interpreter {
  const char* (*version)() = python<const char*()>("Py_GetVersion");
  Object (*thread)() = python<Object()>("PyGILState_GetThisThreadState");
  const char* (*ascii)(Object) = python<const char*(Object)>("PyUnicode_AsUTF8");
  ssize_t (*length)(Object) = python<ssize_t(Object)>("PyUnicode_GetLength");
  char32_t (*letter)(Object, ssize_t) = python<char32_t(Object, ssize_t)>("PyUnicode_ReadChar");
  int (*line_at)(Object, int) = python<int(Object, int)>("PyCode_Addr2Line");
  int (*line_in)(Object) = nullptr;
  const Offsets* offsets = nullptr;

  Interpreter() {
    int minor = 0;
    if (version != nullptr && std::strstr(version(), "free-threading") == nullptr)
      minor = static_cast<int>(std::strtol(version() + std::strlen("3."), nullptr, 10));
    for (const Offsets& one : known_versions) {
      if (one.minor_version == minor) offsets = &one;
    }
    line_in = python<int(Object)>(minor < 11 ? "PyFrame_GetLineNumber"
                                             : "PyUnstable_InterpreterFrame_GetLine");
    dlerror();
  }

  std::string text_of(Object text) const {
    constexpr int compact_ascii = 0x60;  // any other would be converted into new memory
    if ((text[32] & compact_ascii) == compact_ascii) return ascii(text);
    std::u32string letters(length(text), U'?');
    for (ssize_t i = 0; i < std::ssize(letters); ++i) {
      const bool is_surrogate = letter(text, i) >> 11 == 0xD800 >> 11;
      if (!is_surrogate) letters[i] = letter(text, i);
    }
    return std::filesystem::path(letters);
  }

  int line_of(Object frame, Object code) const {
    if (offsets->minor_version != 11) return line_in(frame);
    const auto instruction = read_at<Object>({frame + 56, 8}, 0);
    return line_at(code, static_cast<int>(instruction - (code + 184)));
  }
};

const Interpreter& interpreter() {
  static const Interpreter the_one;
  return the_one;
}

bool has_object(const PythonFrame& frame) {
  if (frame.function == "_wrapped_call_impl") return frame.file.ends_with("nn/modules/module.py");
  return frame.function == "step" && frame.file.find("/torch/optim/") != std::string::npos;
}

}  // namespace

bool is_unknown_python() {
  return interpreter().version != nullptr && interpreter().offsets == nullptr;
}

PythonStack python_stack_of_this_thread() {
  constexpr std::size_t most_frames = 200;
  constexpr char first_owner_without_code = 3;
  const Interpreter& api = interpreter();
  Object frame = api.offsets != nullptr ? api.thread() : nullptr;
  if (frame == nullptr) return {};
  const Offsets& at = *api.offsets;
  frame = object_at(frame, at.thread_frame);
  if (at.frame_in_cframe >= 0 && frame != nullptr) frame = object_at(frame, at.frame_in_cframe);
  PythonStack stack;
  for (; frame != nullptr && stack.frames.size() < most_frames;
       frame = object_at(frame, at.frame_previous)) {
    if (at.frame_owner >= 0 && frame[at.frame_owner] >= first_owner_without_code) continue;
    const Object code = object_at(frame, at.frame_code);
    stack.frames.push_back({api.text_of(object_at(code, at.code_file + 8)),
                            api.text_of(object_at(code, at.code_file)), api.line_of(frame, code)});
    if (has_object(stack.frames.back()) && object_at(frame, at.frame_locals) != nullptr)
      stack.objects.push_back(std::bit_cast<uint64_t>(object_at(frame, at.frame_locals)));
  }
  return stack;
}

void ask_python_to_look(const std::string& text) {
  const int lock = python<int()>("PyGILState_Ensure")();
  const Object module = python<Object(Object, const char*)>("PyDict_GetItemString")(
      python<Object()>("PyImport_GetModuleDict")(), "_gridscope_recorded");
  if (module != nullptr && python<Object()>("PyErr_Occurred")() == nullptr) {
    python<void(Object)>("Py_DecRef")(python<Object(Object, const char*, const char*, ...)>(
        "PyObject_CallMethod")(module, "look", "s", text.c_str()));
    // It catches its own errors, so this one is the user's Ctrl+C.
    if (python<Object()>("PyErr_Occurred")() != nullptr) python<void()>("PyErr_SetInterrupt")();
    python<void()>("PyErr_Clear")();
  }
  python<void(int)>("PyGILState_Release")(lock);
}

}  // namespace gridscope::record
