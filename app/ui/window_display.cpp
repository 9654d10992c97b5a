#include "app/ui/window_display.hpp"

#include "render/context/window.hpp"

namespace gridscope {

Screenshot WindowDisplay::capture(Interpreter& interpreter, const Shot& shot) {
  std::future<Screenshot> picture;
  {
    const std::scoped_lock lock(mutex_);
    if (closed_) refuse("the window was closed");
    waiting_ = std::packaged_task<Screenshot()>([&] {
      if (!photographer_) photographer_.emplace(interpreter, renderer_);
      return photographer_->capture(shot);
    });
    picture = waiting_.get_future();
  }
  Window::wake();
  return picture.get();
}

void WindowDisplay::serve() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.valid()) std::exchange(waiting_, {})();
}

void WindowDisplay::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  waiting_ = {};
}

}  // namespace gridscope
