#include "app/record/session.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "app/record/environment.hpp"
#include "gpu/record/rank.hpp"

namespace gridscope::record {
namespace {

namespace fs = std::filesystem;

constexpr std::array ending_signals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a handler has nothing else
std::atomic<pid_t> running_program = 0;

// These end the program, and the capture is then written. A terminal sends them to both of us.
void pass_on(int signal, siginfo_t* origin, void* /*context*/) {
  const pid_t program = running_program;
  if (program != 0 && origin->si_code != SI_KERNEL) kill(program, signal);
}

void handle_signals(bool passes_on) {
  for (const int signal : ending_signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // as under nohup
    action = {};
    action.sa_flags = passes_on ? SA_SIGINFO | SA_RESTART : 0;
    if (passes_on) action.sa_sigaction = pass_on;
    sigaction(signal, &action, nullptr);
  }
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

void say(const std::string& text) { fmt::print(stderr, "gridscope: {}\n", text); }

bool write(const Workspace& workspace, const fs::path& path, const std::function<void()>& save) {
  for (const Finding& finding : workspace.findings) {
    const bool is_gap = finding.kind == "incomplete" || finding.kind == "not-checked";
    if (is_gap && finding.severity != Severity::note) say(finding.message);
  }
  try {
    save();
  } catch (const Error& error) {
    say(error.what());
    return false;
  }
  say(fmt::format("wrote {}: {} events, {}", path.string(), format_count(workspace.present()),
                  format_bytes(static_cast<int64_t>(fs::file_size(path)))));
  return true;
}

}  // namespace

// A socket in a folder that only this user can enter.
class Session::Listener {
 public:
  Listener() : folder_(fs::temp_directory_path() / "gridscope-XXXXXX") {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path().size() >= sizeof address.sun_path) folder_ = "/tmp/gridscope-XXXXXX";
    if (mkdtemp(folder_.data()) == nullptr) {
      refuse("cannot make '{}': {}; set TMPDIR to a folder that you may write to", folder_,
             std::strerror(errno));
    }
    path().copy(address.sun_path, sizeof address.sun_path - 1);
    socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
        listen(socket_, SOMAXCONN) != 0) {
      refuse("cannot listen at '{}': {}", path(), std::strerror(errno));
    }
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    close(socket_);
    unlink(path().c_str());
    rmdir(folder_.c_str());
  }

  std::string path() const { return folder_ + "/socket"; }

  // -1 if nobody connects in that time.
  int accept_within(int milliseconds) const {
    pollfd waiting{.fd = socket_, .events = POLLIN};
    return poll(&waiting, 1, milliseconds) == 1 ? accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)
                                                : -1;
  }

 private:
  std::string folder_;
  int socket_ = -1;
};

Session::Session(Options options)
    : options_(std::move(options)),
      destination_(options_.output),
      listener_(std::make_unique<Listener>()) {
  const Spool trial(options_.output, 0);
  std::vector<std::string> environment = environment_for(options_, listener_->path());
  handle_signals(true);
  const int error =
      posix_spawnp(&program_, options_.command.at(0).c_str(), nullptr, nullptr,
                   pointers_to(options_.command).data(), pointers_to(environment).data());
  if (error != 0) refuse("cannot run '{}': {}", options_.command[0], std::strerror(error));
  running_program = program_;
}

Session::~Session() = default;

Connection* Session::followed() {
  const std::scoped_lock lock(mutex_);
  for (Connection& connection : connections_) {
    if (followed_ == nullptr && connection.has_events()) followed_ = &connection;
  }
  return followed_;
}

LiveFeed Session::feed() {
  return {[this] { return followed() != nullptr && followed()->has_news(); },
          [this] { return followed() != nullptr ? followed()->take_news() : Workspace(); }};
}

int Session::wait_for_program() {
  int status = 0;
  for (bool runs = true;;) {
    if (const int socket = listener_->accept_within(runs ? 10 : 0); socket >= 0) {
      const std::scoped_lock lock(mutex_);
      try {
        connections_.emplace_back(socket, options_);
      } catch (const Error& error) {
        close(socket);
        say(fmt::format("a process runs unrecorded: {}", error.what()));
      }
    } else if (!runs) {
      break;
    }
    for (Connection& connection : connections_) {
      if (const auto growing = connection.checkpoint())
        destination_.stand_in(growing->rank, growing->path);
    }
    runs = runs && waitpid(program_, &status, WNOHANG) == 0;
  }
  running_program = 0;
  listener_.reset();
  return status;
}

bool Session::write_captures(int wait_status) {
  bool has_events = false;
  bool all_written = true;
  Workspace empty;
  for (Connection& connection : connections_) {
    connection.finish();
    if (WIFSIGNALED(wait_status)) {
      connection.note_gap(fmt::format("the program was ended by signal {} ({})",
                                      WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status))));
    } else if (connection.was_cut_off()) {
      connection.note_gap(
          fmt::format("process {} ran on after the program had ended", connection.hello().process));
    }
    const Workspace workspace = connection.workspace();
    if (workspace.events.empty()) {
      for (const Finding& finding : workspace.findings) empty.raise(finding);
      continue;
    }
    has_events = true;
    const Hello& hello = connection.hello();
    destination_.withdraw(hello.rank);
    destination_.claim(hello.rank, hello.process, [&](const fs::path& path) {
      if (!write(workspace, path, [&] { connection.save(path); })) all_written = false;
    });
  }
  if (has_events) return all_written;
  // An older capture must not be taken for this one.
  empty.raise({.kind = "not-checked",
               .severity = Severity::error,
               .message = connections_.empty()
                              ? "Nothing was recorded: no CUDA call was seen. Either the program "
                                "never started CUDA, or the driver did not load the recorder. That "
                                "happens if a script clears the environment, or if another tool, "
                                "such as compute-sanitizer or a profiler, takes its place."
                              : "Nothing was recorded: the program started CUDA, but no use of "
                                "device memory was seen."});
  destination_.claim(rank_from_environment(), getpid(), [&](const fs::path& path) {
    all_written = write(empty, path, [&] { Spool(path, 0).save(empty, path); });
  });
  return all_written;
}

int Session::finish() {
  const int status = wait_for_program();
  const bool is_written = write_captures(status);
  if (const fs::path aside = destination_.set_stale_aside(); !aside.empty()) {
    say(fmt::format("{} was of an earlier run, and is now {}", options_.output.string(),
                    aside.string()));
  }
  handle_signals(false);
  if (WIFSIGNALED(status)) return 128 + WTERMSIG(status);
  return WEXITSTATUS(status) == 0 && !is_written ? 2 : WEXITSTATUS(status);
}

}  // namespace gridscope::record
