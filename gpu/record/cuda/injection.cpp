// What the CUDA driver, the program's `gridscope::show` and its frameworks call.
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

// Callbacks still come while the program's destructors run, so none of these has one.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
Recorder* recorder = nullptr;
std::atomic<int> open_captures = 0;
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
  const bool was_own = std::exchange(this_thread.is_recorders_own, true);
  try {
    work();
  } catch (const std::exception& failure) {
    recorder->give_up(failure.what());
  }
  this_thread.is_recorders_own = was_own;
  errno = error;
}

void if_recording(const auto& work) {
  if (recorder != nullptr && recorder->is_recording()) guarded(work);
}

// Python may run any code of the program's when it is asked something, such as a finaliser that
// frees memory. So the thread counts as the program's then.
void look_as_the_program(const std::string& question) {
  const bool was_own = std::exchange(this_thread.is_recorders_own, false);
  ask_python_to_look(question);
  this_thread.is_recorders_own = was_own;
}

void show(Shown shown) {
  if_recording([&] {
    if (shown.by == Shown::By::maker) {
      std::string question;
      const auto number_stack = [&](Stacks& stacks) {
        shown.stack = stacks.of_this_thread();
        question = stacks.take_question();
      };
      recorder->with_stacks(number_stack);
      if (!question.empty()) {
        look_as_the_program(question);
        recorder->with_stacks(number_stack);
      }
    }
    recorder->show(std::move(shown));
  });
}

class PytorchEvents final : public PytorchListener {
  void on_block_taken(uint64_t address, uint64_t block_bytes, void* stream) override {
    if_recording([&] {
      recorder->take_block({address, block_bytes, block_bytes}, static_cast<CUstream>(stream));
    });
  }
  void on_block_returned(uint64_t address) override {
    if_recording([&] { recorder->return_block(address); });
  }
  void on_tensor(Shown tensor) override { show(std::move(tensor)); }
  void on_backward_begun() override {
    if_recording([] { recorder->with_stacks(&Stacks::lend_python_frames); });
  }
  void on_backward_done() override {
    if_recording([] {
      if (python_stack_of_this_thread().frames.empty()) return;
      recorder->with_stacks(&Stacks::take_python_frames_back);
      look_as_the_program("");
    });
  }
};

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
                    .keeps_contents = number(variable::no_contents) == 0,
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
  if (!failure.empty()) return channel_.close();
  follow_frameworks();
}

}  // namespace gridscope::record

using namespace gridscope::record;

#define EXPORTED extern "C" __attribute__((visibility("default")))

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name
EXPORTED int InitializeInjection() {
  const char* socket_path = std::getenv(variable::socket);
  if (socket_path == nullptr || recorder != nullptr) return 1;
  recorder = new Recorder(socket_path, *new PytorchEvents, open_captures);
  // A forked child cannot use CUDA, and must not hold the capture open.
  pthread_atfork(nullptr, nullptr, [] { recorder->stop(); });
  std::atexit([] { if_recording([] { recorder->finish(); }); });
  guarded([] { recorder->start(on_callback); });
  return 1;
}

// Programs are built against this signature, so it never changes. A negative rank says that the
// strides did not match the shape.
EXPORTED void gridscope_show(const char* name, const char* type, const void* data, int rank,
                             const int64_t* shape, const int64_t* strides_bytes,
                             int64_t element_bytes, int lasting) {
  Shown shown{name, type,          std::bit_cast<uint64_t>(data), {},
              {},   element_bytes, lasting != 0 ? 1U : 0U};
  if (rank < 0) shown.strides_bytes = {0};
  if (rank > 0) shown.shape.assign(shape, shape + rank);
  if (rank > 0 && strides_bytes != nullptr)
    shown.strides_bytes.assign(strides_bytes, strides_bytes + rank);
  show(std::move(shown));
}

EXPORTED void gridscope_show_grid(const char* name, const char* columns, double cell) {
  if_recording([&] { recorder->show_grid({name, columns, std::bit_cast<uint64_t>(cell)}); });
}

// 1 at the start of a stretch whose contents are to be kept, and -1 at its end.
EXPORTED void gridscope_capture(int step) { open_captures += step; }

// The rest are for gpu/record/python, which is installed with this library.

// The name is null for an array that has just been made.
EXPORTED void gridscope_array(const char* name, const char* type, uint64_t address, int rank,
                              const int64_t* shape, const int64_t* strides_bytes) {
  show({.name = name != nullptr ? name : "",
        .type = type,
        .address = address,
        .shape = {shape, shape + rank},
        .strides_bytes = {strides_bytes, strides_bytes + rank},
        .by = name != nullptr ? Shown::By::finder : Shown::By::maker});
}

// With no bytes, the block is given back.
EXPORTED void gridscope_block(uint64_t address, uint64_t size_bytes, uint64_t block_bytes,
                              CUstream stream) {
  if_recording([&] {
    if (block_bytes == 0) return recorder->return_block(address);
    recorder->take_block({address, size_bytes, block_bytes}, stream);
  });
}

// The path is null once the object is gone.
EXPORTED void gridscope_object(uint64_t id, const char* path) {
  if_recording([&] {
    recorder->with_stacks([&](Stacks& stacks) {
      path != nullptr ? stacks.name_object(id, path) : stacks.forget_object(id);
    });
  });
}

EXPORTED void gridscope_limit(const char* sentence) {
  if_recording([&] { recorder->note_limit(sentence); });
}
