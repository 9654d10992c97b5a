// What the hooks and the recorder's kernels share with the host: accesses, by 4 KiB tile of
// addresses.
#pragma once

#include <cstdint>

namespace gridscope::record {

inline constexpr int tile_shift = 12;
inline constexpr int tile_bytes = 1 << tile_shift;
inline constexpr int tile_words = tile_bytes / 32;

// Each word stands for 32 bytes: its low half has their reads, and its high half their writes.
// A read counts only if the launch has not written the byte before.
struct TileBits {
  uint64_t words[tile_words];
};

// Launches that are collected together are numbered from 1. Changes that no hook saw are launch
// 0's.
inline constexpr int launch_bits = 16;
inline constexpr uint32_t launch_limit = 1U << launch_bits;
inline constexpr int launch_shift = 64 - launch_bits;

// All the nodes of a graph get the same callback data, so their hooks are given this number, and
// work their own out from the grid's id.
inline constexpr uint32_t launch_in_graph = launch_limit / 2;
constexpr uint32_t launch_of_node(uint64_t grid_id) {
  return launch_in_graph + static_cast<uint32_t>(grid_id % launch_in_graph);
}

struct TileReport {
  static constexpr uint32_t atomic = 1;     // an atomic operation touched the tile
  static constexpr uint32_t scattered = 2;  // the bounds below have gaps, so TileBits go with it
  static constexpr uint32_t widened = 4;    // a load took bytes that it may not have used

  uint64_t key = 0;  // launch << launch_shift | address >> tile_shift
  // Bytes from the tile's start. Once reports are joined, the ends may lie in later tiles.
  uint32_t read_begin = 0;
  uint32_t read_end = 0;
  uint32_t write_begin = 0;
  uint32_t write_end = 0;
  uint32_t flags = 0;
  uint32_t bits = 0;  // if scattered, the position of its TileBits

  constexpr uint32_t launch() const { return static_cast<uint32_t>(key >> launch_shift); }
  constexpr uint64_t tiles() const {
    return ((read_end > write_end ? read_end : write_end) + tile_bytes - 1) / tile_bytes;
  }
  constexpr uint64_t address() const { return key << launch_bits >> launch_bits << tile_shift; }
};

inline constexpr uint64_t most_watched_bytes = 64 << 10;

// The last thread to write a watched byte. Both numbers count x first.
struct ByteWriter {
  uint32_t block;  // UINT32_MAX if the number is larger
  uint16_t thread;
  uint16_t launch;  // 0 for none
};

// An open-addressed table of the tiles that launches have touched. It lies at a multiple of
// launch_limit, and a launch's hooks are given its address plus the launch's number.
struct TileTable {
  uint64_t* keys;  // 0 for a free slot
  TileBits* bits;
  uint32_t* flags;
  uint32_t* used;  // the slots that are taken, in no order
  uint32_t slot_mask;
  uint32_t used_count;
  uint32_t overflowed;
  uint32_t watched_bytes;
  uint64_t watched_address;
  ByteWriter* writers;
};

// Memory of the program's, with the recorder's copy of what it last held. They are sorted.
struct Shadowed {
  uint64_t address;
  uint64_t size_bytes;
  uint64_t shadow;      // aligned as `address` is, up to 16 bytes
  uint64_t first_tile;  // counts the tiles of those before it

  constexpr uint64_t tiles() const {
    return ((address + size_bytes - 1) >> tile_shift) - (address >> tile_shift) + 1;
  }
};

inline constexpr uint32_t reports_per_round = 16384;

// Pinned host memory that the recorder's kernels fill.
struct Mailbox {
  uint32_t total;  // of reports, over all rounds
  uint32_t overflowed;
  TileReport reports[reports_per_round];
  TileBits bits[reports_per_round];  // at the report's own position
};

}  // namespace gridscope::record
