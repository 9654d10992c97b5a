// Finds, among many things that each lie in a range of bytes, those that meet another range.
#pragma once

#include <bit>
#include <map>

#include "gpu/core/footprint.hpp"

namespace gridscope {

// Things are sorted by the power of two that their lengths are below, which says how far back from
// a range to look. `Key` tells apart those that start at the same byte.
template <class Key, class Value>
class SpanIndex {
 public:
  bool empty() const { return by_length_.empty(); }

  void put(ByteRange span, const Key& key, Value value) {
    by_length_[class_of(span)].insert_or_assign({span.begin, key},
                                                std::pair(span.end, std::move(value)));
  }

  void erase(ByteRange span, const Key& key) {
    const auto found = by_length_.find(class_of(span));
    if (found == by_length_.end()) return;
    found->second.erase({span.begin, key});
    if (found->second.empty()) by_length_.erase(found);
  }

  template <class Predicate>
  void erase_starting_at(int64_t begin, const Predicate& unwanted) {
    for (auto& [length, entries] : by_length_) {
      for (auto next = entries.lower_bound({begin, Key{}});
           next != entries.end() && next->first.first == begin;) {
        next = unwanted(next->second.second) ? entries.erase(next) : std::next(next);
      }
    }
  }

  template <class Visit>
  void each_meeting(ByteRange range, const Visit& visit) const {
    for (const auto& [length, entries] : by_length_) {
      const int64_t first = range.begin - (int64_t{1} << std::min(length, 62));
      for (auto next = entries.lower_bound({first, Key{}});
           next != entries.end() && next->first.first < range.end; ++next) {
        if (next->second.first > range.begin) visit(next->second.second);
      }
    }
  }

 private:
  static int class_of(ByteRange span) { return std::bit_width(static_cast<uint64_t>(span.size())); }

  std::map<int, std::map<std::pair<int64_t, Key>, std::pair<int64_t, Value>>> by_length_;
};

// A footprint apart from its offset, as a key.
using FootprintShape = std::array<int64_t, 5>;
inline FootprintShape footprint_shape(const Footprint& where) {
  return {where.width_bytes, where.rows, where.pitch_bytes, where.slices, where.slice_pitch_bytes};
}

}  // namespace gridscope
