#include "render/passes/shade_pass.hpp"

#include <glad/glad.h>

#include "gpu/core/host_device.hpp"

namespace gridscope {
namespace {

constexpr const char* source =
#include "shaders/shade_picture.comp.inc"
    ;
constexpr int group_side = 16;  // as in the shader

}  // namespace

ShadePass::ShadePass() : program_(make_compute_program(source)) {}

void ShadePass::run(const GlTexture& pixels, const GlTexture& shaded) const {
  glUseProgram(program_.get());
  glBindImageTexture(0, pixels.name.get(), 0, GL_FALSE, 0, GL_READ_ONLY, GL_RG32UI);
  glBindImageTexture(1, shaded.name.get(), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
  glDispatchCompute(divide_up(pixels.width, group_side), divide_up(pixels.height, group_side), 1);
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                  GL_FRAMEBUFFER_BARRIER_BIT);
  glUseProgram(0);
}

}  // namespace gridscope
