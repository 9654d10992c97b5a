// The tables of a .gscap file. docs/capture.md describes them.
#pragma once

namespace gridscope {

inline constexpr int capture_application_id = 0x47534350;  // "GSCP"
inline constexpr int capture_version = 2;
inline constexpr int oldest_capture_version = 1;

inline constexpr const char* capture_schema = R"(
  CREATE TABLE state (key TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT, name TEXT, detail TEXT, stream INTEGER);
  CREATE TABLE dependencies (event INTEGER, earlier INTEGER);
  CREATE TABLE allocations (id INTEGER PRIMARY KEY, size_bytes INTEGER, pitch_bytes INTEGER,
                            row_bytes INTEGER, lender TEXT, made_by INTEGER, freed_by INTEGER);
  CREATE TABLE accesses (event INTEGER, allocation INTEGER, mode TEXT, certainty TEXT,
                         offset_bytes INTEGER, width_bytes INTEGER, rows INTEGER,
                         pitch_bytes INTEGER, slices INTEGER, slice_pitch_bytes INTEGER,
                         fill_value INTEGER, fill_bytes INTEGER);
  CREATE TABLE chunks (id INTEGER PRIMARY KEY, hash BLOB NOT NULL, zstd BLOB NOT NULL);
  CREATE INDEX hashes ON chunks (id, hash);
  CREATE TABLE versions (allocation INTEGER, access INTEGER, number INTEGER, chunk INTEGER);
  CREATE TABLE snapshots (snapshot INTEGER, number INTEGER, chunk INTEGER);
)";

}  // namespace gridscope
