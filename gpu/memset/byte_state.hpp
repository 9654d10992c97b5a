// The state of a byte, worked out from the reads and writes that reached it.
#pragma once

#include <span>
#include <vector>

#include "gpu/core/footprint.hpp"
#include "gpu/picture/palette.hpp"

namespace gridscope {

enum class ByteState : uint8_t {
  unwritten,
  memset,
  copied,
  kernel,
  overwritten,  // its last write replaced one that nobody had read
  unknown       // an event whose accesses were not captured may have written it
};
constexpr auto names_of(ByteState) {
  return std::array{"unwritten", "memset", "copied", "kernel", "overwritten", "unknown"};
}

const char* describe(ByteState state);  // "set by a memset"

// For the states of written bytes.
GS_HD inline Rgba color_of(ByteState state, const Palette& palette) {
  constexpr std::array<int, 6> categories{7, 0, 2, 3, 1, 7};
  return palette.category(categories[static_cast<int>(state)]);
}

GS_HD inline Pattern written_padding(const Palette& palette, Rgba of_write) {
  return {mix(palette.padding.base, of_write, 0.3F), of_write, palette.padding.kind};
}

GS_HD inline Rgba written_outside(const Palette& palette, Rgba of_write) {
  return mix(palette.inactive, of_write, 0.45F);
}

// One access, as plain data for kernels.
struct PlainAccess {
  Footprint footprint;
  int64_t event = 0;
  ByteState leaves = ByteState::unwritten;  // `unwritten` for a read

  GS_HD bool writes() const { return leaves != ByteState::unwritten; }
};

// Give it the accesses that contain a byte, newest first, until it is settled.
struct ByteStory {
  ByteState state = ByteState::unwritten;
  int64_t writer = 0;  // the last event that wrote it, or may have; 0 for none
  bool settled = false;

  GS_HD void take(const PlainAccess& access) {
    if (writer == 0) {
      if (access.writes())
        *this = {access.leaves, access.event, access.leaves == ByteState::unknown};
      return;
    }
    if (access.writes() && access.leaves != ByteState::unknown) state = ByteState::overwritten;
    settled = true;
  }
};

// Drops the accesses that can change no byte's story because newer ones have the same footprint, as
// a graph's do at each launch. Accesses are newest first.
std::vector<PlainAccess> without_repeats(std::span<const PlainAccess> accesses);

}  // namespace gridscope
