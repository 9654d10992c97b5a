#include "gpu/memset/byte_state.hpp"

#include <unordered_map>

#include "gpu/memset/byte_set.hpp"

namespace gridscope {

const char* describe(ByteState state) {
  constexpr std::array words{"never written",       "set by a memset",       "copied",
                             "written by a kernel", "written twice, unread", "unknown"};
  return words.at(static_cast<std::size_t>(state));
}

std::vector<Mark> without_repeats(std::span<const Mark> marks) {
  // A story ends at a byte's second write. Of equal reads with no write between, one is enough.
  struct Seen {
    int writes = 0;
    int64_t writes_before_read = -1;
  };
  std::unordered_map<Footprint, Seen, FootprintHash> seen(marks.size());
  std::vector<Mark> kept;
  int64_t writes_kept = 0;
  for (const Mark& mark : marks) {
    Seen& same = seen[mark.footprint];
    if (same.writes == 2 || (!mark.writes() && same.writes_before_read == writes_kept)) continue;
    if (mark.writes()) {
      ++same.writes;
      ++writes_kept;
    } else {
      same.writes_before_read = writes_kept;
    }
    kept.push_back(mark);
  }
  return kept;
}

}  // namespace gridscope
