#include "app/analysis/written_bytes.hpp"

namespace gridscope {

void WrittenBytes::add_run(ByteRange run) {
  auto next = runs_.lower_bound(run.begin);
  if (next != runs_.end() && next->second <= run.begin && next->first >= run.end) return;
  for (; next != runs_.end() && next->second <= run.end; next = runs_.erase(next)) {
    run = {std::min(run.begin, next->second), std::max(run.end, next->first)};
  }
  runs_.emplace_hint(next, run.end, run.begin);
}

void WrittenBytes::add(const Footprint& footprint) {
  if (footprint.size_bytes() == 0) return;
  const ByteRange span = footprint.span();
  if (span.size() == footprint.size_bytes()) return add_run(span);
  const auto run = runs_.lower_bound(span.end);
  if (run != runs_.end() && run->second <= span.begin) return;
  if (distinct_.insert(footprint).second) strided_.put(span, footprint_shape(footprint), footprint);
}

Tally WrittenBytes::missing_from(const Footprint& read, std::size_t pieces_wanted) {
  if (read.size_bytes() == 0) return {};
  const ByteRange span = read.span();
  auto run = runs_.upper_bound(span.begin);
  if (run != runs_.end() && run->second <= span.begin && run->first >= span.end) return {};
  if (distinct_.contains(read)) return {};

  std::vector<Footprint> near;
  for (; run != runs_.end() && run->second < span.end; ++run)
    near.push_back(footprint_of({run->second, run->first}));
  strided_.each_meeting(span, [&](const Footprint& written) {
    if (may_overlap(written, read)) near.push_back(written);
  });
  Tally missing = uncovered_bytes(read, near, pieces_wanted);
  if (missing.bytes != 0 || near.size() < 2) return missing;
  for (const Footprint& written : near) {
    if (!surely_contains(read, written)) continue;
    if (distinct_.erase(written) != 0) {
      strided_.erase(written.span(), footprint_shape(written));
    } else {
      runs_.erase(written.span().end);
    }
  }
  add(read);
  return missing;
}

}  // namespace gridscope
