// What the program gridscope-vdb writes for each grid of a .vdb file.
#pragma once

#include <cstdint>

namespace gridscope {

// The grid's name follows it, then the note, and then a NanoVDB buffer.
struct ConvertedGrid {
  static constexpr int64_t skipped = -1;  // the note names what the grid holds
  static constexpr int64_t failed = -2;   // the note says why the file cannot be read

  int64_t name_bytes = 0;
  int64_t note_bytes = 0;
  int64_t buffer_bytes = 0;  // or one of those two
};

}  // namespace gridscope
