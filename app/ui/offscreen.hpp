// The whole window, drawn into a framebuffer.
#pragma once

#include "app/ui/frontend.hpp"
#include "render/gl/objects.hpp"

namespace gridscope {

class Offscreen {
 public:
  Offscreen(Link& link, Renderer& renderer) : frontend_(link, renderer) {}

  Frontend& frontend() { return frontend_; }
  // One frame, until OpenGL has finished it.
  void draw(const Shot& shot);
  // Frames until everything has found its size and place.
  void settle(const Shot& shot);
  Screenshot read();

 private:
  Frontend frontend_;
  Framebuffer framebuffer_;
};

// Takes screenshots for the commands of one interpreter, with the current OpenGL context.
class Photographer {
 public:
  Photographer(Interpreter& interpreter, Renderer& renderer)
      : link_(interpreter, Link::Mode::fixed), screen_(link_, renderer) {}

  Offscreen& screen() { return screen_; }
  Screenshot capture(const Shot& shot) {
    screen_.settle(shot);
    return screen_.read();
  }

 private:
  Link link_;
  Offscreen screen_;
};

}  // namespace gridscope
