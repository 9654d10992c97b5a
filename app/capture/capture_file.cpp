#include "app/capture/capture_file.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <cstring>
#include <random>

#include "app/capture/format.hpp"
#include "app/capture/packing.hpp"
#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

using Cell = CaptureFile::Cell;

constexpr int patience_ms = 30'000;  // for a recorder and a reader that meet at one file

class FileChunk final : public PackedChunk {
 public:
  FileChunk(const ChunkHash& hash, std::shared_ptr<CaptureFile> file, int64_t id)
      : PackedChunk(hash, Home::capture), file_(std::move(file)), id_(id) {}

 private:
  std::vector<std::byte> packed() const override { return file_->read_chunk(id_); }
  std::shared_ptr<const PackedChunk> base(const PatchBase& base) const override {
    return std::make_shared<FileChunk>(base.hash, file_, base.id);
  }

  std::shared_ptr<CaptureFile> file_;
  int64_t id_;
};

std::string_view bytes_in(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return *text;
  const auto blob = std::get<std::span<const std::byte>>(cell);
  return {reinterpret_cast<const char*>(blob.data()), blob.size()};
}

int64_t sum_of(std::string_view seal, std::span<const Cell> cells) {
  Packer row;
  row.run(seal);
  for (const Cell& cell : cells) {
    if (const auto* number = std::get_if<int64_t>(&cell)) {
      row.number(*number);
    } else {
      row.run(bytes_in(cell));
    }
  }
  int64_t sum = 0;
  std::memcpy(&sum, hash_of(row.bytes()).data(), sizeof sum);
  return sum;
}

// A writer that was killed leaves a journal, which only a connection that may write can take back.
int flags_for(const std::filesystem::path& path, CaptureFile::Mode mode) {
  std::error_code error;
  const bool may_write =
      mode != CaptureFile::Mode::read ||
      std::filesystem::exists(canonical(path, error).string() + "-journal", error);
  return (may_write ? SQLite::OPEN_READWRITE : SQLite::OPEN_READONLY) | SQLite::OPEN_FULLMUTEX;
}

}  // namespace

CaptureFile::CaptureFile(const std::filesystem::path& path, Mode mode)
    : path_(path),
      database_(
          std::make_unique<SQLite::Database>(path.string(), flags_for(path, mode), patience_ms)) {
  if (mode == Mode::read) {
    // Views could make a query run for ever, and a capture has none.
    sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    return;
  }
  std::random_device random;
  seal = fmt::format("{:08x}{:08x}", random(), random());
  // Each page is a write of its own, so small ones are slow.
  database_->exec(fmt::format(
      "PRAGMA page_size = 16384; PRAGMA journal_mode = {}; PRAGMA synchronous = OFF; BEGIN; "
      "PRAGMA application_id = {}; PRAGMA user_version = {}; {} COMMIT",
      mode == Mode::grow ? "DELETE" : "MEMORY", capture_application_id, capture_version,
      capture_schema));
}

CaptureFile::~CaptureFile() = default;

ChunkRef CaptureFile::chunk_at(int64_t id, const ChunkHash& hash) {
  return std::make_shared<FileChunk>(hash, shared_from_this(), id);
}

std::vector<std::byte> CaptureFile::read_chunk(int64_t id) {
  try {
    SQLite::Statement row(*database_, "SELECT zstd FROM chunks WHERE id = ?");
    row.bind(1, id);
    row.executeStep();
    const SQLite::Column blob = row.getColumn(0);
    const auto* bytes = static_cast<const std::byte*>(blob.getBlob());
    return {bytes, bytes + blob.getBytes()};
  } catch (const SQLite::Exception& error) {
    refuse("'{}' is damaged, or was changed since it was loaded: {}", path_.string(), error.what());
  }
}

void CaptureFile::transact(bool syncs, const std::function<void()>& write) {
  const int64_t last_id = std::ssize(ids_);
  try {
    if (syncs) database_->exec("PRAGMA synchronous = FULL");
    SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
    write();
    transaction.commit();
  } catch (...) {
    std::erase_if(ids_, [&](const auto& entry) { return entry.second > last_id; });
    throw;
  }
}

SQLite::Statement& CaptureFile::insertion(std::string_view table, std::size_t columns) {
  auto found = insertions_.find(table);
  if (found == insertions_.end()) {
    const std::string query = fmt::format("REPLACE INTO {} VALUES ({})", table,
                                          fmt::join(std::vector(columns, '?'), ","));
    found =
        insertions_.emplace(table, std::make_unique<SQLite::Statement>(*database_, query)).first;
  }
  found->second->tryReset();  // it repeats the error of a put that failed
  return *found->second;
}

void CaptureFile::put_row(std::string_view table, std::initializer_list<Cell> cells) {
  stop_if_cancelled();
  SQLite::Statement& row = insertion(table, cells.size() + 1);
  int column = 0;
  for (const Cell& cell : cells) {
    ++column;
    if (const auto* number = std::get_if<int64_t>(&cell)) {
      row.bind(column, *number);
    } else if (const auto* text = std::get_if<std::string_view>(&cell)) {
      row.bind(column, std::string(*text));
    } else {
      const std::string_view blob = bytes_in(cell);
      row.bindNoCopy(column, static_cast<const void*>(blob.empty() ? "" : blob.data()),
                     static_cast<int>(blob.size()));
    }
  }
  row.bind(column + 1, sum_of(seal, cells));
  row.exec();
}

int64_t CaptureFile::put_chunk(const Chunk& chunk, const ChunkHash& hash) {
  const auto found = ids_.find(hash);
  return found != ids_.end() ? found->second : put_packed(chunk.verified(), hash);
}

int64_t CaptureFile::put_packed(std::span<const std::byte> packed, const ChunkHash& hash) {
  const auto [entry, is_new] = ids_.try_emplace(hash, std::ssize(ids_) + 1);
  if (!is_new) return entry->second;
  SQLite::Statement& row = insertion("chunks", 3);
  row.bind(1, entry->second);
  row.bind(2, hash.data(), static_cast<int>(hash.size()));
  row.bindNoCopy(3, packed.data(), static_cast<int>(packed.size()));
  row.exec();
  return entry->second;
}

// Rows are numbered without gaps, so the last number is their count.
int64_t CaptureFile::count_rows(std::string_view table) {
  return database_->execAndGet(fmt::format("SELECT max(rowid) FROM {}", table)).getInt64();
}

TableRows::TableRows(CaptureFile& file, const std::string& query)
    : file_(file),
      statement_(std::make_unique<SQLite::Statement>(file.database(), query)),
      is_summed_(!file.seal.empty() && statement_->getColumnName(statement_->getColumnCount() -
                                                                 1) == std::string_view("sum")) {}

TableRows::~TableRows() = default;

void TableRows::stop() { statement_->tryReset(); }

void TableRows::restart(std::initializer_list<int64_t> parameters) {
  stop();
  int number = 0;
  for (const int64_t parameter : parameters) statement_->bind(++number, parameter);
}

bool TableRows::next() {
  stop_if_cancelled();
  column_ = 0;
  cells_.clear();
  if (!statement_->executeStep()) return false;
  for (int column = 0; column < statement_->getColumnCount(); ++column) {
    const SQLite::Column cell = statement_->getColumn(column);
    if (cell.isInteger()) {
      cells_.emplace_back(cell.getInt64());
    } else {
      const auto* bytes = static_cast<const char*>(cell.getBlob());
      cells_.emplace_back(std::string_view(bytes, cell.getBytes()));
    }
  }
  if (!is_summed_) return true;
  const auto* sum = std::get_if<int64_t>(&cells_.back());
  if (sum == nullptr || *sum != sum_of(file_.seal, std::span(cells_).first(cells_.size() - 1))) {
    refuse("its tables do not match their checksum");
  }
  return true;
}

std::string_view TableRows::bytes() {
  const auto* text = std::get_if<std::string_view>(&cells_.at(column_++));
  if (text == nullptr) refuse("{} is a number", statement_->getColumnName(column_ - 1));
  return *text;
}

int64_t TableRows::integer(int64_t least, int64_t most) {
  const auto* value = std::get_if<int64_t>(&cells_.at(column_++));
  if (value == nullptr) refuse("{} is no whole number", statement_->getColumnName(column_ - 1));
  if (*value < least || *value > most) {
    refuse("{} is {}, outside {} to {}", statement_->getColumnName(column_ - 1), *value, least,
           most);
  }
  return *value;
}

}  // namespace gridscope
