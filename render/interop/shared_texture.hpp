// An OpenGL texture that CUDA can write: the path that keeps pictures on the card.
#pragma once

#include "gpu/picture/picture.hpp"
#include "render/gl/objects.hpp"

namespace gridscope {

class SharedTexture {
 public:
  virtual ~SharedTexture() = default;
  // The picture is finished, and of the texture's size. It may be painted over once this returns.
  virtual void write(PictureView picture) = 0;
};

// These run on the thread that owns OpenGL, beside the worker's stream.
namespace on_cuda {
// Throws, with the likely cause and its remedy, if CUDA refuses to register the texture.
std::unique_ptr<SharedTexture> share_texture(const GlTexture& texture, const DeviceInfo& device);
std::vector<Pixel> download_picture(PictureView picture);
}  // namespace on_cuda

}  // namespace gridscope
