#include "gpu/record/cuda/pinned_sources.hpp"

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

uint64_t PinnedSources::watch(const Box& source, const Stream& stream, bool is_registered) {
  // Each wait for something else costs a hash.
  const uint64_t waits = std::clamp<uint64_t>((16 << 20) / (source.end() - source.address), 8, 256);
  forget_within(source.address, source.end());
  sources_[source.address] = {source, stream, ++serials_, is_registered ? 1 : waits};
  unhashed_.push_back(source.address);
  return serials_;
}

void PinnedSources::begin_watching(bool is_done) {
  for (const uint64_t address : std::exchange(unhashed_, {})) {
    const auto found = sources_.find(address);
    if (found == sources_.end()) continue;
    if (is_done) {
      found->second.hash = hash_of(found->second.box);
    } else {
      channel_.send(SourceChanged{found->second.serial, 1});
      sources_.erase(found);
    }
  }
}

bool PinnedSources::report_if_changed(const Source& source) {
  const bool has_changed = source.hash && hash_of(source.box) != source.hash;
  if (has_changed) channel_.send(SourceChanged{source.serial});
  return has_changed;
}

void PinnedSources::check_all() {
  std::erase_if(sources_, [&](const auto& entry) { return report_if_changed(entry.second); });
}

void PinnedSources::drop_within(uint64_t begin, uint64_t end, bool checks) {
  if (begin >= end) return;
  auto entry = sources_.upper_bound(begin);
  if (entry != sources_.begin() && std::prev(entry)->second.box.end() > begin) --entry;
  for (; entry != sources_.end() && entry->first < end; entry = sources_.erase(entry)) {
    if (checks) report_if_changed(entry->second);
  }
}

void PinnedSources::follow(const Ordering& ordering) {
  using Kind = Ordering::Kind;
  if (sources_.empty()) return recorded_.clear();
  if (ordering.kind == Kind::record) recorded_[ordering.event] = {ordering.stream, serials_};
  if (ordering.kind < Kind::stream_done || ordering.kind > Kind::context_done) return;
  std::pair done(ordering.stream, serials_);
  if (ordering.kind == Kind::event_done) done = recorded_[ordering.event];
  for (auto entry = sources_.begin(); entry != sources_.end();) {
    Source& source = entry->second;
    const bool is_done = ordering.kind == Kind::context_done
                             ? source.stream.context == ordering.stream.context
                             : source.stream == done.first && source.serial <= done.second;
    const bool gives_up = !is_done && --source.waits_left == 0;
    if (gives_up) channel_.send(SourceChanged{source.serial, 1});
    entry = is_done || gives_up ? sources_.erase(entry) : std::next(entry);
  }
}

}  // namespace gridscope::record
