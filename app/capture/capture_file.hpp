// An open .gscap file: its rows, each guarded by a sum, and its chunks.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <variant>

#include "app/trace/chunk.hpp"
#include "gpu/core/text.hpp"

// NOLINTBEGIN(readability-identifier-naming): the library's own
namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite
// NOLINTEND(readability-identifier-naming)

namespace gridscope {

// It throws SQLite's exceptions, unless a function says that it refuses. Any thread may read, and
// one at a time may write.
class CaptureFile : public std::enable_shared_from_this<CaptureFile> {
 public:
  // The last two take an empty file, and make the tables in it. A file that grows can be opened
  // after each transaction, even if its writer is killed during the next.
  enum class Mode { read, fill, grow };
  CaptureFile(const std::filesystem::path& path, Mode mode);
  ~CaptureFile();

  const std::filesystem::path& path() const { return path_; }
  SQLite::Database& database() { return *database_; }

  // Random, and part of each row's sum, so that a row of another capture never passes for one of
  // this. Without it, rows are not checked.
  std::string seal;

  // It refuses later, if the file is damaged.
  ChunkRef chunk_at(int64_t id, const ChunkHash& hash);
  std::vector<std::byte> read_chunk(int64_t id);

  // All that `write` puts, or none. With `syncs` it then has reached the disk.
  void transact(bool syncs, const std::function<void()>& write);
  // Replaces the row of the same key. It adds the sum.
  using Cell = std::variant<int64_t, std::string_view, std::span<const std::byte>>;
  void put_row(std::string_view table, std::initializer_list<Cell> cells);
  // A chunk that is there already keeps its id.
  int64_t put_chunk(const Chunk& chunk, const ChunkHash& hash);
  int64_t put_packed(std::span<const std::byte> packed, const ChunkHash& hash);
  int64_t count_rows(std::string_view table);

 private:
  SQLite::Statement& insertion(std::string_view table, std::size_t columns);

  std::filesystem::path path_;
  std::unique_ptr<SQLite::Database> database_;
  std::map<std::string, std::unique_ptr<SQLite::Statement>, std::less<>> insertions_;
  std::map<ChunkHash, int64_t> ids_;
};

// Reads the columns of a query's rows from left to right. If the last is `sum`, it checks each row.
class TableRows {
 public:
  TableRows(CaptureFile& file, const std::string& query);
  ~TableRows();

  // Starts again, with these for the query's parameters.
  void restart(std::initializer_list<int64_t> parameters);
  bool next();
  // After the last row, or to leave early: it lets writers at the file again.
  void stop();

  std::string_view bytes();  // until the next row
  std::string text() { return std::string(bytes()); }
  int64_t integer(int64_t least = 0, int64_t most = INT64_MAX);
  template <NamedEnum E>
  E choice(const char* what) {
    return parse_enum<E>(text(), what);
  }

 private:
  CaptureFile& file_;
  std::unique_ptr<SQLite::Statement> statement_;
  bool is_summed_;
  int column_ = 0;
  std::vector<CaptureFile::Cell> cells_;
};

}  // namespace gridscope
