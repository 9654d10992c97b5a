// A value for some of an allocation's chunks, kept as runs so that a huge one costs nothing.
#pragma once

#include <map>
#include <optional>

#include "app/trace/chunk.hpp"

namespace gridscope {

class ChunkMap {
 public:
  struct Part {
    ChunkRun chunks;
    std::optional<int64_t> value;
  };

  ChunkMap() = default;
  explicit ChunkMap(std::span<const ChunkRun> runs) {
    for (const ChunkRun run : runs) set(run, 0);
  }

  bool empty() const { return by_end_.empty(); }
  // From the first chunk that has a value to the last.
  ChunkRun bounds() const {
    return empty() ? ChunkRun() : ChunkRun{by_end_.begin()->second.begin, by_end_.rbegin()->first};
  }
  bool meets(ChunkRun run) const {
    const auto next = by_end_.upper_bound(run.begin);
    return run.begin < run.end && next != by_end_.end() && next->second.begin < run.end;
  }
  // All of the run, in order, cut where its value changes.
  std::vector<Part> parts_of(ChunkRun run) const;
  // Those parts of it that have a value.
  std::vector<ChunkRun> within(ChunkRun run) const;
  template <class Visit>
  void each_within(ChunkRun run, const Visit& visit) const {
    if (run.begin >= run.end) return;
    for (auto next = by_end_.upper_bound(run.begin);
         next != by_end_.end() && next->second.begin < run.end; ++next) {
      visit(ChunkRun{std::max(next->second.begin, run.begin), std::min(next->first, run.end)});
    }
  }
  std::vector<ChunkRun> runs() const { return within(bounds()); }

  void set(ChunkRun run, int64_t value);
  void erase(ChunkRun run);
  // Erases the run, and returns the parts of it that had a value.
  std::vector<ChunkRun> take(ChunkRun run);

 private:
  struct Entry {
    int64_t begin;
    int64_t value;
  };
  std::map<int64_t, Entry> by_end_;
};

}  // namespace gridscope
