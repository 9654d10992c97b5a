// OpenGL 4.3 with no display, through EGL.
#pragma once

#include "gpu/device/device.hpp"

namespace gridscope {

// Current on the thread that makes it, for as long as it lives.
class HeadlessContext {
 public:
  // On the same card as `device` if EGL has it, and otherwise on the first that works.
  explicit HeadlessContext(const DeviceInfo& device);
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;
  ~HeadlessContext();

 private:
  bool start_on(void* egl_device);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace gridscope
