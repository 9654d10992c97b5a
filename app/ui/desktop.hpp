// The application in a real window.
#pragma once

#include <filesystem>

#include "app/workspace/recording/live.hpp"
#include "gpu/device/device.hpp"
#include "render/renderer.hpp"

namespace gridscope {

// Opens the files and then runs the line, or follows the feed; with none of them, the opening
// scene. Returns when the window is closed.
void run_desktop(DeviceChoice device, InteropChoice interop,
                 const std::vector<std::filesystem::path>& files, const std::string& line = "",
                 const LiveFeed& feed = {});

}  // namespace gridscope
