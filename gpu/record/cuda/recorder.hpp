// The recorder inside the program: it follows the driver's calls, and tells `gridscope record`.
#pragma once

#include <condition_variable>
#include <set>

#include "gpu/record/cuda/batch.hpp"
#include "gpu/record/cuda/graphs.hpp"
#include "gpu/record/cuda/host_functions.hpp"
#include "gpu/record/host/pytorch.hpp"
#include "gpu/record/host/stacks.hpp"

namespace gridscope::record {

struct Settings {
  bool patches = true;
  bool asks = false;           // before each operation, what is wanted of it
  bool keeps_contents = true;  // from the start
  std::vector<std::string> libraries;
  std::vector<std::string> kernels;
  std::chrono::milliseconds patience{};
  std::string watched;
  uint64_t watched_offset = 0;

  static Settings from_environment();
  bool wants(const char* kernel) const;
  bool wants_blocks(const SanitizerApi::Kernel& kernel, uint64_t blocks) const;
};

// A call of the driver's that a thread is in.
struct Call {
  int depth = 0;
  bool has_turn = false;
  bool is_recorded = false;  // it starts work, and not on a stream that is being captured
  bool is_captured = false;
  bool is_held = false;  // behind a host function of the recorder's
  bool wants_contents = false;
  bool wants_checks = false;
  CUcontext context = nullptr;  // of its stream, if it has one
  CUstream stream = nullptr;    // that it gives work or a host function to
  const char* kernel = "";
  uint64_t table = 0;  // for its launches' hooks; 0 for none
  std::vector<Work> work;
  std::vector<Note> notes;
};

// Callbacks for a call's entry and exit come with none of the driver's locks held, and do all the
// work. The others only take notes.
class Recorder {
 public:
  Recorder(const char* socket_path, PytorchListener& pytorch, const std::atomic<int>& open_captures)
      : pytorch_(pytorch),
        open_captures_(open_captures),
        channel_(socket_path, settings_.keeps_contents) {}
  void start(Sanitizer_CallbackFunc callback);
  bool is_recording() const { return channel_.is_open(); }
  void stop() { channel_.close(); }
  // After a failure of its own. The program runs on.
  void give_up(const char* why);

  void enter(Sanitizer_CallbackId id, const Sanitizer_CallbackData& data, Call& call);
  void leave(Sanitizer_CallbackId id, const Sanitizer_CallbackData& data, Call& call);
  // `call` is null for what happens outside any call that the Sanitizer API knows.
  void note(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data, Call* call);
  // As the program ends.
  void finish();

  // The program and its frameworks call these, outside any call of the driver's. They are in
  // recorder_frameworks.cpp.
  void show(Shown shown);
  void show_grid(GridShown shown);
  void take_block(BlockTaken block, CUstream stream);
  void return_block(uint64_t address);
  void note_limit(const std::string& sentence);
  void with_stacks(const std::function<void(Stacks&)>& act);

 private:
  using Lock = std::unique_lock<std::mutex>;

  std::optional<Note> note_resource(Sanitizer_CallbackId id, const void* data);
  Note note_launch(const Sanitizer_LaunchData& launch, bool in_graph, const Call* call);
  Note note_node(const Sanitizer_GraphNodeLaunchData& node, const Call* call);

  bool is_idle(int own_turns) const { return turns_ == own_turns && !batch_.is_open(); }
  Role role_of(Sanitizer_CallbackId id, const char* name);
  void follow_frameworks();
  Wanted wanted_next();
  void keep_last_state();
  void check_pinned_sides(const Work& work);
  void prepare(const ApiCall& api, Call& call);
  void prepare_host_function(const ApiCall& api, Call& call);
  void catch_up_with_host(const ApiCall& api);
  void let_go_of_buffers(const ApiCall& api);
  void use_stream(CUstream stream, Call& call);
  void wait_for_calls_on(CUstream stream);
  void make_room(CUcontext context, uint64_t size_bytes);

  void take_strays();
  void take(Note& note, const ApiCall* api, const Call& call);
  void take_allocation(Note& note, const ApiCall& api, const Call& call);
  void take_unknown_work(const Note& note);
  void watch_pinned_side(Work& work);
  void take_work(Work work, const Call& call);
  void take_operations(const ApiCall& api, CUresult result, Call& call);
  void take_graph(const ApiCall& api, Call& call);
  void take_captured(const Call& call);
  void take_unseen_call(const ApiCall& api, const Call& call);
  void take_call(const ApiCall& api, CUresult result, Call& call);
  void add_host_function(NodeRecord place);
  void watch_if(const std::string& name, uint64_t address, uint64_t end);

  const Settings settings_ = Settings::from_environment();
  PytorchListener& pytorch_;
  const std::atomic<int>& open_captures_;
  bool is_in_capture_ = false;  // as the receiver was last told
  std::atomic<bool> follows_pytorch_ = false;
  SanitizerApi sanitizer_;
  std::atomic<uint32_t> launches_ = 0;
  std::array<std::atomic<Role>, 2048> roles_{};  // by callback id; `unlisted` until first seen
  std::mutex strays_mutex_;
  std::vector<Note> strays_;  // notes from outside any call

  std::mutex mutex_;  // for all below. Never taken while the driver holds a lock
  std::condition_variable turn_is_free_;
  std::multiset<CUstream> streams_in_calls_;
  int turns_ = 0;                // threads in calls that start work or free memory
  bool has_held_batch_ = false;  // the open one can go on once the host functions are released
  Channel channel_;
  Stacks stacks_{[this](Stack stack) { channel_.send(std::move(stack)); }};
  ProgramMemory memory_{channel_};
  PinnedBuffers buffers_{channel_};
  Orderings orderings_{channel_, memory_, buffers_};
  HostFunctions host_functions_{channel_};
  Batch batch_{channel_, memory_, buffers_, orderings_, sanitizer_};
  Graphs graphs_;
  Box watched_;
};

}  // namespace gridscope::record
