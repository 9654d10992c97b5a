#include "gpu/memset/byte_state.hpp"

#include <bit>

#include "gpu/core/byte_set.hpp"

namespace gridscope {

const char* describe(ByteState state) {
  constexpr std::array words{"never written",       "set by a memset",       "copied",
                             "written by a kernel", "written twice, unread", "unknown"};
  return words.at(static_cast<std::size_t>(state));
}

std::vector<PlainAccess> without_repeats(std::span<const PlainAccess> accesses) {
  // A story ends at a byte's second write. Of equal reads with no write between, one is enough.
  struct Seen {
    const Footprint* footprint = nullptr;
    int writes = 0;
    int writes_before_read = -1;
  };
  // Open addressing, since a node for each of 100,000 accesses would cost more than the picture.
  std::vector<Seen> seen(std::bit_ceil(2 * accesses.size()));
  std::vector<PlainAccess> kept;
  kept.reserve(accesses.size());
  int writes_kept = 0;
  for (const PlainAccess& access : accesses) {
    std::size_t slot = FootprintHash()(access.footprint) & (seen.size() - 1);
    while (seen[slot].footprint != nullptr && *seen[slot].footprint != access.footprint) {
      slot = (slot + 1) & (seen.size() - 1);
    }
    Seen& same = seen[slot];
    same.footprint = &access.footprint;
    if (same.writes == 2 || (!access.writes() && same.writes_before_read == writes_kept)) continue;
    if (access.writes()) {
      ++same.writes;
      ++writes_kept;
    } else {
      same.writes_before_read = writes_kept;
    }
    kept.push_back(access);
  }
  return kept;
}

}  // namespace gridscope
