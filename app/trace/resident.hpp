// One allocation on the device: which of its chunks are there, which state each shows, and which of
// them only the device holds.
#pragma once

#include "app/trace/history.hpp"
#include "app/trace/recipe.hpp"

namespace gridscope {

// It is aimed at one state, that after some of its allocation's accesses. Chunks catch up with the
// aim when they are asked for.
class Resident {
 public:
  // The buffer shows the state before any access.
  Resident(Buffer buffer, Allocation allocation);
  // With no chunk yet. A large one has only addresses, and takes memory by the page.
  Resident(Device& device, Allocation allocation, int64_t count);

  std::byte* data() const { return pages_ ? pages_->data() : buffer_.data(); }
  const Allocation& allocation() const { return allocation_; }

  // Memory comes and goes in pages. A small allocation is one page, which goes only with it.
  bool is_paged() const { return pages_ != nullptr; }
  int64_t page_bytes() const {
    return pages_ ? Reservation::page_bytes : std::max(allocation_.size_bytes, chunk_bytes);
  }
  void commit(int64_t page) { pages_->commit(page); }
  void release(int64_t page);
  // Whether the page could be made again from files alone, whatever history drops.
  bool can_release(int64_t page) const { return !own_.meets(chunks_in(page)); }

  // The chunks have memory. Afterwards they show the state that it is aimed at.
  void bring(Device& device, std::span<const ChunkRun> chunks);
  // The chunks that commands wrote, or that came from history. They must be up to date whenever
  // history may drop something, since it may be their last copy.
  std::vector<ChunkRun> own_chunks() const { return own_.runs(); }

  // Those of its own chunks that differ after the target's first `count` accesses.
  std::vector<ChunkRun> changes_for(const Allocation& target, int64_t count) const;
  // Throws as bring would after aim_at, if history lacks what those chunks need.
  void check_reachable(const Allocation& target, int64_t count,
                       std::span<const ChunkRun> changes) const;
  void aim_at(const Allocation& target, int64_t count, std::span<const ChunkRun> changes);
  // The chunks that the new accesses reach were brought, and are being written as those say.
  void advance(const Allocation& later);

  // Those of the chunks that history could not rebuild.
  std::vector<Version> only_on_device(std::span<const ChunkRun> chunks) const;
  std::vector<Version> only_on_device() const { return only_on_device(own_chunks()); }
  int64_t size_bytes_of(std::span<const Version> versions) const;
  void read(History& history, std::span<const Version> versions,
            const std::function<void(const Version&, ChunkRef)>& take) const;
  void keep(History& history, std::span<const Version> versions);

  bool freed = false;  // brought back after its free, to be looked at

 private:
  static constexpr int64_t up_to_date = INT64_MAX;

  ChunkRun chunks_in(int64_t page) const;
  void rebuild(Device& device, std::span<const ChunkRun> chunks,
               std::optional<int64_t> shown_count);
  void set_base(ChunkRun chunks, const std::shared_ptr<Contents>& base);

  Buffer buffer_;
  std::unique_ptr<Reservation> pages_;
  Allocation allocation_;
  int64_t count_ = 0;  // of the accesses that it is aimed at
  ChunkMap shown_;     // how many accesses each chunk shows, or up_to_date
  ChunkMap own_;
  // By chunk, the contents from which a rebuild would start, where history may lack or drop them.
  std::vector<std::shared_ptr<Contents>> bases_;
};

}  // namespace gridscope
