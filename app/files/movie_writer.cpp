#include "app/files/movie_writer.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <future>

#include "app/files/atomic_file.hpp"
#include "app/files/png_writer.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {
namespace {

namespace fs = std::filesystem;

void write_frames(const fs::path& folder, const MovieFormat& format, const FrameSource& frame) {
  std::error_code error;
  create_directories(folder, error);
  if (error) refuse("cannot make the folder '{}': {}", folder.string(), error.message());
  const std::size_t digits = std::max<std::size_t>(5, std::to_string(format.frames - 1).size());
  const auto path_of = [&](int64_t number) {
    return folder / fmt::format("{:0{}}.png", number, digits);
  };
  std::deque<std::future<void>> encoding;
  for (int64_t number = 0; number < format.frames; ++number) {
    if (std::ssize(encoding) == host_thread_count()) {
      encoding.front().get();
      encoding.pop_front();
    }
    encoding.push_back(std::async(std::launch::async, [&, number, rgba = frame(number)] {
      write_png(path_of(number), format.width, format.height, rgba);
    }));
  }
  for (std::future<void>& one : encoding) one.get();
  // The end of an earlier, longer movie would be played as the end of this one.
  for (int64_t number = format.frames; is_regular_file(path_of(number), error); ++number) {
    fs::remove(path_of(number), error);
  }
}

// ffmpeg, reading from a socket: unlike a pipe, that can fail without a signal.
class Encoder {
 public:
  explicit Encoder(std::vector<std::string> words) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    input_ = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    const int error =
        posix_spawnp(&process_, "ffmpeg", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) return;
    close(input_);
    refuse(
        "an MP4 or a GIF needs ffmpeg, which did not start ({}); install it, or name a folder for "
        "PNGs",
        std::strerror(error));
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() {
    if (process_ != 0) finish();
  }

  bool write(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0) return false;
      bytes = bytes.subspan(sent);
    }
    return true;
  }

  bool finish() {
    int status = 0;
    close(input_);
    waitpid(std::exchange(process_, 0), &status, 0);
    return status == 0;
  }

 private:
  int input_ = -1;
  pid_t process_ = 0;
};

void write_video(const fs::path& path, bool is_gif, const MovieFormat& format,
                 const FrameSource& frame) {
  write_atomically(path, [&](const fs::path& temporary) {
    // A GIF gets a palette for each frame, so that no frame waits in memory. H.264 needs even
    // sides.
    const char* filter =
        is_gif ? "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"
               : "pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p";
    Encoder encoder({"ffmpeg", "-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format",
                     "rgba", "-video_size", fmt::format("{}x{}", format.width, format.height),
                     "-framerate", fmt::to_string(format.frames_per_second), "-i", "-", "-vf",
                     filter, "-f", is_gif ? "gif" : "mp4", "file:" + temporary.string()});
    bool whole = true;
    for (int64_t number = 0; whole && number < format.frames; ++number) {
      const std::vector<uint32_t> rgba = frame(number);
      whole = encoder.write(std::as_bytes(std::span(rgba)));
    }
    if (!encoder.finish() || !whole)
      refuse("ffmpeg could not write '{}'; its own message says why", path.string());
  });
}

}  // namespace

void write_movie(const fs::path& path, const MovieFormat& format, const FrameSource& frame) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".mp4" || extension == ".gif")
    return write_video(path, extension == ".gif", format, frame);
  for (const char* other : {".png", ".avi", ".mov", ".mkv", ".webm"}) {
    if (extension == other)
      refuse("a movie is an .mp4, a .gif or a folder of PNGs, and not a {}", other);
  }
  write_frames(path, format, frame);
}

}  // namespace gridscope
