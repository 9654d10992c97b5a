// Saves a workspace, with its timeline and all the contents that history holds, as a .gscap file.
#pragma once

#include "app/capture/json.hpp"
#include "app/files/atomic_file.hpp"
#include "app/workspace/engine.hpp"

namespace gridscope {

class CaptureFile;

// What a subject uses to save its own state.
class CaptureWriter {
 public:
  virtual ~CaptureWriter() = default;
  virtual void put(const std::string& key, const Json& state) = 0;
  // Each returns a number for CaptureReader::snapshot. A dropped snapshot comes back empty.
  virtual int64_t put_snapshot(const Contents& snapshot) = 0;
  virtual int64_t put_device_bytes(const void* data, int64_t size_bytes) = 0;
};

FileKind capture_kind();

using SaveSubjects = void (*)(Engine&, CaptureWriter&);

// The file is replaced only once all of it is written.
void save_capture(Engine& engine, const std::filesystem::path& path, SaveSubjects save_subjects);

// Its two halves, for a file that has some of its chunks already. `write` is to leave the finished
// capture at `temporary`.
void save_capture_by(const std::filesystem::path& path,
                     const std::function<void(const std::filesystem::path& temporary)>& write);
void finish_capture(Engine& engine, CaptureFile& file, SaveSubjects save_subjects);

}  // namespace gridscope
