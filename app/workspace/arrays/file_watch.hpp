// Notices when the file behind an array has been written again.
#pragma once

#include "app/workspace/workspace.hpp"

namespace gridscope {

class FileWatch {
 public:
  // Call it a few times a second. Gives an array of each file that should be reloaded: one that has
  // changed, and then stayed as it is from one call to the next, so that its writer is done. Each
  // version is given once, so a reload that fails or is undone is not repeated.
  std::vector<std::string> poll(const Workspace& workspace);

 private:
  struct Version {
    std::filesystem::file_time_type modified;
    std::uintmax_t size_bytes = 0;
    bool operator==(const Version&) const = default;
  };
  struct Watched {
    std::string array;
    std::filesystem::file_time_type loaded;
    std::optional<Version> seen;
    std::optional<Version> given;
  };

  void follow(const Workspace& workspace);

  uint64_t data_revision_ = 0;
  std::map<std::pair<std::filesystem::path, std::string>, Watched> files_;  // by path and --as
};

}  // namespace gridscope
