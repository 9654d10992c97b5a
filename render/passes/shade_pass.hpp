// Turns a texture of Pixels into one that can be shown.
#pragma once

#include "render/gl/objects.hpp"

namespace gridscope {

class ShadePass {
 public:
  ShadePass();
  // Both have the same size.
  void run(const GlTexture& pixels, const GlTexture& shaded) const;

 private:
  GlName program_;
};

}  // namespace gridscope
