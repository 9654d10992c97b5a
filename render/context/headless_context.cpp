#include "render/context/headless_context.hpp"

#define EGL_NO_X11
#include <glad/glad.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

template <class Function>
Function extension(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

std::vector<EGLDeviceEXT> list_devices() {
  const auto query = extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  EGLint count = 0;
  if (query == nullptr || query(0, nullptr, &count) == EGL_FALSE || count == 0) return {};
  std::vector<EGLDeviceEXT> devices(count);
  query(count, devices.data(), &count);
  return devices;
}

// EGL and CUDA number their devices differently; this asks the driver which card is which.
bool is_card_of(EGLDeviceEXT egl_device, const DeviceInfo& device) {
  const auto query = extension<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
  EGLAttrib ordinal = -1;
  return device.backend == Backend::cuda && query != nullptr &&
         query(egl_device, EGL_CUDA_DEVICE_NV, &ordinal) == EGL_TRUE && ordinal == device.ordinal;
}

EGLContext make_context(EGLDisplay display, EGLint on_reset) {
  const std::array<std::array<EGLint, 2>, 5> wishes{
      {{EGL_CONTEXT_MAJOR_VERSION, 4},
       {EGL_CONTEXT_MINOR_VERSION, 3},
       {EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT},
       {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, on_reset},
       {EGL_NONE, EGL_NONE}}};
  return eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wishes[0].data());
}

}  // namespace

HeadlessContext::HeadlessContext(const DeviceInfo& device) {
  std::vector<EGLDeviceEXT> candidates = list_devices();
  std::ranges::stable_partition(candidates,
                                [&](EGLDeviceEXT one) { return is_card_of(one, device); });
  if (std::ranges::any_of(candidates, [&](EGLDeviceEXT one) { return start_on(one); })) return;
  throw Error(ErrorKind::device,
              fmt::format("drawing needs OpenGL 4.3, and none of EGL's {} devices has it; install "
                          "the card's driver, or Mesa (Debian: libegl-mesa0 libgl1-mesa-dri)",
                          candidates.size()));
}

bool HeadlessContext::start_on(void* egl_device) {
  display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, egl_device, nullptr);
  if (eglInitialize(display_, nullptr, nullptr) == EGL_FALSE) return false;
  eglBindAPI(EGL_OPENGL_API);
  context_ = make_context(display_, EGL_LOSE_CONTEXT_ON_RESET);
  // Drivers of virtual machines cannot tell of resets.
  if (context_ == EGL_NO_CONTEXT) context_ = make_context(display_, EGL_NO_RESET_NOTIFICATION);
  return context_ != EGL_NO_CONTEXT &&
         eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE &&
         gladLoadGLLoader(reinterpret_cast<GLADloadproc>(eglGetProcAddress)) != 0;
}

HeadlessContext::~HeadlessContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

}  // namespace gridscope
