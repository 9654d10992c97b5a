// The one error type, caught at the command boundary.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace gridscope {

enum class ErrorKind {
  expectation,  // an `expect` did not hold
  input,        // a command or file was refused, and nothing changed
  cancelled,    // the user stopped it, and nothing changed
  device,       // CUDA or OpenGL failed
  device_lost,  // CUDA failed, and every later call will fail too
  internal,     // a fault in gridscope itself, which no input should be able to cause
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

// Refuses bad input. The message gives the numbers and the fix.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::input, fmt::format(format, std::forward<Args>(args)...));
}

// Call it in a catch block: the exception as an Error. One that nothing was written to throw, such
// as that of a missing key, is internal.
Error current_exception_as_error();

// Arithmetic on sizes that users give: refuses, naming `what`, where 64 bits overflow.
int64_t checked_add(int64_t a, int64_t b, std::string_view what);
int64_t checked_multiply(int64_t a, int64_t b, std::string_view what);

}  // namespace gridscope
