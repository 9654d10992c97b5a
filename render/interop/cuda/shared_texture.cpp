#include "render/interop/shared_texture.hpp"

#include <glad/glad.h>
// glad must come first.
#include <cuda_gl_interop.h>

#include "gpu/core/error.hpp"
#include "gpu/device/cuda/runtime.hpp"

namespace gridscope::on_cuda {
namespace {

class RegisteredTexture final : public SharedTexture {
 public:
  explicit RegisteredTexture(cudaGraphicsResource_t resource) : resource_(resource) {}

  void write(PictureView picture) override {
    cudaGraphicsResource_t resource = resource_.get();
    check(cudaGraphicsMapResources(1, &resource, stream_.get()), "mapping an OpenGL texture");
    cudaArray_t array = nullptr;
    const std::size_t row_bytes = picture.width * sizeof(Pixel);
    cudaError_t status = cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0);
    if (status == cudaSuccess) {
      status = cudaMemcpy2DToArrayAsync(array, 0, 0, picture.pixels, row_bytes, row_bytes,
                                        picture.height, cudaMemcpyDeviceToDevice, stream_.get());
    }
    check(cudaGraphicsUnmapResources(1, &resource, stream_.get()), "unmapping an OpenGL texture");
    check(status, "writing an OpenGL texture");
    check(cudaStreamSynchronize(stream_.get()), "writing an OpenGL texture");
  }

 private:
  Owner<cudaGraphicsResource_t, cudaGraphicsUnregisterResource> resource_;
  StreamOwner stream_ = make_stream();
};

// One code has several causes, so the renderer's name decides first.
std::string_view remedy_for(std::string_view renderer) {
  if (renderer.find("D3D12") != std::string_view::npos) return "WSL has no OpenGL interop";
  if (renderer.find("llvmpipe") != std::string_view::npos) {
    return "OpenGL runs in software, as over forwarded X or in a container without the driver's "
           "graphics libraries (NVIDIA_DRIVER_CAPABILITIES=all)";
  }
  if (renderer.find("NVIDIA") == std::string_view::npos) {
    return "start with __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia";
  }
  return "choose the display's card with CUDA_VISIBLE_DEVICES, and do not use VirtualGL";
}

}  // namespace

std::unique_ptr<SharedTexture> share_texture(const GlTexture& texture, const DeviceInfo& device) {
  cudaGraphicsResource_t resource = nullptr;
  const cudaError_t status = cudaGraphicsGLRegisterImage(
      &resource, texture.name.get(), GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard);
  if (status == cudaSuccess) return std::make_unique<RegisteredTexture>(resource);
  cudaGetLastError();
  const std::string renderer = renderer_name();
  throw Error(ErrorKind::device,
              fmt::format("CUDA on {} cannot share with OpenGL on {} (error {}): {}", device.name,
                          renderer, static_cast<int>(status), remedy_for(renderer)));
}

std::vector<Pixel> download_picture(PictureView picture) {
  std::vector<Pixel> pixels(picture.count());
  check(cudaMemcpy(pixels.data(), picture.pixels, pixels.size() * sizeof(Pixel),
                   cudaMemcpyDeviceToHost),
        "copying a picture to the host");
  return pixels;
}

}  // namespace gridscope::on_cuda
