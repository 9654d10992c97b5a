#include "app/record/footprint_fitter.hpp"

#include <algorithm>
#include <utility>

#include "gpu/core/byte_set.hpp"

namespace gridscope::record {

void FootprintFitter::add(ByteRange run) {
  if (run.begin <= row_.end && row_.size() > 0) {
    row_.end = std::max(row_.end, run.end);
    return;
  }
  add_row(row_);
  row_ = run;
}

void FootprintFitter::add_row(ByteRange row) {
  if (row.size() == 0) return;
  if (row.size() == slice_.width_bytes) {
    if (slice_.rows == 1) slice_.pitch_bytes = row.begin - slice_.offset_bytes;
    if (row.begin == slice_.offset_bytes + slice_.rows * slice_.pitch_bytes) {
      ++slice_.rows;
      return;
    }
  }
  add_slice(slice_);
  slice_ = footprint_of(row);
}

// The fields of an array of structs take turns, so the slice may go on from any recent footprint.
bool FootprintFitter::extend(const Footprint& slice) {
  constexpr std::ptrdiff_t most_fields = 8;
  std::vector<Footprint>& all = fitted_.footprints;
  const auto first = all.end() - std::min(std::ssize(all), 2 * most_fields);
  const auto is_alike = [&](const Footprint& other) {
    return other.width_bytes == slice.width_bytes && other.rows == slice.rows &&
           other.pitch_bytes == slice.pitch_bytes;
  };
  for (auto one = first; one != all.end(); ++one) {
    if (!is_alike(*one) || one->slices == 1) continue;
    if (slice.offset_bytes != one->offset_bytes + one->slices * one->slice_pitch_bytes) continue;
    ++one->slices;
    return true;
  }
  // Any two are evenly spaced, so it takes three to start a run.
  for (auto middle = all.end(); middle != first;) {
    --middle;
    if (!is_alike(*middle) || middle->slices != 1) continue;
    const int64_t pitch_bytes = slice.offset_bytes - middle->offset_bytes;
    const auto start = std::ranges::find(first, middle, middle->offset_bytes - pitch_bytes,
                                         &Footprint::offset_bytes);
    if (start == middle || !is_alike(*start) || start->slices != 1) continue;
    start->slices = 3;
    start->slice_pitch_bytes = pitch_bytes;
    all.erase(middle);
    return true;
  }
  return false;
}

void FootprintFitter::add_slice(const Footprint& slice) {
  if (slice.width_bytes == 0 || extend(slice)) return;
  fitted_.footprints.push_back(slice);
  if (fitted_.footprints.size() > 64 * most_footprints) coarsen();
}

void FootprintFitter::coarsen() {
  constexpr std::size_t kept_gaps = 15;
  std::vector<Footprint>& all = fitted_.footprints;
  int64_t begin = all.front().offset_bytes;
  int64_t end = begin;
  std::vector<ByteRange> gaps;
  for (const Footprint& footprint : all) {
    if (footprint.offset_bytes > end) gaps.push_back({end, footprint.offset_bytes});
    end = std::max(end, footprint.span().end);
  }
  std::ranges::sort(gaps, std::greater(), &ByteRange::size);
  gaps.resize(std::min(gaps.size(), kept_gaps));
  std::ranges::sort(gaps, {}, &ByteRange::begin);
  gaps.push_back({end, 0});
  fitted_ = {.is_exact = false};
  for (const ByteRange gap : gaps) {
    all.push_back(footprint_of(ByteRange{begin, gap.begin}));
    begin = gap.end;
  }
}

Fitted FootprintFitter::finish() {
  add_row(std::exchange(row_, {}));
  add_slice(std::exchange(slice_, {}));
  if (fitted_.footprints.size() > most_footprints) coarsen();
  for (Footprint& one : fitted_.footprints) {
    if (one.rows == 1 && one.slices > 1)
      one = {one.offset_bytes, one.width_bytes, one.slices, one.slice_pitch_bytes};
  }
  return std::exchange(fitted_, {});
}

}  // namespace gridscope::record
