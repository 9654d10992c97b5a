#include "render/context/reset.hpp"

#include <glad/glad.h>

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

bool was_reset() {
  return GLAD_GL_ARB_robustness != 0 && glGetGraphicsResetStatusARB() != GL_NO_ERROR;
}

}  // namespace

bool survives(const std::function<void()>& draw) {
  try {
    draw();
  } catch (const Error&) {
    if (was_reset()) return false;
    throw;
  }
  return !was_reset();
}

void fail_after_resets(std::string_view more) {
  throw Error(
      ErrorKind::device,
      fmt::format("the driver keeps resetting OpenGL, as it can after any program's fault on "
                  "the card (`dmesg` names that, after \"Xid\"); draw on another card or machine{}",
                  more));
}

}  // namespace gridscope
