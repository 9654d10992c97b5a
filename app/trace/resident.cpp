#include "app/trace/resident.hpp"

namespace gridscope {

Resident::Resident(Buffer buffer, Allocation allocation)
    : buffer_(std::move(buffer)), allocation_(std::move(allocation)) {
  shown_.set(all_chunks(allocation_), up_to_date);
  own_.set(all_chunks(allocation_), 0);
}

Resident::Resident(Device& device, Allocation allocation, int64_t count)
    : allocation_(std::move(allocation)), count_(count) {
  constexpr int64_t most_unpaged_bytes = 64 << 20;
  if (allocation_.size_bytes > most_unpaged_bytes) {
    pages_ = device.reserve(allocation_.size_bytes);
  } else {
    buffer_ = device.allocate(allocation_.size_bytes);
  }
}

ChunkRun Resident::chunks_in(int64_t page) const {
  return chunks_of(ByteRange{page * page_bytes(), (page + 1) * page_bytes()});
}

void Resident::release(int64_t page) {
  shown_.erase(chunks_in(page));
  pages_->release(page);
}

void Resident::bring(Device& device, std::span<const ChunkRun> chunks) {
  std::map<std::optional<int64_t>, std::vector<ChunkRun>> behind;  // by what they show
  for (const ChunkRun run : chunks) {
    for (const auto& [part, count] : shown_.parts_of(run)) {
      if (count != up_to_date) behind[count].push_back(part);
    }
  }
  for (const auto& [count, runs] : behind) {
    if (!count) {
      rebuild(device, runs, {});
    } else if (*count != count_) {
      rebuild(device,
              written_among(allocation_, std::min(*count, count_), std::max(*count, count_),
                            ChunkMap(runs)),
              *count < count_ ? count : std::nullopt);
    }
    for (const ChunkRun run : runs) shown_.set(run, up_to_date);
  }
}

void Resident::rebuild(Device& device, std::span<const ChunkRun> chunks,
                       std::optional<int64_t> shown_count) {
  if (chunks.empty()) return;
  const Recipe recipe = recipe_for(allocation_, count_, ChunkMap(chunks), shown_count);
  // If it is cancelled half way, they show no state at all.
  for (const ChunkRun run : chunks) shown_.erase(run);
  const bool is_one_run = merged({chunks.begin(), chunks.end()}).size() == 1;
  recipe.apply(device, allocation_.size_bytes, data(), !pages_ || is_one_run);
  for (const ChunkRun run : recipe.blank) set_base(run, nullptr);
  for (const ChunkRun run : recipe.covered) set_base(run, nullptr);
  for (const auto& [chunk, write] : recipe.stored) {
    set_base({chunk, chunk + 1},
             write->contents->chunks.at(chunk)->is_lasting() ? nullptr : write->contents);
  }
}

std::vector<ChunkRun> Resident::changes_for(const Allocation& target, int64_t count) const {
  if (own_.empty()) return {};
  const int64_t common =
      std::min({allocation_.accesses.count_shared_with(target.accesses), count_, count});
  std::vector<ChunkRun> changes = written_among(allocation_, common, count_, own_);
  std::ranges::copy(written_among(target, common, count, own_), std::back_inserter(changes));
  return merged(std::move(changes));
}

void Resident::check_reachable(const Allocation& target, int64_t count,
                               std::span<const ChunkRun> changes) const {
  const bool goes_on =
      count_ <= std::min(count, allocation_.accesses.count_shared_with(target.accesses));
  recipe_for(target, count, ChunkMap(changes), goes_on ? std::optional(count_) : std::nullopt);
}

void Resident::aim_at(const Allocation& target, int64_t count, std::span<const ChunkRun> changes) {
  const int64_t shared = allocation_.accesses.count_shared_with(target.accesses);
  if (count == count_ && shared == allocation_.accesses.size()) {
    allocation_ = target;
    return;
  }
  // Its own chunks that do not change stay up to date, so that they are kept once they do.
  ChunkMap steady = own_;
  for (const ChunkRun run : changes) steady.erase(run);
  for (const auto& [part, shown] : shown_.parts_of(shown_.bounds())) {
    if (!shown) continue;
    const int64_t shown_count = shown == up_to_date ? count_ : *shown;
    shown_.set(part, std::min(shown_count, shared));
    // What the target's timeline never wrote cannot be continued from.
    for (const ChunkRun run :
         written_among(allocation_, shared, shown_count, ChunkMap(std::array{part})))
      shown_.erase(run);
    if (shown != up_to_date) continue;
    for (const ChunkRun run : steady.within(part)) shown_.set(run, up_to_date);
  }
  allocation_ = target;
  count_ = count;
}

void Resident::advance(const Allocation& later) {
  allocation_ = later;
  for (; count_ < later.accesses.size(); ++count_) {
    if (!later.accesses.entry(count_).writes()) continue;
    const AccessRef write = later.accesses[count_];
    const ChunkRun reached = chunks_of(write->footprint);
    if (write->fill) {
      own_.set(reached, 0);
      set_base(chunks_covered_by(write->footprint, later.size_bytes), nullptr);
    } else {
      set_base(reached, write->contents);
    }
  }
}

std::vector<Version> Resident::only_on_device(std::span<const ChunkRun> chunks) const {
  if (bases_.empty()) return {};
  ChunkMap unkept;
  for (const ChunkRun run : chunks) {
    for (const auto& [part, shown] : shown_.parts_of(run)) {
      for (int64_t chunk = part.begin; shown == up_to_date && chunk < part.end; ++chunk) {
        if (bases_[chunk] && !bases_[chunk]->chunks.contains(chunk))
          unkept.set({chunk, chunk + 1}, 0);
      }
    }
  }
  return last_versions(allocation_, count_, std::move(unkept));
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
    history.keep(version.write->contents, version.chunk, std::move(chunk));
    bases_[version.chunk] = version.write->contents;
  });
}

void Resident::set_base(ChunkRun chunks, const std::shared_ptr<Contents>& base) {
  if (!base && bases_.empty()) return;
  if (base) own_.set(chunks, 0);
  bases_.resize(all_chunks(allocation_).end);
  std::fill(bases_.begin() + chunks.begin, bases_.begin() + chunks.end, base);
}

}  // namespace gridscope
