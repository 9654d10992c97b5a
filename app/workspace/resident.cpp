#include "app/workspace/resident.hpp"

namespace gridscope {
namespace {

void add_written_chunks(std::vector<ChunkRun>& chunks, const Allocation& allocation, int64_t begin,
                        int64_t end) {
  for (int64_t i = begin; i < end; ++i) {
    const Access& access = allocation.touches[i].access();
    if (!access.writes()) continue;
    const ChunkRun run = chunks_of(access.footprint);
    if (chunks.empty() || run.begin < chunks.back().begin || run.end > chunks.back().end) {
      chunks.push_back(run);
    }
  }
}

}  // namespace

Resident::Change Resident::change_to(const Allocation& target, int64_t touch_count) const {
  const int64_t common = SharedList<Touch>::partition_point(
      std::min(touch_count, touch_count_),
      [&](int64_t i) { return target.touches[i].event == allocation_.touches[i].event; });
  std::vector<ChunkRun> chunks;
  add_written_chunks(chunks, allocation_, common, touch_count_);
  add_written_chunks(chunks, target, common, touch_count);
  return {merged(std::move(chunks)), common == touch_count_ ? std::optional(common) : std::nullopt};
}

void Resident::arrive(Device& device, const Allocation& target, int64_t touch_count,
                      const Recipe& recipe) {
  recipe.cook(device, target, data());
  allocation_ = target;
  touch_count_ = touch_count;
  for (const ChunkRun run : recipe.blank) set_anchors(run, 0);
  for (const ChunkRun run : recipe.covered) set_anchors(run, 0);
  for (const auto [chunk, touch] : recipe.stored) set_anchors({chunk, chunk + 1}, touch + 1);
}

void Resident::advance(const Allocation& later) {
  allocation_ = later;
  for (; touch_count_ < later.touches.size(); ++touch_count_) {
    const Access& access = later.touches[touch_count_].access();
    if (!access.writes()) continue;
    if (access.fill) {
      set_anchors(chunks_covered_by(access.footprint, later.size_bytes), 0);
    } else {
      set_anchors(chunks_of(access.footprint), touch_count_ + 1);
    }
  }
}

std::vector<Version> Resident::only_on_device(std::span<const ChunkRun> chunks) const {
  if (anchors_.empty()) return {};
  std::vector<ChunkRun> unkept;
  for (const ChunkRun run : chunks) {
    for (int64_t chunk = run.begin; chunk < run.end; ++chunk) {
      if (is_unkept(chunk)) unkept.push_back({chunk, chunk + 1});
    }
  }
  return last_versions(allocation_, touch_count_, std::move(unkept));
}

bool Resident::has_unkept() const {
  for (int64_t chunk = 0; chunk < std::ssize(anchors_); ++chunk) {
    if (is_unkept(chunk)) return true;
  }
  return false;
}

bool Resident::is_unkept(int64_t chunk) const {
  const uint32_t anchor = anchors_[chunk];
  return anchor != 0 && !allocation_.touches[anchor - 1].contents->chunks.contains(chunk);
}

int64_t Resident::size_bytes_of(std::span<const Version> versions) const {
  return std::min(std::ssize(versions) * chunk_bytes, allocation_.size_bytes);
}

void Resident::read(History& history, std::span<const Version> versions,
                    const std::function<void(const Version&, ChunkRef)>& take) const {
  std::vector<int64_t> numbers(versions.size());
  std::ranges::transform(versions, numbers.begin(), &Version::chunk);
  history.read_chunks(data(), allocation_.size_bytes, numbers,
                      [&](int64_t i, ChunkRef chunk) { take(versions[i], std::move(chunk)); });
}

void Resident::keep(History& history, std::span<const Version> versions) {
  read(history, versions, [&](const Version& version, ChunkRef chunk) {
    history.keep(allocation_.touches[version.touch].contents, version.chunk, std::move(chunk));
    anchors_[version.chunk] = version.touch + 1;
  });
}

void Resident::set_anchors(ChunkRun chunks, uint32_t anchor) {
  if (anchor == 0 && anchors_.empty()) return;
  anchors_.resize(all_chunks(allocation_).end);
  std::fill(anchors_.begin() + chunks.begin, anchors_.begin() + chunks.end, anchor);
}

}  // namespace gridscope
