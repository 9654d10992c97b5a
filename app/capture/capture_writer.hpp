// Saves a workspace, with its timeline and all the contents that history holds, as a .gscap file.
#pragma once

#include "app/capture/json.hpp"
#include "app/files/atomic_file.hpp"
#include "app/trace/history.hpp"

namespace gridscope {

class Engine;

// What a subject uses to save its bytes.
class CaptureWriter {
 public:
  virtual ~CaptureWriter() = default;
  // Each returns a number for CaptureReader::snapshot. A dropped snapshot comes back empty.
  virtual int64_t put_snapshot(const Contents& snapshot) = 0;
  virtual int64_t put_device_bytes(const void* data, int64_t size_bytes) = 0;
};

FileKind capture_kind();

// It returns the subjects' states, by key.
using SaveSubjects = Json (*)(Engine&, CaptureWriter&);

// The file is replaced only once all of it is written.
void save_capture(Engine& engine, const std::filesystem::path& path, SaveSubjects save_subjects);

// The same for a file that is written elsewhere. `write` is to leave it at `temporary`.
void save_capture_by(const std::filesystem::path& path,
                     const std::function<void(const std::filesystem::path& temporary)>& write);

}  // namespace gridscope
