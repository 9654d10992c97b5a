#include "app/commands/journal.hpp"

#include <cstring>
#include <fstream>

#include "app/files/atomic_file.hpp"
#include "gpu/core/error.hpp"

namespace gridscope {

std::string Journal::Entry::text() const {
  return times == 1 ? line : fmt::format("repeat {} {}", times, line);
}

void Journal::add(std::string line, const Gesture& gesture) {
  if (!continues_last(gesture)) {
    entries_.push_back({std::move(line)});
  } else if (gesture.kind == Gesture::Kind::repeats) {
    ++entries_.edit(entries_.size() - 1).times;
  } else {
    entries_.edit(entries_.size() - 1).line = std::move(line);
  }
  last_gesture_ = gesture;
}

void Journal::save(const std::filesystem::path& path) const {
  write_atomically(path, [&](const std::filesystem::path& temporary) {
    std::ofstream file(temporary);
    for (const Entry& entry : entries_) file << entry.text() << '\n';
    if (!file.flush()) refuse("cannot write '{}': {}", path.string(), std::strerror(errno));
  });
}

}  // namespace gridscope
