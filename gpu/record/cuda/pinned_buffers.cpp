#include "gpu/record/cuda/pinned_buffers.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace gridscope::record {
namespace {

uint64_t hash_of(const Box& box) {
  uint64_t hash = 0;
  for (uint64_t row = 0; row < box.rows * box.slices; ++row) {
    const uint64_t address =
        box.address + row / box.rows * box.slice_pitch_bytes + row % box.rows * box.pitch_bytes;
    hash = XXH3_64bits_withSeed(std::bit_cast<const void*>(address), box.width_bytes, hash);
  }
  return hash;
}

}  // namespace

uint64_t PinnedBuffers::watch(const Box& buffer, const Stream& stream, bool is_registered) {
  // Each wait for something else costs a hash.
  const uint64_t waits = std::clamp<uint64_t>((16 << 20) / (buffer.end() - buffer.address), 8, 256);
  forget_within(buffer.address, buffer.end());
  buffers_[buffer.address] = {buffer, stream, ++serials_, is_registered ? 1 : waits};
  unhashed_.push_back(buffer.address);
  return serials_;
}

void PinnedBuffers::begin_watching(bool is_done) {
  for (const uint64_t address : std::exchange(unhashed_, {})) {
    const auto found = buffers_.find(address);
    if (found == buffers_.end()) continue;
    if (is_done) {
      found->second.hash = hash_of(found->second.box);
    } else {
      channel_.send(BufferChanged{found->second.serial, 1});
      buffers_.erase(found);
    }
  }
}

bool PinnedBuffers::report_if_changed(const Buffer& buffer) {
  const bool has_changed = buffer.hash && hash_of(buffer.box) != buffer.hash;
  if (has_changed) channel_.send(BufferChanged{buffer.serial});
  return has_changed;
}

void PinnedBuffers::check_all() {
  std::erase_if(buffers_, [&](const auto& entry) { return report_if_changed(entry.second); });
}

void PinnedBuffers::drop_within(uint64_t begin, uint64_t end, bool checks) {
  if (begin >= end) return;
  auto entry = buffers_.upper_bound(begin);
  if (entry != buffers_.begin() && std::prev(entry)->second.box.end() > begin) --entry;
  for (; entry != buffers_.end() && entry->first < end; entry = buffers_.erase(entry)) {
    if (checks) report_if_changed(entry->second);
  }
}

void PinnedBuffers::follow(const Ordering& ordering) {
  using Kind = Ordering::Kind;
  if (buffers_.empty()) return recorded_.clear();
  if (ordering.kind == Kind::record) recorded_[ordering.event] = {ordering.stream, serials_};
  if (ordering.kind < Kind::stream_done || ordering.kind > Kind::context_done) return;
  std::pair done(ordering.stream, serials_);
  if (ordering.kind == Kind::event_done) done = recorded_[ordering.event];
  for (auto entry = buffers_.begin(); entry != buffers_.end();) {
    Buffer& buffer = entry->second;
    const bool is_done = ordering.kind == Kind::context_done
                             ? buffer.stream.context == ordering.stream.context
                             : buffer.stream == done.first && buffer.serial <= done.second;
    const bool gives_up = !is_done && --buffer.waits_left == 0;
    if (gives_up) channel_.send(BufferChanged{buffer.serial, 1});
    entry = is_done || gives_up ? buffers_.erase(entry) : std::next(entry);
  }
}

}  // namespace gridscope::record
