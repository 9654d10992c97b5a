// The application in a real window.
#pragma once

#include <filesystem>

#include "gpu/device/device.hpp"
#include "render/renderer.hpp"

namespace gridscope {

// Opens the files and then runs the line; with neither, the opening scene. Returns when the window
// is closed.
void run_desktop(DeviceChoice device, InteropChoice interop,
                 const std::vector<std::filesystem::path>& files, const std::string& line = "");

}  // namespace gridscope
