// Opens a .gscap file as a workspace. Events and contents stay in the file until they are needed.
#pragma once

#include "app/capture/json.hpp"
#include "app/trace/history.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

// What a subject uses to load its own state.
class CaptureReader {
 public:
  virtual ~CaptureReader() = default;
  virtual Json get(const std::string& key) = 0;  // null if the file has none
  // For History::restore. Empty if the file has no such snapshot.
  virtual std::shared_ptr<Contents> snapshot(int64_t number) = 0;
};

// Refuses a file that is damaged, cut short, or of a later format.
Workspace load_capture(const std::filesystem::path& path,
                       const std::function<void(Workspace&, CaptureReader&)>& load_subjects);

// Loading leaves the contents unread. This reads them all, and refuses any that are damaged.
void verify_contents(const std::filesystem::path& path);

}  // namespace gridscope
