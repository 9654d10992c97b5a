// The commands that made the workspace what it is, as a script that makes it again.
#pragma once

#include <filesystem>
#include <string>

#include "app/trace/shared_list.hpp"

namespace gridscope {

class CommandTable;

// How a command joins the one before it, in the journal and as a step of undo.
struct Gesture {
  enum class Kind {
    single,
    replaces,  // a drag: of a run with one key, only the last counts
    repeats,   // playing: the same line again and again
  };
  Kind kind = Kind::single;
  std::string key;

  bool continues(const Gesture& earlier) const {
    return kind != Kind::single && kind == earlier.kind && key == earlier.key;
  }
};

// Cheap to copy.
class Journal {
 public:
  struct Entry {
    std::string line;
    int64_t times = 1;
    std::string text() const;
  };

  bool continues_last(const Gesture& gesture) const { return gesture.continues(last_gesture_); }
  void add(std::string line, const Gesture& gesture);
  const SharedList<Entry>& entries() const { return entries_; }
  // It replaces only a script: text that is named .gs, or whose lines are commands of the table.
  void save(const std::filesystem::path& path, const CommandTable& table) const;

 private:
  SharedList<Entry> entries_;
  Gesture last_gesture_;
};

}  // namespace gridscope
