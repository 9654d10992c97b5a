// Frames into numbered PNGs, or through ffmpeg into an MP4 or a GIF.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

namespace gridscope {

struct MovieFormat {
  int width = 0;
  int height = 0;
  int64_t frames = 0;
  double frames_per_second = 30;
};

// Returns a frame's RGBA, rows from the top. Called in order, on the caller's thread.
using FrameSource = std::function<std::vector<uint32_t>(int64_t frame)>;

// A path that ends in .mp4 or .gif is a video, and any other is a folder. If anything throws, an
// earlier movie there is still whole. In a folder, it replaces only frames that it once wrote.
void write_movie(const std::filesystem::path& path, const MovieFormat& format,
                 const FrameSource& frame);

}  // namespace gridscope
