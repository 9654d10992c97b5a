// Tells the receiver of the order that CUDA promises for a call, and of no other.
#pragma once

#include <chrono>
#include <set>

#include "gpu/record/cuda/pinned_buffers.hpp"
#include "gpu/record/cuda/program_memory.hpp"
#include "gpu/record/queries.hpp"

namespace gridscope::record {

class Orderings {
 public:
  Orderings(Channel& channel, ProgramMemory& memory, PinnedBuffers& buffers)
      : channel_(channel), memory_(memory), buffers_(buffers) {}

  void send(const Ordering& ordering);
  // For work that waits for something that cannot be seen: it comes after all earlier work.
  void order_after_everything(const Stream& stream, const std::string& cause);

  // Around the operation of a copy or memset that is not part of a graph.
  void before_transfer(const Work& work);
  void after_transfer(const Work& work);
  // Around the operations of any call that succeeded.
  void before_call(const ApiCall& call);
  void after_call(const ApiCall& call, uint32_t stack);
  void note_work(const Stream& stream) { queries_.note_work(stream); }
  // Around the nodes of a graph. Each launch of one instance comes after the one before.
  void before_graph(const Stream& stream, uint32_t graph);
  void after_graph(const Stream& stream, uint32_t graph, bool records_events);
  // Once the recorder has done its own waiting for a call that started work.
  void note_return() { returned_at_ = Clock::now(); }
  // Whether the call is a query that is to be told that the work is not ready.
  bool refuses(const ApiCall& call);

 private:
  using Clock = std::chrono::steady_clock;

  std::set<CUcontext> contexts_joined_by(const Work& work);
  void follow_launch_events(const ApiCall& call, CUlaunchAttributeID wanted);
  void follow_event(const ApiCall& call);
  void follow_host_wait(const ApiCall& call);
  void follow_free(const ApiCall& call, uint32_t stack);
  void signal(CUstream stream, uint64_t address, bool waits);

  Channel& channel_;
  ProgramMemory& memory_;
  PinnedBuffers& buffers_;
  std::set<CUevent> foreign_events_;          // that another process may record
  std::set<uint64_t> signalled_;              // the addresses that a stream has written a value to
  std::map<uint32_t, Stream> graph_streams_;  // of each instance's last launch
  Queries queries_;
  Clock::time_point returned_at_;
  bool frees_pool_memory_ = false;
};

}  // namespace gridscope::record
