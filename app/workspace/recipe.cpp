#include "app/workspace/recipe.hpp"

#include <unordered_set>

#include "app/workspace/history.hpp"
#include "gpu/device/parallel.hpp"
#include "gpu/memset/byte_set.hpp"
#include "gpu/memset/refill.hpp"

namespace gridscope {
namespace {

// The chunks that a search through the touches has not settled yet.
class OpenChunks {
 public:
  explicit OpenChunks(std::vector<ChunkRun> runs) {
    for (const ChunkRun run : merged(std::move(runs))) {
      begin_by_end_.emplace_hint(begin_by_end_.end(), run.end, run.begin);
    }
  }

  bool empty() const { return begin_by_end_.empty(); }

  // The open parts of the run, valid until the next call.
  std::span<const ChunkRun> within(ChunkRun run) {
    parts_.clear();
    if (run.begin >= run.end) return parts_;
    for (auto open = begin_by_end_.upper_bound(run.begin);
         open != begin_by_end_.end() && open->second < run.end; ++open) {
      parts_.push_back({std::max(open->second, run.begin), std::min(open->first, run.end)});
    }
    return parts_;
  }

  // Returns those parts too.
  std::span<const ChunkRun> close(ChunkRun run) {
    for (const ChunkRun part : within(run)) {
      const auto open = begin_by_end_.upper_bound(part.begin);
      if (open->second < part.begin) begin_by_end_.emplace_hint(open, part.begin, open->second);
      open->second = part.end;
      if (open->second == open->first) begin_by_end_.erase(open);
    }
    return parts_;
  }

 private:
  std::map<int64_t, int64_t> begin_by_end_;
  std::vector<ChunkRun> parts_;
};

// Spots fills that a newer one overwrites entirely, such as a pitched clear that is launched again
// and again, so that they are not replayed.
class NewerFills {
 public:
  // Fills come newest first.
  bool hide(const Footprint& fill) {
    constexpr int64_t cheap_bytes = 256;  // quicker to replay than to remember
    const auto contains = [&](const Footprint& big) { return surely_contains(big, fill); };
    if (std::ranges::any_of(largest_, contains)) return true;
    if (fill.size_bytes() <= cheap_bytes) return false;
    Footprint& least = *std::ranges::min_element(largest_, {}, &Footprint::size_bytes);
    if (fill.size_bytes() > least.size_bytes()) least = fill;
    return !seen_.insert(fill).second;
  }

 private:
  std::array<Footprint, 8> largest_{};
  std::unordered_set<Footprint, FootprintHash> seen_;
};

void append(std::vector<ChunkRun>& runs, std::span<const ChunkRun> more) {
  runs.insert(runs.end(), more.begin(), more.end());
}

ByteRange bytes_of(ChunkRun run, int64_t allocation_bytes) {
  return {run.begin * chunk_bytes, std::min(run.end * chunk_bytes, allocation_bytes)};
}

uint32_t pattern_of(const Fill& fill) {
  uint32_t pattern = 0;
  for (int i = 0; i < 4; ++i) pattern |= std::to_integer<uint32_t>(fill.byte_at(i)) << 8 * i;
  return pattern;
}

// Memory that holds an allocation's bytes from `origin_bytes` on.
struct Canvas {
  Device& device;
  std::byte* data;
  int64_t origin_bytes;
};

void unpack(const Canvas& canvas, const Allocation& allocation, std::span<const Version> versions) {
  constexpr int64_t chunks_per_batch = 64;
  const int64_t count = std::ssize(versions);
  std::vector<std::byte> bytes(std::min(allocation.size_bytes, chunk_bytes) *
                               std::min(count, chunks_per_batch));
  for (int64_t first = 0; first < count; first += chunks_per_batch) {
    const auto batch = versions.subspan(first, std::min(chunks_per_batch, count - first));
    parallel_for(std::ssize(batch), 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const auto [chunk, touch] = batch[i];
        const int64_t size_bytes = range_of_chunk(chunk, allocation.size_bytes).size();
        allocation.touches[touch].contents->chunks.at(chunk)->unpack(
            std::span(bytes).subspan(i * chunk_bytes, size_bytes));
      }
    });
    for (int64_t i = 0; i < std::ssize(batch); ++i) {
      const ByteRange range = range_of_chunk(batch[i].chunk, allocation.size_bytes);
      canvas.device.upload(canvas.data, {range.begin - canvas.origin_bytes, range.size()},
                           &bytes[i * chunk_bytes]);
    }
  }
}

void paint(const Canvas& canvas, const Allocation& allocation, const Recipe& recipe) {
  const int64_t origin = canvas.origin_bytes;
  for (const ChunkRun run : recipe.blank) {
    const ByteRange range = bytes_of(run, allocation.size_bytes);
    canvas.device.fill(canvas.data + (range.begin - origin), unwritten_byte, range.size());
  }
  unpack(canvas, allocation, recipe.stored);
  for (const auto& [access, chunks] : recipe.replays | std::views::reverse) {
    Footprint footprint = access->footprint;
    footprint.offset_bytes -= origin;
    const ByteRange range = bytes_of(chunks, allocation.size_bytes);
    refill(canvas.device, canvas.data, footprint, pattern_of(*access->fill),
           {range.begin - origin, range.end - origin});
  }
}

}  // namespace

ChunkRun chunks_of(const Footprint& footprint) {
  if (footprint.size_bytes() == 0) return {};
  const ByteRange span = footprint.span();
  return {span.begin / chunk_bytes, divide_up(span.end, chunk_bytes)};
}

ChunkRun chunks_covered_by(const Footprint& footprint, int64_t allocation_bytes) {
  if (footprint.size_bytes() == 0) return {};
  const ByteRange span = footprint.span();
  if (footprint.size_bytes() != span.size()) return {};
  const int64_t begin = divide_up(span.begin, chunk_bytes);
  const int64_t end =
      span.end == allocation_bytes ? divide_up(span.end, chunk_bytes) : span.end / chunk_bytes;
  return {begin, std::max(begin, end)};
}

ChunkRun all_chunks(const Allocation& allocation) {
  return {0, divide_up(allocation.size_bytes, chunk_bytes)};
}

std::vector<ChunkRun> merged(std::vector<ChunkRun> runs) {
  std::ranges::sort(runs, {}, &ChunkRun::begin);
  std::vector<ChunkRun> apart;
  for (const ChunkRun run : runs) {
    if (run.begin >= run.end) continue;
    if (apart.empty() || run.begin > apart.back().end) apart.push_back(run);
    apart.back().end = std::max(apart.back().end, run.end);
  }
  return apart;
}

std::vector<Version> last_versions(const Allocation& allocation, int64_t touch_count,
                                   std::vector<ChunkRun> chunks) {
  std::vector<Version> versions;
  OpenChunks open(std::move(chunks));
  for (int64_t i = touch_count - 1; i >= 0 && !open.empty(); --i) {
    const Access& access = allocation.touches[i].access();
    if (!access.writes()) continue;
    for (const ChunkRun run : open.close(chunks_of(access.footprint))) {
      for (int64_t chunk = run.begin; chunk < run.end; ++chunk) versions.push_back({chunk, i});
    }
  }
  return versions;
}

void Recipe::cook(Device& device, const Allocation& allocation, std::byte* data) const {
  // A card takes as long to start a fill as to send this many bytes each way.
  constexpr int64_t bytes_per_launch = 8 << 10;
  constexpr int64_t most_staged_bytes = 64 << 20;
  const ByteRange range = bytes_of(reach, allocation.size_bytes);
  if (!device.is_cuda() ||
      range.size() >= std::min(std::ssize(replays) * bytes_per_launch, most_staged_bytes)) {
    return paint({device, data, 0}, allocation, *this);
  }
  std::vector<std::byte> staged = device.download_vector(data + range.begin, range.size());
  paint({*open_device(DeviceChoice::cpu), staged.data(), range.begin}, allocation, *this);
  device.upload(data, footprint_of(range), staged.data());
}

Recipe recipe_for(const Allocation& allocation, int64_t touch_count, std::vector<ChunkRun> chunks,
                  std::optional<int64_t> shown_count) {
  Recipe recipe;
  OpenChunks open(std::move(chunks));
  if (open.empty()) return recipe;
  const auto wanted = open.within(all_chunks(allocation));
  recipe.reach = {wanted.front().begin, wanted.back().end};

  NewerFills newer;
  for (int64_t i = touch_count - 1; i >= shown_count.value_or(0) && !open.empty(); --i) {
    const Touch& touch = allocation.touches[i];
    if (!touch.contents) continue;
    const Access& access = touch.access();
    const ChunkRun reached = chunks_of(access.footprint);
    for (const int64_t chunk : touch.contents->chunks | std::views::keys) {
      if (chunk < reached.begin || chunk >= reached.end) continue;  // a damaged capture's
      if (!open.close({chunk, chunk + 1}).empty()) recipe.stored.push_back({chunk, i});
    }
    const auto parts = open.within(reached);
    if (parts.empty()) continue;
    if (!access.fill) {
      recipe.lost = {parts.front().begin, i};
      return recipe;
    }
    const ChunkRun covered = chunks_covered_by(access.footprint, allocation.size_bytes);
    if (!newer.hide(access.footprint)) {
      for (const ChunkRun part : parts) recipe.replays.push_back({&access, part});
    }
    append(recipe.covered, open.close(covered));
  }
  if (!shown_count) append(recipe.blank, open.within(recipe.reach));
  return recipe;
}

}  // namespace gridscope
