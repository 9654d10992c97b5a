#include "tests/support/program/process.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>
#include <utility>

#include "app/commands/language/words.hpp"
#include "tests/support/temporary_folder.hpp"

namespace gridscope {

Process::Process(const std::string& command, const std::filesystem::path& folder) {
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string script = "cd \"$1\" && PATH=$2:$PATH && set -- && " + command;
  const std::array<const char*, 7> arguments{"bash", "-c",           script.c_str(),
                                             "bash", folder.c_str(), programs.c_str()};
  if (posix_spawnp(&id_, "bash", nullptr, nullptr, const_cast<char**>(arguments.data()), environ) !=
      0) {
    throw std::runtime_error("bash did not start");
  }
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  wait();
}

int Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Outcome run_shell(const std::string& command, const std::filesystem::path& folder) {
  const TemporaryFolder streams;
  const std::string to = quote(streams.path().string());
  Process process("{ " + command + "\n} </dev/null >" + to + "/out 2>" + to + "/err", folder);
  const int status = process.wait();
  return {status, streams.read("out"), streams.read("err")};
}

bool eventually(const std::function<bool()>& holds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace gridscope
