// Tells the receiver of the order that CUDA promises for a call, and of no other.
#pragma once

#include <chrono>
#include <set>

#include "gpu/record/cuda/pinned_sources.hpp"
#include "gpu/record/cuda/program_memory.hpp"

namespace gridscope::record {

class Orderings {
 public:
  Orderings(Channel& channel, ProgramMemory& memory, PinnedSources& sources)
      : channel_(channel), memory_(memory), sources_(sources) {}

  void send(const Ordering& ordering);
  // For work that waits for something that cannot be seen: it comes after all earlier work.
  void order_after_everything(const Stream& stream, const std::string& cause);

  // Around the operation of a copy or memset that is not part of a graph.
  void before_transfer(const Work& work);
  void after_transfer(const Work& work);
  // Around the operations of any call that succeeded.
  void before_call(const ApiCall& call);
  void after_call(const ApiCall& call, uint32_t stack);
  void note_work(const Stream& stream);

  // The recorder waits for all work, so every query would succeed, and a program that goes on
  // whatever the answer would pass for one that waits. So the first query after new work is told
  // that it is not ready, as it might be without a recorder. A loop asks again.
  bool is_first_query(const ApiCall& call);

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
  PinnedSources& sources_;
  std::set<CUevent> foreign_events_;  // that another process may record
  std::set<uint64_t> signalled_;      // the addresses that a stream has written a value to
  // Since the host last waited for anything, and not yet asked about.
  std::set<Stream> busy_streams_;
  std::set<CUevent> busy_events_;
  bool has_unwaited_work_ = false;
  Clock::time_point last_work_;
  bool frees_pool_memory_ = false;
};

}  // namespace gridscope::record
