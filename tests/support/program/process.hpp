// Runs the built program, and others, as a user's shell would.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace gridscope {

// A shell command, with the program's folder first on PATH. It is ended with its owner.
class Process {
 public:
  Process(const std::string& command, const std::filesystem::path& folder);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int id() const { return id_; }
  // Its exit status, or 128 plus the signal that ended it.
  int wait();

 private:
  int id_ = 0;
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

Outcome run_shell(const std::string& command, const std::filesystem::path& folder);

// Whether the program finds OpenGL with no display.
inline bool can_draw() {
  return run_shell("DISPLAY= WAYLAND_DISPLAY= gridscope doctor --device cpu", "/").status == 0;
}

// Asks again and again, for up to half a minute.
bool eventually(const std::function<bool()>& holds);

}  // namespace gridscope
