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

  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination();

  // While a capture grows, its name is a link to it and an older one waits as "app.gscap.old". So
  // if the recorder is killed, that name opens this run. Only a rank's first file gets the link.
  void stand_in(const std::string& rank, const std::filesystem::path& growing);
  // Takes that back.
  void withdraw(const std::string& rank);

  // Calls `write` with "app.gscap" or, for a rank, "app.rank1.gscap". Where that was written during
  // this run, here or by another `gridscope record`, the name has the process's id instead.
  void claim(const std::string& rank, int64_t process,
             const std::function<void(const std::filesystem::path&)>& write);

  // If the captures went to other names, renames an older "app.gscap" to "app.gscap.old", and
  // returns that. Otherwise it returns an empty path.
  std::filesystem::path set_stale_aside() const;

 private:
  bool is_of_this_run(const std::filesystem::path& path) const;
  std::filesystem::path path_for(const std::string& rank) const;

  std::filesystem::path output_;
  // The captures of this name that were there at the start. Clocks differ between machines, so a
  // time is only ever compared with the same file's.
  std::map<std::filesystem::path, std::filesystem::file_time_type> earlier_;
  struct StandIn {
    std::filesystem::path link;   // where its link leads
    std::filesystem::path older;  // where the file that had the name is now
  };
  std::map<std::string, StandIn> stand_ins_;  // by rank
  bool used_output_ = false;
};

}  // namespace gridscope::record
