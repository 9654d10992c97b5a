// The application in a real window.
#pragma once

#include <filesystem>

#include "gpu/device/device.hpp"
#include "render/renderer.hpp"

namespace gridscope {

// Opens the files, or with none the opening scene, and returns when the window is closed.
void run_desktop(DeviceChoice device, InteropChoice interop,
                 const std::vector<std::filesystem::path>& files);

}  // namespace gridscope
