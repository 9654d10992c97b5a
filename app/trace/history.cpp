#include "app/trace/history.hpp"

#include <numeric>

#include "app/trace/overflow_file.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {
namespace {

constexpr int64_t chunks_per_batch = 64;

}  // namespace

class History::HostChunk final : public PackedChunk {
 public:
  HostChunk(const ChunkHash& hash, std::shared_ptr<Ledger> ledger)
      : PackedChunk(hash, Home::history), ledger_(std::move(ledger)) {}
  ~HostChunk() override { ledger_->host_bytes -= std::ssize(packed_); }

  void fill(std::span<const std::byte> bytes) {
    packed_ = pack(bytes);
    ledger_->host_bytes += std::ssize(packed_);
  }
  std::vector<std::byte> packed() const override { return packed_; }

 private:
  std::vector<std::byte> packed_;
  std::shared_ptr<Ledger> ledger_;
};

History::History(Device& device, Progress& progress)
    : device_(device),
      progress_(progress),
      snapshot_budget_bytes_(device.is_cuda() ? device.info().memory_bytes / 8
                                              : default_budget_bytes) {}

void History::set_budgets(int64_t budget_bytes, int64_t snapshot_budget_bytes) {
  budget_bytes_ = budget_bytes;
  snapshot_budget_bytes_ = snapshot_budget_bytes;
}

std::shared_ptr<Contents> History::snapshot(const void* data, int64_t size_bytes) {
  auto contents = std::make_shared<Contents>();
  if (size_bytes > snapshot_budget_bytes_) return count_loss(), contents;
  drop_oldest(snapshots_, ledger_->device_bytes, snapshot_budget_bytes_ - size_bytes);
  Buffer copy;
  try {
    copy = device_.allocate(size_bytes);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input) throw;
    return count_loss(), contents;
  }
  device_.copy(copy.data(), data, size_bytes);
  ledger_->device_bytes += size_bytes;
  contents->copy = {new Buffer(std::move(copy)), [ledger = ledger_](const Buffer* buffer) {
                      ledger->device_bytes -= buffer->size_bytes();
                      delete buffer;
                    }};
  snapshots_.push_back(contents);
  return contents;
}

std::vector<std::shared_ptr<Contents>> History::park(const std::shared_ptr<const void>& owner,
                                                     std::span<const std::span<std::byte>> parts) {
  if (parked_.size() == 2) {
    for (const auto& held : parked_.front()) {
      if (const auto contents = held.lock()) *contents = {}, count_loss();
    }
    parked_.pop_front();
  }
  Queue& queue = parked_.emplace_back();
  std::vector<std::shared_ptr<Contents>> all(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].empty()) continue;
    queue.push_back(all[i] = std::make_shared<Contents>());
    all[i]->copy = {new Buffer(parts[i].data(), std::ssize(parts[i]), [](void*) {}),
                    [owner](const Buffer* borrowed) { delete borrowed; }};
  }
  return all;
}

bool History::move_parked_to_disk() {
  if (parked_.empty()) return false;
  for (const auto& held : parked_.front()) {
    const std::shared_ptr<Contents> contents = held.lock();
    if (!contents || !contents->copy) continue;
    const int64_t size_bytes = contents->copy->size_bytes();
    Contents moved;
    if (const auto file = OverflowFile::with_room_for(size_bytes)) {
      std::vector<int64_t> numbers(divide_up(size_bytes, chunk_bytes));
      std::iota(numbers.begin(), numbers.end(), 0);
      read_chunks(contents->copy->data(), size_bytes, numbers,
                  [&](int64_t number, const ChunkRef& chunk) {
                    moved.chunks[number] = file->take(*chunk);
                  });
    } else {
      count_loss();
    }
    *contents = std::move(moved);
  }
  parked_.pop_front();
  return true;
}

void History::restore(const Contents& contents, void* to, int64_t size_bytes) {
  if (contents.copy && contents.copy->size_bytes() == size_bytes) {
    return device_.copy(to, contents.copy->data(), size_bytes);
  }
  std::vector<std::byte> bytes;
  for (int64_t number = 0; number < divide_up(size_bytes, chunk_bytes); ++number) {
    const auto found = contents.chunks.find(number);
    if (found == contents.chunks.end()) {
      refuse("history no longer holds that state; `history --snapshot-budget` makes it keep more");
    }
    const ByteRange range = range_of_chunk(number, size_bytes);
    bytes.resize(range.size());
    found->second->unpack(bytes);
    device_.upload(to, {.offset_bytes = range.begin, .width_bytes = range.size()}, bytes.data());
  }
}

void History::read_chunks(const std::byte* data, int64_t size_bytes,
                          std::span<const int64_t> numbers,
                          const std::function<void(int64_t, ChunkRef)>& take) {
  const int64_t count = std::ssize(numbers);
  std::vector<std::byte> bytes(
      std::min(size_bytes, std::min(count, chunks_per_batch) * chunk_bytes));
  for (int64_t first = 0; first < count; first += chunks_per_batch) {
    if (first > 0) progress_.report("Keeping contents", static_cast<double>(first) / count);
    std::vector<std::span<const std::byte>> parts;
    std::byte* next = bytes.data();
    for (const int64_t number : numbers.subspan(first, std::min(chunks_per_batch, count - first))) {
      const ByteRange range = range_of_chunk(number, size_bytes);
      device_.download(next, data + range.begin, range.size());
      parts.emplace_back(next, range.size());
      next += range.size();
    }
    int64_t position = first;
    for (ChunkRef& chunk : intern(parts)) take(position++, std::move(chunk));
  }
}

std::vector<ChunkRef> History::intern(std::span<const std::span<const std::byte>> parts) {
  std::vector<ChunkHash> hashes(parts.size());
  parallel_for(std::ssize(parts), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) hashes[i] = hash_of(parts[i]);
  });

  std::vector<ChunkRef> chunks(parts.size());
  std::vector<std::pair<HostChunk*, std::span<const std::byte>>> fresh;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    chunks[i] = known_[hashes[i]].lock();
    if (chunks[i]) continue;
    const auto chunk = std::make_shared<HostChunk>(hashes[i], ledger_);
    fresh.emplace_back(chunk.get(), parts[i]);
    known_[hashes[i]] = chunks[i] = chunk;
  }
  parallel_for(std::ssize(fresh), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) fresh[i].first->fill(fresh[i].second);
  });

  if (known_.size() > 2 * known_after_sweep_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
    known_after_sweep_ = known_.size();
  }
  return chunks;
}

void History::keep(const std::shared_ptr<Contents>& contents, int64_t number, ChunkRef chunk) {
  if (kept_.empty() || kept_.back().lock() != contents) kept_.push_back(contents);
  contents->chunks[number] = std::move(chunk);
}

void History::trim() {
  drop_oldest(kept_, ledger_->host_bytes, budget_bytes_);
  drop_oldest(snapshots_, ledger_->device_bytes, snapshot_budget_bytes_);
}

void History::drop_oldest(Queue& queue, const std::atomic<int64_t>& used_bytes,
                          int64_t allowed_bytes) {
  while (!queue.empty() && (used_bytes > allowed_bytes || queue.front().expired())) {
    if (const auto contents = queue.front().lock(); contents && !contents->empty()) {
      *contents = {};
      count_loss();
    }
    queue.pop_front();
  }
}

}  // namespace gridscope
