// Reads .vdb files through gridscope-vdb. OpenVDB trusts the sizes in a file, so it runs in a
// process of its own, where a damaged file can take neither the workspace nor the memory with it.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "app/files/openvdb_report.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

// Returns whether it ended well.
bool run_converter(const std::filesystem::path& path, int output) {
  std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("gridscope-vdb");
  std::string file = absolute(path);
  const std::array<char*, 3> arguments{program.data(), file.data()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t process = 0;
  const int error =
      posix_spawn(&process, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) refuse("'{}', which reads it, did not start: {}", program, std::strerror(error));
  int status = 0;
  try {
    while (waitpid(process, &status, WNOHANG) == 0) {
      stop_if_cancelled();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  } catch (...) {
    kill(process, SIGKILL);
    waitpid(process, &status, 0);
    throw;
  }
  return status == 0;
}

}  // namespace

ArrayFile describe_openvdb(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(std::tmpfile(), std::fclose);
  if (!output) refuse("there is no temporary file to unpack it into: {}", std::strerror(errno));
  if (!run_converter(path, fileno(output.get())))
    refuse("OpenVDB stopped while reading it; it is damaged, or the temporary folder is full");
  const auto file =
      std::make_shared<const InputFile>(fmt::format("/proc/self/fd/{}", fileno(output.get())));
  ArrayFile listed;
  for (int64_t at = 0; at < file->size_bytes();) {
    const auto take = [&](auto bytes) {
      file->read(std::exchange(at, at + std::ssize(bytes)), bytes);
    };
    ConvertedGrid grid;
    take(std::as_writable_bytes(std::span(&grid, 1)));
    std::string name(grid.name_bytes, '\0');
    std::string note(grid.note_bytes, '\0');
    take(std::as_writable_bytes(std::span(name)));
    take(std::as_writable_bytes(std::span(note)));
    if (grid.buffer_bytes == ConvertedGrid::failed) refuse("{}", note);
    if (grid.buffer_bytes == ConvertedGrid::skipped) {
      add_stored_grid(listed, name, nullptr, note);
      continue;
    }
    const auto open = [file, at]() -> ByteReader {
      return [file, next = at](std::span<std::byte> to) mutable {
        file->read(std::exchange(next, next + std::ssize(to)), to);
      };
    };
    add_stored_grid(listed, name, std::make_shared<ByteSource>(grid.buffer_bytes, 1, open));
    if (!note.empty())
      listed.notes.push_back(fmt::format("{}: {}", listed.arrays.back().member, note));
    at += grid.buffer_bytes;
  }
  return listed;
}

}  // namespace gridscope
