// The bytes of one allocation, or of a block of a pool, that nothing has written yet.
//
// A capture keeps only the bounds of a kernel's accesses where they are very scattered, so its
// audit cannot judge reads there. While recording, every byte is still known, and this judges them.
#pragma once

#include "app/analysis/written_bytes.hpp"

namespace gridscope::record {

class Unwritten {
 public:
  // Past so many pieces, scattered writes count as their bounds.
  static constexpr int64_t most_pieces = 4 << 20;

  explicit Unwritten(ByteRange all = {})
      : all_(footprint_of(all)), may_have_any_(all.size() != 0) {}

  bool may_have_any() const { return may_have_any_; }
  void set_bounds(ByteRange all) { all_ = footprint_of(all); }
  void write(const Footprint& footprint);
  // `bounds` hold all of the `runs`.
  void write_scattered(std::span<const Footprint> bounds, std::span<const ByteRange> runs);
  // From here on any byte may have been written. Returns up to so many pieces that were not before.
  std::vector<Footprint> give_up(std::size_t pieces_wanted);

  Tally within(const Footprint& read, std::size_t pieces_wanted = 0);
  // Whether only this can see that the read is a mistake, and the capture's audit cannot.
  bool is_hidden_by_bounds(const Footprint& read);

 private:
  Footprint all_;
  bool may_have_any_;
  WrittenBytes exact_;
  std::optional<WrittenBytes> bounds_;  // once they differ from that
};

}  // namespace gridscope::record
