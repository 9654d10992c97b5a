#include "app/trace/chunk_map.hpp"

namespace gridscope {

std::vector<ChunkMap::Part> ChunkMap::parts_of(ChunkRun run) const {
  std::vector<Part> parts;
  for (auto next = by_end_.upper_bound(run.begin); run.begin < run.end;
       run.begin = parts.back().chunks.end) {
    if (next == by_end_.end() || next->second.begin > run.begin) {
      parts.push_back(
          {{run.begin, next == by_end_.end() ? run.end : std::min(next->second.begin, run.end)}});
    } else {
      parts.push_back({{run.begin, std::min(next->first, run.end)}, next->second.value});
      ++next;
    }
  }
  return parts;
}

std::vector<ChunkRun> ChunkMap::within(ChunkRun run) const {
  std::vector<ChunkRun> runs;
  each_within(run, [&](ChunkRun part) { runs.push_back(part); });
  return runs;
}

void ChunkMap::erase(ChunkRun run) {
  if (run.begin >= run.end) return;
  for (auto next = by_end_.upper_bound(run.begin);
       next != by_end_.end() && next->second.begin < run.end;) {
    if (next->second.begin < run.begin) by_end_.emplace_hint(next, run.begin, next->second);
    if (next->first > run.end) {
      next->second.begin = run.end;
      return;
    }
    next = by_end_.erase(next);
  }
}

std::vector<ChunkRun> ChunkMap::take(ChunkRun run) {
  std::vector<ChunkRun> runs = within(run);
  if (!runs.empty()) erase(run);
  return runs;
}

void ChunkMap::set(ChunkRun run, int64_t value) {
  if (run.begin >= run.end) return;
  erase(run);
  if (const auto before = by_end_.find(run.begin);
      before != by_end_.end() && before->second.value == value) {
    run.begin = before->second.begin;
    by_end_.erase(before);
  }
  const auto after = by_end_.upper_bound(run.end);
  if (after != by_end_.end() && after->second.begin == run.end && after->second.value == value) {
    after->second.begin = run.begin;
  } else {
    by_end_.emplace_hint(after, run.end, Entry{run.begin, value});
  }
}

}  // namespace gridscope
