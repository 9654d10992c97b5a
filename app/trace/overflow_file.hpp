// Chunks that neither the device nor history has room for, in a file that has no name.
#pragma once

#include "app/trace/chunk.hpp"

namespace gridscope {

// The file goes when the last of its chunks does, and so also when the process is killed.
class OverflowFile : public std::enable_shared_from_this<OverflowFile> {
 public:
  // In TMPDIR, or else /var/tmp: /tmp is often memory itself. Null unless the disk has twice the
  // room.
  static std::shared_ptr<OverflowFile> with_room_for(int64_t size_bytes);
  explicit OverflowFile(int descriptor) : descriptor_(descriptor) {}
  OverflowFile(const OverflowFile&) = delete;
  OverflowFile& operator=(const OverflowFile&) = delete;
  ~OverflowFile();

  // The same chunk, read from the file. Refuses if the disk is full after all.
  ChunkRef take(const Chunk& chunk);

 private:
  class Stored;

  int descriptor_;
  int64_t size_bytes_ = 0;
};

}  // namespace gridscope
