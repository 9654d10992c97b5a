// What the hooks and the recorder's kernels share with the host: accesses, by 4 KiB tile of
// addresses.
#pragma once

#include <cstdint>

#include "gpu/record/conflicts.hpp"
#include "gpu/record/summaries.hpp"

namespace gridscope::record {

inline constexpr int tile_shift = 12;
inline constexpr int tile_bytes = 1 << tile_shift;
inline constexpr int tile_words = tile_bytes / 32;

// Each word stands for 32 bytes: its low half has their reads, and its high half their writes.
// A read counts only if the launch has not written the byte before.
struct TileBits {
  uint64_t words[tile_words];
  uint32_t atomics[tile_bytes / 4 / 32];  // a bit for each 4 bytes that an atomic touched

  // The same for one word, with a bit for each byte.
  constexpr uint32_t atomic_bytes(uint32_t word) const {
    const uint32_t fours = atomics[word / 4] >> word % 4 * 8;
    uint32_t bytes = 0;
    for (int i = 0; i < 8; ++i) bytes |= (fours >> i & 1) * 15 << 4 * i;
    return bytes;
  }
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

// Copies that are collected together are numbered from here, for their summaries.
inline constexpr uint32_t first_copy_number = launch_in_graph - 1024;

// What else a launch's hooks are to note. These are bits of their callback data.
inline constexpr uint64_t notes_sites = uint64_t{1} << 63;
// Block b then marks its accesses a second time, as launch `number + 1 + b`.
inline constexpr uint64_t notes_blocks = uint64_t{1} << 62;

// A site is an instruction, by enough bits of its address to tell those of one kernel apart.
constexpr uint16_t site_of(uint64_t pc) { return static_cast<uint16_t>(pc >> 4); }
inline constexpr uint16_t no_site = 0xFFFF;

// The site that last stored each byte of a tile.
struct SiteSheet {
  uint16_t sites[tile_bytes];
};

// The thread whose access reached furthest into a sector. Allocations and the blocks of pools start
// on sectors, so if any access of the sector is an overrun, that one is.
struct Witness {
  static constexpr uint32_t sector_bytes = 512;
  static constexpr uint64_t too_far = (1 << 28) - 1;  // for the number of a block

  uint64_t exists : 1;
  uint64_t thread : 10;
  uint64_t block : 28;
  uint64_t site : 16;
  uint64_t last_byte : 9;  // within the sector
};

struct TileWitnesses {
  Witness sectors[2][tile_bytes / Witness::sector_bytes];  // of reads, and of writes
};

struct TileReport {
  static constexpr uint32_t atomic = 1;     // atomic operations touched all of these bytes
  static constexpr uint32_t scattered = 2;  // the bounds below have gaps, so TileBits go with it
  static constexpr uint32_t widened = 4;    // a load took bytes that it may not have used
  static constexpr uint32_t mixed = 8;      // atomics touched some, and TileBits say which
  static constexpr uint32_t async_copy = 16;
  static constexpr uint32_t unknown_tensor_map = 32;  // that of a load starts here
  static constexpr uint32_t recorders_own = 64;       // the tile is in memory of the recorder's
  static constexpr uint32_t of_block = 128;           // see notes_blocks
  // The sizes of the loads and the stores are powers of two, and are flags from these bits on.
  static constexpr int load_widths_shift = 8;
  static constexpr int store_widths_shift = 16;
  // A node of a graph stored a NaN, if the memory holds the Float that is so many bits on.
  static constexpr int nans_shift = 24;
  static constexpr uint32_t changed = 1U << 28;  // a byte that was written has another value now
  static constexpr uint32_t bulk_store = 1U << 29;
  // In `sites`, the lowest that is the hash of a SiteSheet.
  static constexpr uint64_t first_sheet_hash = uint64_t{1} << 63;

  uint64_t key = 0;  // launch << launch_shift | address >> tile_shift
  // Bytes from the tile's start. Once reports are joined, the ends may lie in later tiles.
  uint32_t read_begin = 0;
  uint32_t read_end = 0;
  uint32_t write_begin = 0;
  uint32_t write_end = 0;
  uint32_t flags = 0;
  uint32_t bits = 0;   // if scattered, the position of its TileBits
  uint64_t sites = 0;  // of its stores: 0 if unknown, one site plus 1, or a hash

  constexpr uint32_t launch() const { return static_cast<uint32_t>(key >> launch_shift); }
  constexpr uint64_t tiles() const {
    return ((read_end > write_end ? read_end : write_end) + tile_bytes - 1) / tile_bytes;
  }
  constexpr uint64_t address() const { return key << launch_bits >> launch_bits << tile_shift; }
};

// The last thread to write a watched byte. Both numbers count x first.
struct ByteWriter {
  uint32_t block;  // UINT32_MAX if the number is larger
  uint16_t thread;
  uint16_t launch;  // 0 for none
};

// When a warp last did each, by the device's clock in nanoseconds.
struct WarpTimes {
  uint64_t barrier;
  uint64_t acquire;
};

// Warps and blocks that are this many apart share their times, which can only hide a conflict.
inline constexpr uint32_t timed_warps = 1 << 19;
inline constexpr uint32_t timed_blocks = 1 << 16;
inline constexpr uint32_t remembered_boxes = 1 << 17;

// A tile that is stored to takes one of these, by the number of its slot.
struct StoreSheet {
  LastStore stores[tile_bytes / 4];
};

// For the bytes and halves that start inside 4 bytes. A StoreSheet takes one by its own number.
// Such a store also leaves its record in the StoreSheet, if there is none, for wider stores to
// meet.
struct InnerSheet {
  LastStore stores[tile_bytes / 4][3];
};

// An owner's sheet is at one of a few places that follow from the owner's number.
template <class Sheet>
struct SheetPool {
  static constexpr uint32_t probes = 32;  // as many as a warp has lanes

  Sheet* sheets;
  uint32_t* owners;  // a number plus 1, or 0
  uint32_t mask;

  // With steps of one, taken sheets would form long runs once half of them are taken.
  constexpr uint32_t place(uint32_t owner, uint32_t probe) const {
    return (owner + probe * (probe + 1) / 2) & mask;
  }
};

inline constexpr uint32_t remembered_site_sheets = 1 << 16;

// What a batch of launches has counted. It is cleared after each.
struct TableCounts {
  uint64_t started_at;   // the time of the first hook that needed one
  uint64_t fingerprint;  // a hash of all that was collected but the values
  uint32_t has_passed_barrier;
  uint32_t used;
  uint32_t overflowed;
  uint32_t ran_out_of_sheets;
  uint32_t has_conflicts;
  uint32_t dropped_blocks;  // there was no room for all that notes_blocks asks
  uint32_t summaries;
  uint32_t site_sheets;  // in the mailbox, this round
  uint32_t changed_tiles;
};

// An open-addressed table of the tiles that launches have touched. It lies at a multiple of
// launch_limit, and a launch's hooks are given its address plus the launch's number.
struct TileTable {
  uint64_t* keys;  // 0 for a free slot
  TileBits* bits;
  TileWitnesses* witnesses;
  uint32_t* flags;
  uint32_t* sites;  // those of its stores or-ed together, and in the high half their complements
  uint32_t* used;   // the slots that are taken, in no order
  uint32_t slot_mask;
  uint64_t watched_bytes;
  uint64_t watched_address;
  ByteWriter* writers;
  SheetPool<InnerSheet> inner;
  SheetPool<StoreSheet> stores;
  SiteSheet* site_sheets;  // one for each of those, or null
  uint32_t level;          // of the Sanitizer library
  WarpTimes* warp_times;
  uint64_t* block_acquire_times;
  uint64_t* boxes;  // hashes of the tensor-map loads that have been noted
  Conflict* conflicts;
  uint64_t* sent_site_sheets;  // their hashes
  Summary* summaries;
  uint32_t* used_summaries;
  TableCounts counts;
};

// Memory of the program's, with the recorder's copy of what it last held. They are sorted.
struct Shadowed {
  uint64_t address;
  uint64_t size_bytes;
  uint64_t shadow;         // aligned as `address` is, up to 16 bytes
  uint32_t is_variable;    // of a module, so kernels may read it as constant memory, unseen
  uint32_t is_pointed_to;  // a kernel has been able to read its address from memory
};

// Tiles of shadowed memory to search for changes.
struct ScanRange {
  uint64_t address;
  uint64_t first_tile;  // counts the tiles of those before it
  uint64_t shadowed;    // its position in the list
};

inline constexpr uint32_t reports_per_round = 16384;
inline constexpr uint32_t site_sheets_per_round = 512;

// What goes with the reports of a round, each at its report's own position.
struct TileDetails {
  TileBits bits[reports_per_round];
  TileWitnesses witnesses[reports_per_round];
};

// Pinned host memory that the recorder's kernels fill.
struct Mailbox {
  uint32_t has_new_pointers;
  TableCounts counts;
  Conflict conflicts[most_conflicts];
  Summary summaries[most_summaries];
  uint64_t site_sheet_hashes[site_sheets_per_round];
  SiteSheet site_sheets[site_sheets_per_round];
  TileReport reports[reports_per_round];
  TileDetails details;
};

// What all the recorder's kernels are given.
struct Readout {
  TileTable* table;
  Mailbox* mailbox;
  TileDetails* details;  // the mailbox's, or the device's own
  Shadowed* list;
  const uint64_t* cuts;  // sorted addresses, at each of which a new summary starts
  uint32_t count;
  uint32_t cut_count;
  uint32_t site_sheet_room;  // in the mailbox
};

}  // namespace gridscope::record
