// One allocation on the device: which state its bytes show, and which of them only it holds.
#pragma once

#include "app/workspace/history.hpp"
#include "app/workspace/recipe.hpp"

namespace gridscope {

class Resident {
 public:
  // The buffer shows the state before any touch, or is about to be given one by arrive().
  Resident(Buffer buffer, Allocation allocation)
      : buffer_(std::move(buffer)), allocation_(std::move(allocation)) {}

  std::byte* data() const { return buffer_.data(); }
  const Allocation& allocation() const { return allocation_; }

  // The chunks that differ after the target's first `touch_count` touches.
  struct Change {
    std::vector<ChunkRun> chunks;
    std::optional<int64_t> shown_count;  // for recipe_for
  };
  Change change_to(const Allocation& target, int64_t touch_count) const;
  void arrive(Device& device, const Allocation& target, int64_t touch_count, const Recipe& recipe);
  // The buffer has been, or is being, written as the new touches say.
  void advance(const Allocation& later);

  // Those of the chunks that history could not rebuild.
  std::vector<Version> only_on_device(std::span<const ChunkRun> chunks) const;
  bool has_unkept() const;
  int64_t size_bytes_of(std::span<const Version> versions) const;
  void read(History& history, std::span<const Version> versions,
            const std::function<void(const Version&, ChunkRef)>& take) const;
  void keep(History& history, std::span<const Version> versions);

  bool freed = false;  // brought back after its free, to be looked at

 private:
  bool is_unkept(int64_t chunk) const;
  void set_anchors(ChunkRun chunks, uint32_t anchor);

  Buffer buffer_;
  Allocation allocation_;
  int64_t touch_count_ = 0;  // how many of its touches the buffer shows
  // By chunk: 1 + the position of the touch whose contents a rebuild would start from, or 0 if
  // fills alone make the chunk. Empty while all are 0.
  std::vector<uint32_t> anchors_;
};

}  // namespace gridscope
