// The recorder inside the program: it follows the driver's calls, and tells `gridscope record`.
#pragma once

#include <condition_variable>

#include "gpu/record/cuda/batch.hpp"
#include "gpu/record/cuda/graphs.hpp"
#include "gpu/record/cuda/sanitizer_api.hpp"

namespace gridscope::record {

struct Settings {
  bool patches = true;
  bool asks = false;  // before each operation, whether its contents are wanted
  std::vector<std::string> kernels;
  std::chrono::milliseconds patience{};
  std::string watched;
  uint64_t watched_offset = 0;

  static Settings from_environment();
  bool wants(const char* kernel) const;
};

// A call of the driver's that a thread is in.
struct Call {
  int depth = 0;
  bool has_turn = false;
  bool is_recorded = false;  // it starts work, and not on a stream that is being captured
  bool wants_contents = false;
  CUcontext context = nullptr;
  const char* kernel = "";
  uint64_t table = 0;  // for its launches' hooks; 0 for none
  std::optional<Work> work;
  std::vector<Note> notes;
};

// Callbacks for a call's entry and exit come with none of the driver's locks held, and do all the
// work. The others only take notes.
class Recorder {
 public:
  explicit Recorder(const char* socket_path) : channel_(socket_path) {}
  void start(Sanitizer_CallbackFunc callback);
  bool is_recording() const { return channel_.is_open(); }
  void stop() { channel_.close(); }
  // After a failure of its own. The program runs on.
  void give_up(const char* why);

  void enter(const Sanitizer_CallbackData& data, Call& call);
  void leave(const Sanitizer_CallbackData& data, Call& call);
  // `call` is null for what happens outside any call that the Sanitizer API knows.
  void note(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data, Call* call);
  void show(Shown shown);

 private:
  using Lock = std::unique_lock<std::mutex>;

  std::optional<Note> note_resource(Sanitizer_CallbackId id, const void* data);
  Note note_launch(const Sanitizer_LaunchData& launch, bool in_graph, const Call* call);
  Note note_node(const Sanitizer_GraphNodeLaunchData& node, const Call* call);

  bool is_idle(int own_turns) const { return turns_ == own_turns && !batch_.is_open(); }
  void prepare(const ApiCall& api, Call& call);
  void make_room(CUcontext context, uint64_t size_bytes);
  void take_strays();
  void take(Note& note, const ApiCall* api, const Call& call);
  void take_allocation(Note& note, const ApiCall& api, const Call& call);
  void take_work(Work work, const Call& call);
  void take_call(const ApiCall& api, CUresult result, Call& call);
  uint32_t stack();
  void watch_if(const std::string& name, uint64_t address, uint64_t end);

  const Settings settings_ = Settings::from_environment();
  SanitizerApi sanitizer_;
  std::atomic<uint32_t> launches_ = 0;
  std::mutex strays_mutex_;
  std::vector<Note> strays_;  // notes from outside any call

  std::mutex mutex_;  // for all below. Never taken while the driver holds a lock
  std::condition_variable turn_is_free_;
  int turns_ = 0;  // threads in calls that start work or free memory
  int captures_ = 0;
  Channel channel_;
  ProgramMemory memory_{channel_};
  Batch batch_{channel_, memory_};
  Graphs graphs_;
  std::map<std::vector<void*>, uint32_t> stacks_;
  Box watched_;
};

}  // namespace gridscope::record
