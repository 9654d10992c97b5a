#include "app/analysis/run_writes.hpp"

#include <unordered_set>

#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

uint64_t mixed(uint64_t hash, uint64_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15;
  return (hash ^ hash >> 29) | 1;
}

void add_writes(const Event& event, std::vector<RunWrite>& all) {
  const uint64_t name = std::hash<std::string>{}(event.op.empty() ? event.name : event.op);
  const std::size_t first = all.size();
  const auto add = [&](AllocationId allocation, ByteRange span, int64_t size_bytes, uint64_t hash) {
    const uint64_t size_kind =
        mixed(mixed(size_bytes, all.size() - first), static_cast<uint64_t>(event.kind));
    all.push_back({event.id, allocation, span, hash, mixed(name, all.size() - first), size_kind});
  };
  for (const WriteSummary& one : event.summaries)
    add(one.allocation, {one.origin_bytes, one.origin_bytes + 1}, one.size_bytes, one.hash);
  if (!event.summaries.empty()) return;
  AllocationId last = 0;
  for (const Access& access : event.accesses) {
    if (!access.writes() || access.is_catch_up ||
        std::exchange(last, access.allocation) == access.allocation)
      continue;
    const Footprint& where = access.footprint;
    const bool is_memset =
        event.kind == EventKind::memset && access.fill && !access.is_uncaptured();
    add(access.allocation, {where.offset_bytes, where.offset_bytes + 1}, where.size_bytes(),
        is_memset ? mixed(mixed(access.fill->value, access.fill->element_bytes), where.size_bytes())
                  : 0);
  }
}

// Whether the next access to its first byte is a write.
bool is_never_read(const Trace& trace, const RunWrite& write) {
  constexpr int64_t most_searched = 4096;
  const AccessList& list = trace.allocation(write.allocation).accesses;
  const int64_t first = list.count_until(write.event);
  bool is_overwritten = false;
  list.scan(first, std::min(first + most_searched, list.size()), write.span,
            [&](int64_t, const IndexEntry& entry) {
              is_overwritten = entry.writes();  // the oldest comes last
              return true;
            });
  return is_overwritten;
}

}  // namespace

std::vector<RunWrite> writes_of(const Trace& trace) {
  std::vector<RunWrite> all;
  const EventId end =
      trace.recording.program.empty() ? trace.present() : trace.recording.event_count;
  for (EventId id = 1; id <= end; ++id) {
    stop_if_cancelled();
    add_writes(*trace.event(id), all);
  }
  return all;
}

WritePairs::WritePairs(const Trace& own_trace, std::vector<RunWrite> own, const Trace& other_trace,
                       std::vector<RunWrite> others)
    : runs_{Run{own_trace, std::move(own)}, Run{other_trace, std::move(others)}} {
  std::array<std::unordered_set<uint64_t>, 2> kinds;
  for (int side = 0; side < 2; ++side) {
    for (const RunWrite& write : runs_.at(side).writes) kinds.at(side).insert(write.kind);
  }
  for (int side = 0; side < 2; ++side) {
    Run& run = runs_.at(side);
    for (uint32_t i = 0; i < run.writes.size(); ++i) {
      RunWrite& write = run.writes[i];
      // A kernel that the other run lacks may have another name there.
      if (!kinds.at(1 - side).contains(write.kind)) write.kind = write.size_kind;
      run.waiting[write.kind].push_back(i);
    }
  }
}

std::optional<std::pair<RunWrite, RunWrite>> WritePairs::next() {
  auto& [own, other] = runs_;
  if (std::exchange(has_pair_, false)) {
    for (Run& run : runs_) run.waiting[own.writes[position_].kind].pop_front();
    ++position_;
  }
  for (; position_ < own.writes.size(); ++position_) {
    const RunWrite& write = own.writes[position_];
    const std::deque<uint32_t>& waiting = other.waiting[write.kind];
    has_pair_ = !waiting.empty();
    if (has_pair_) return std::pair(write, other.writes[waiting.front()]);
    own.waiting[write.kind].pop_front();
    ++left_out_[0];
  }
  return {};
}

bool WritePairs::is_extra(const Run& run, const Run& other, uint64_t kind) {
  constexpr int64_t most_searched = 4096;
  const std::deque<uint32_t>& waiting = run.waiting.at(kind);
  const int64_t surplus = std::ssize(waiting) - std::ssize(other.waiting.at(kind));
  if (surplus <= 0) return false;
  const RunWrite& write = run.writes[waiting.front()];
  const RunWrite& counterpart = other.writes[other.waiting.at(kind).front()];
  for (int64_t i = 1; i <= std::min(surplus, most_searched); ++i) {
    if (counterpart.hash != 0 && run.writes[waiting[i]].hash == counterpart.hash) return true;
  }
  return is_never_read(run.trace, write) ||
         (write.hash != 0 && counterpart.hash != 0 && write.size_kind != counterpart.size_kind &&
          run.writes[waiting[1]].size_kind == counterpart.size_kind);
}

bool WritePairs::was_mismatched() {
  const uint64_t kind = runs_[0].writes[position_].kind;
  for (int side = 0; side < 2; ++side) {
    if (!is_extra(runs_.at(side), runs_.at(1 - side), kind)) continue;
    runs_.at(side).waiting[kind].pop_front();
    ++left_out_.at(side);
    if (side == 0) ++position_;
    has_pair_ = false;
    return true;
  }
  return false;
}

std::array<int64_t, 2> WritePairs::unmatched() const {
  std::array<int64_t, 2> counts = left_out_;
  for (const auto& [kind, waiting] : runs_[1].waiting) counts[1] += std::ssize(waiting);
  return counts;
}

}  // namespace gridscope
