// Chooses the file for each process of a recording, so that none overwrites another's, and no
// earlier run passes for this one.
#pragma once

#include <filesystem>
#include <functional>
#include <map>

namespace gridscope::record {

class Destination {
 public:
  // Before the program starts. Refuses an output that is there and is no capture.
  explicit Destination(std::filesystem::path output);

  // Calls `write` with "app.gscap" or, for a rank, "app.rank1.gscap". Where that was written during
  // this run, here or by another `gridscope record`, the name has the process's id instead.
  void claim(const std::string& rank, int64_t process,
             const std::function<void(const std::filesystem::path&)>& write);

  // If the captures went to other names, renames an older "app.gscap" to "app.gscap.old", and
  // returns that. Otherwise it returns an empty path.
  std::filesystem::path set_stale_aside() const;

 private:
  bool is_of_this_run(const std::filesystem::path& path) const;

  std::filesystem::path output_;
  // The captures of this name that were there at the start. Clocks differ between machines, so a
  // time is only ever compared with the same file's.
  std::map<std::filesystem::path, std::filesystem::file_time_type> earlier_;
  bool used_output_ = false;
};

}  // namespace gridscope::record
