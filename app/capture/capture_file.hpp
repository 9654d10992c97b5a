// An open .gscap file, and the chunks in it.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "app/workspace/chunk.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the library's own
namespace SQLite {
class Database;
}

namespace gridscope {

// It throws SQLite's exceptions, unless a function says that it refuses.
class CaptureFile {
 public:
  enum class Mode { read, fill };  // `fill` takes an empty file, and makes the tables in it
  CaptureFile(const std::filesystem::path& path, Mode mode);
  ~CaptureFile();

  SQLite::Database& database() { return *database_; }

  // From any thread. It refuses if the file is damaged.
  std::vector<std::byte> read_chunk(int64_t id);

  // One thread at a time may write. A chunk that is there already keeps its id.
  int64_t put_chunk(const Chunk& chunk);
  // Outside a transaction: all of them, or none.
  std::vector<int64_t> put_chunks(std::span<const ChunkRef> chunks);

 private:
  struct Statements;

  std::filesystem::path path_;
  std::unique_ptr<SQLite::Database> database_;
  std::unique_ptr<Statements> statements_;
  std::mutex reading_;
  std::map<ChunkHash, int64_t> ids_;
};

}  // namespace gridscope
