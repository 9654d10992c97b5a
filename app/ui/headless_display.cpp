#include "app/ui/headless_display.hpp"

#include "render/context/reset.hpp"

namespace gridscope {

Renderer& HeadlessDisplay::renderer(Device& device) {
  if (!context_) context_.emplace(device.info());
  return renderer_ ? *renderer_ : renderer_.emplace(device, interop_);
}

Photographer& HeadlessDisplay::photographer(Interpreter& interpreter) {
  if (!photographer_) photographer_.emplace(interpreter, renderer(interpreter.engine().device()));
  return *photographer_;
}

Screenshot HeadlessDisplay::capture(Interpreter& interpreter, const Shot& shot) {
  for (int resets = 0; resets < 2; ++resets) {
    Screenshot picture;
    const auto draw = [&] { picture = photographer(interpreter).capture(shot); };
    if (survives(draw)) return picture;
    photographer_.reset();
    renderer_.reset();
    context_.reset();
  }
  fail_after_resets();
}

}  // namespace gridscope
