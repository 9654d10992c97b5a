// What the CUDA driver and the program's `gridscope::show` call. Nothing else is exported.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "gpu/record/cuda/recorder.hpp"
#include "gpu/record/rank.hpp"

namespace gridscope::record {
namespace {

// Callbacks still come while the program's destructors run, so neither of these has one.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
Recorder* recorder = nullptr;
thread_local struct {
  Call* call;
  bool is_recorders_own;
} this_thread;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

std::string from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    lines.push_back(text.substr(begin, end - begin));
  }
  return lines;
}

std::string command_line() {
  std::string text(4096, '\0');
  FILE* file = std::fopen("/proc/self/cmdline", "re");
  if (file == nullptr) return "";
  text.resize(std::max<std::size_t>(std::fread(text.data(), 1, text.size(), file), 1) - 1);
  std::fclose(file);
  std::ranges::replace(text, '\0', ' ');
  return text;
}

// Whatever goes wrong here must not reach the program.
void guarded(const auto& work) {
  const int error = errno;
  this_thread.is_recorders_own = true;
  try {
    work();
  } catch (const std::exception& failure) {
    recorder->give_up(failure.what());
  }
  this_thread.is_recorders_own = false;
  errno = error;
}

void on_api_call(Sanitizer_CallbackId id, const Sanitizer_CallbackData& data) {
  Call*& call = this_thread.call;
  if (data.callbackSite == SANITIZER_API_ENTER) {
    if (call == nullptr) call = new Call;
    if (call->depth++ == 0 && recorder->is_recording())
      guarded([&] { recorder->enter(id, data, *call); });
  } else if (call != nullptr && --call->depth == 0) {
    if (recorder->is_recording()) guarded([&] { recorder->leave(id, data, *call); });
    delete std::exchange(call, nullptr);
  }
}

void on_callback(void* /*unused*/, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                 const void* data) {
  if (this_thread.is_recorders_own) return;
  if (domain == SANITIZER_CB_DOMAIN_DRIVER_API) {
    return on_api_call(id, *static_cast<const Sanitizer_CallbackData*>(data));
  }
  this_thread.is_recorders_own = true;
  try {
    recorder->note(domain, id, data, this_thread.call);
  } catch (const std::exception&) {
    recorder->stop();  // the driver holds its locks, so there is no safe way to say why
  }
  this_thread.is_recorders_own = false;
}

}  // namespace

Settings Settings::from_environment() {
  const auto number = [](const char* name) {
    return std::strtoull(record::from_environment(name).c_str(), nullptr, 10);
  };
  Settings settings{.patches = number(variable::no_patch) == 0,
                    .asks = number(variable::ask) != 0,
                    .patience = std::chrono::milliseconds(number(variable::wait_ms)),
                    .watched = record::from_environment(variable::watch),
                    .watched_offset = number(variable::watch_offset)};
  settings.libraries = lines_of(record::from_environment(variable::sanitizer));
  settings.kernels = lines_of(record::from_environment(variable::kernels));
  return settings;
}

void Recorder::start(Sanitizer_CallbackFunc callback) {
  if (!is_recording()) return;
  channel_.send(
      Hello{.process = getpid(), .command = command_line(), .rank = rank_from_environment()});
  const std::string failure = sanitizer_.subscribe(settings_.libraries, callback);
  if (!failure.empty()) channel_.send(Trouble{failure, Trouble::Kind::unchecked});
  if (sanitizer_.is_behind_driver()) {
    channel_.note_limit(
        "The Sanitizer library is older than the driver, and does not report its newest calls, "
        "such as batched copies. `pip install nvidia-cuda-sanitizer-api` gets a newer one.");
  }
  channel_.flush();
  if (!failure.empty()) channel_.close();
}

}  // namespace gridscope::record

using gridscope::record::guarded;
using gridscope::record::recorder;

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  const char* socket_path = std::getenv(gridscope::record::variable::socket);
  if (socket_path == nullptr || recorder != nullptr) return 1;
  recorder = new gridscope::record::Recorder(socket_path);
  // A forked child cannot use CUDA, and must not hold the capture open.
  pthread_atfork(nullptr, nullptr, [] { recorder->stop(); });
  guarded([] { recorder->start(gridscope::record::on_callback); });
  return 1;
}

// Programs are built against this signature, so it never changes. A negative rank says that the
// strides did not match the shape.
extern "C" __attribute__((visibility("default"))) void gridscope_show(
    const char* name, const char* type, const void* data, int rank, const int64_t* shape,
    const int64_t* strides_bytes, int64_t element_bytes, int lasting) {
  if (recorder == nullptr || !recorder->is_recording()) return;
  guarded([&] {
    gridscope::record::Shown shown{name, type,          std::bit_cast<uint64_t>(data), {},
                                   {},   element_bytes, lasting != 0 ? 1U : 0U};
    if (rank < 0) shown.strides_bytes = {0};
    if (rank > 0) shown.shape.assign(shape, shape + rank);
    if (rank > 0 && strides_bytes != nullptr)
      shown.strides_bytes.assign(strides_bytes, strides_bytes + rank);
    recorder->show(std::move(shown));
  });
}
