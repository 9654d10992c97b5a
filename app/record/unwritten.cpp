#include "app/record/unwritten.hpp"

namespace gridscope::record {

void Unwritten::write(const Footprint& footprint) {
  if (!may_have_any_) return;
  if (surely_contains(footprint, all_)) {
    *this = Unwritten();
    return;
  }
  exact_.add(footprint);
  if (bounds_) bounds_->add(footprint);
}

void Unwritten::write_scattered(std::span<const Footprint> bounds,
                                std::span<const ByteRange> runs) {
  if (!may_have_any_) return;
  if (!bounds_) bounds_ = exact_;
  for (const Footprint& footprint : bounds) bounds_->add(footprint);
  for (const ByteRange run : runs) exact_.add(footprint_of(run));
  if (runs.empty() || exact_.piece_count() > most_pieces) exact_ = *std::exchange(bounds_, {});
}

std::vector<Footprint> Unwritten::give_up(std::size_t pieces_wanted) {
  if (!may_have_any_) return {};
  std::vector<Footprint> pieces =
      (bounds_ ? *bounds_ : exact_).missing_from(all_, pieces_wanted).pieces;
  *this = Unwritten();
  return pieces;
}

Tally Unwritten::within(const Footprint& read, std::size_t pieces_wanted) {
  return may_have_any_ ? exact_.missing_from(read, pieces_wanted) : Tally();
}

bool Unwritten::is_hidden_by_bounds(const Footprint& read) {
  return bounds_ && bounds_->missing_from(read).bytes == 0;
}

}  // namespace gridscope::record
