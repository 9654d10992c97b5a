// The tables of a .gscap file. docs/capture.md describes them.
#pragma once

#include <array>

namespace gridscope {

inline constexpr int capture_application_id = 0x47534350;  // "GSCP"
inline constexpr int capture_version = 3;
inline constexpr int oldest_capture_version = 1;

// Readers name their columns, so a later release may add some without a new version.
inline constexpr const char* capture_schema = R"(
  CREATE TABLE state (key TEXT PRIMARY KEY, json TEXT NOT NULL, sum INTEGER);
  CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT, name TEXT, detail TEXT, stream INTEGER,
                       call INTEGER, effects BLOB, sum INTEGER);
  CREATE TABLE allocations (id INTEGER PRIMARY KEY, size_bytes INTEGER, pitch_bytes INTEGER,
                            row_bytes INTEGER, owner TEXT, made_by INTEGER, freed_by INTEGER,
                            sum INTEGER);
  CREATE TABLE access_index (allocation INTEGER, first INTEGER, entries BLOB, sum INTEGER);
  CREATE TABLE arrays (id INTEGER PRIMARY KEY, name TEXT, allocation INTEGER, type TEXT,
                       layout BLOB, has_channels INTEGER, source TEXT, born INTEGER, died INTEGER,
                       sum INTEGER);
  CREATE TABLE namings (id INTEGER PRIMARY KEY, event INTEGER, array TEXT, sum INTEGER);
  CREATE TABLE thread_writes (id INTEGER PRIMARY KEY, event INTEGER, allocation INTEGER,
                              offset_bytes INTEGER, size_bytes INTEGER, block INTEGER,
                              thread INTEGER, sum INTEGER);
  CREATE TABLE strings (id INTEGER PRIMARY KEY, text TEXT, sum INTEGER);
  CREATE TABLE places (id INTEGER PRIMARY KEY, function INTEGER, file INTEGER, line INTEGER,
                       sum INTEGER);
  CREATE TABLE stacks (id INTEGER PRIMARY KEY, places BLOB, sum INTEGER);
  CREATE TABLE calls (id INTEGER PRIMARY KEY, stack INTEGER, fields BLOB, sum INTEGER);
  CREATE TABLE chunks (id INTEGER PRIMARY KEY, hash BLOB NOT NULL, zstd BLOB NOT NULL);
  CREATE TABLE snapshots (snapshot INTEGER, number INTEGER, chunk INTEGER, hash BLOB, sum INTEGER);
)";

// Those whose rows are counted, so that a reader notices one that has gone.
inline constexpr std::array counted_tables{
    "state",   "events", "allocations", "access_index", "arrays", "namings",  "thread_writes",
    "strings", "places", "stacks",      "calls",        "chunks", "snapshots"};

}  // namespace gridscope
