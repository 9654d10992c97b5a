// The operations that are on the device together, and the reading out of what they did.
#pragma once

#include <chrono>
#include <memory>

#include "gpu/record/cuda/orderings.hpp"
#include "gpu/record/cuda/sanitizer_api.hpp"

namespace gridscope::record {

// A batch is one call, unless that did not finish in time. The recorder leaves the device alone
// while one is open, since the program's kernels may be waiting for something yet to be launched.
class Batch {
 public:
  Batch(Channel& channel, ProgramMemory& memory, PinnedBuffers& buffers, Orderings& orderings,
        const SanitizerApi& library)
      : channel_(channel),
        memory_(memory),
        buffers_(buffers),
        orderings_(orderings),
        library_(library) {}

  bool is_open() const { return !contexts_.empty(); }
  std::size_t operations() const { return operations_; }  // ever
  Collector& collector(CUcontext context);                // made on first use
  Collector* find_collector(CUcontext context);
  void forget(CUcontext context);

  // Gets ready for work in the current context, and logs what changed since the last.
  void prepare(CUcontext context, bool hooks, bool is_graph, bool wants_contents);
  // Before the host waits: logs what it has written that kernels may still have been using.
  void look_at_host_memory(bool wants_contents);
  void add(Operation operation, CUmodule module, bool wants_contents);
  // Call it after the work is on the stream.
  void follow(CUstream stream);
  // Waits up to that long for the work, and then closes the batch if it can.
  void try_to_close(std::chrono::milliseconds patience);

  // While none is open: the bytes that the last batch touched, or those of all memory.
  void send_evidence();
  void send_last_state();

 private:
  struct Launch {
    Stream stream;
    uint32_t traits = 0;
    std::set<uint64_t> suspect_addresses;  // that it may store to through a tensor map
    bool signals_host = false;
    bool is_node = false;
    uint64_t name_hash = 0;
    std::string name;
    CUmodule module = nullptr;
  };
  // A launch whose tiles the receiver has kept, and that touched only plain device memory.
  struct Repeatable {
    uint64_t fingerprint = 0;
    std::vector<AddressRange> touched;
    std::vector<AddressRange> written;
  };

  CUresult wait(std::chrono::milliseconds patience);
  void read_out(CUcontext context, Settled& settled);
  Collector::Collected collect_hooks(CUcontext context);
  void collect_kernels(CUcontext context, Settled& settled);
  void send_writers(Collector& own, bool has_unseen);
  // Where the kernels may have written unseen.
  std::vector<AddressRange> ranges_to_scan(CUcontext context);
  void take_pointers(CUcontext context, Settled& settled);
  void take_tile(TileReport& report, CUcontext context);
  void take_tiles(Tiles tiles, CUcontext context);
  void expose_unseen(CUcontext context, bool everything);
  void bring_in_other_writes(CUcontext context, bool wants_contents);
  void catch_up(CUcontext context);
  void close(Settled settled);

  Channel& channel_;
  ProgramMemory& memory_;
  PinnedBuffers& buffers_;
  Orderings& orderings_;
  const SanitizerApi& library_;
  std::map<CUcontext, std::unique_ptr<Collector>> collectors_;
  std::map<Stream, CUevent> fences_;
  std::multimap<CUcontext, CUevent> spare_events_;
  std::set<CUcontext> contexts_;
  std::set<CUcontext> using_host_memory_;  // in kernels, since that was last looked at
  std::map<uint32_t, Launch> launches_;
  std::vector<std::pair<Box, uint32_t>> written_;  // each with its copy_number
  std::set<uint64_t> cuts_;
  std::vector<AddressRange> touched_;  // kept until the next batch begins
  std::array<Repeatable, most_kept_tiles> repeatables_;
  uint32_t next_repeatable_ = 0;
  bool is_plain_ = false;     // as Repeatable says
  bool has_sent_all_ = true;  // contents, so that the receiver has what the shadows hold
  bool has_changes_ = false;  // that a scan has found
  std::size_t operations_ = 0;
  bool has_kernels_ = false;
  bool has_tensor_stores_ = false;
  bool has_unhooked_kernels_ = false;
  bool has_strange_launches_ = false;
  bool wants_contents_ = false;
};

}  // namespace gridscope::record
