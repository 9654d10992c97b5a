// What `open` does for one file and for a series alike: it picks and names the members, and
// replies.
#pragma once

#include "app/commands/command.hpp"
#include "app/files/array_file.hpp"

namespace gridscope {

// --as, or else a free one made from `stem`. Refuses one that is taken.
std::string name_to_open(Workspace& workspace, const Arguments& arguments, const std::string& stem);

class OpenedFile {
 public:
  struct Member {
    StoredArray stored;
    std::string inner;  // what follows the name that was given; empty for a file's only array
    std::string array;
    std::string grid;  // empty unless it is one
  };

  // Reads the headers.
  OpenedFile(std::filesystem::path path, const std::string& name, const Arguments& arguments);
  // Once the arrays are there: makes the grids, shows the first if asked to, and gives the reply.
  Json finish(Engine& engine, const Arguments& arguments) const;

  FileReading reading;
  ArrayFile file;
  std::vector<Member> members;

 private:
  std::filesystem::path path_;
  bool is_single_ = false;
};

Json open_series(Engine& engine, const Arguments& arguments);

}  // namespace gridscope
