// Notices when the host changes pinned memory that an asynchronous copy may still be using.
//
// The recorder waits for each copy, so the program shows no symptom. The memory is hashed once the
// copy is done, and again before the host waits or uses it for another.
#pragma once

#include <map>

#include "gpu/record/cuda/channel.hpp"

namespace gridscope::record {

class PinnedBuffers {
 public:
  explicit PinnedBuffers(Channel& channel) : channel_(channel) {}

  // Returns the serial for the copy, which takes the place of earlier ones. Check those before its
  // call, since the device may be writing there by now. The program may unmap memory that it
  // `registered` as soon as it has waited in any way, so that is let go of sooner.
  uint64_t watch(const Box& buffer, const Stream& stream, bool is_registered);
  // At the end of each call. Until its work is done, a host function before it may change a buffer.
  void begin_watching(bool is_done);
  void check_all();
  // These two stop watching the buffers that meet the addresses.
  void check_within(uint64_t begin, uint64_t end) { drop_within(begin, end, true); }
  void forget_within(uint64_t begin, uint64_t end) { drop_within(begin, end, false); }
  // Lets go of the buffers whose copies the host has plainly waited for. The receiver knows the
  // whole order, and judges any change to the others.
  void follow(const Ordering& ordering);

 private:
  struct Buffer {
    Box box;
    Stream stream;
    uint64_t serial;
    uint64_t waits_left;
    std::optional<uint64_t> hash;
  };

  void drop_within(uint64_t begin, uint64_t end, bool checks);
  bool report_if_changed(const Buffer& buffer);

  Channel& channel_;
  std::map<uint64_t, Buffer> buffers_;  // by address; their spans are disjoint
  std::map<uint64_t, std::pair<Stream, uint64_t>> recorded_;  // by event, with the serial then
  std::vector<uint64_t> unhashed_;                            // addresses
  uint64_t serials_ = 0;
};

}  // namespace gridscope::record
