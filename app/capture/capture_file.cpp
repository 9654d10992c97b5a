#include "app/capture/capture_file.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include "app/capture/format.hpp"
#include "gpu/core/error.hpp"

namespace gridscope {

struct CaptureFile::Statements {
  SQLite::Statement put_chunk;
};

CaptureFile::CaptureFile(const std::filesystem::path& path, Mode mode)
    : path_(path),
      database_(std::make_unique<SQLite::Database>(
          path.string(), mode == Mode::read ? SQLite::OPEN_READONLY | SQLite::OPEN_NOMUTEX
                                            : SQLite::OPEN_READWRITE)) {
  if (mode == Mode::read) return;
  // Each page is a write of its own, so small ones are slow. Nobody opens the file until it is
  // whole, so only the last transaction has to reach the disk.
  database_->exec(fmt::format(
      "PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN; "
      "PRAGMA application_id = {}; PRAGMA user_version = {}; {} COMMIT",
      capture_application_id, capture_version, capture_schema));
  statements_ = std::make_unique<Statements>(
      SQLite::Statement(*database_, "INSERT INTO chunks VALUES (?, ?, ?)"));
}

CaptureFile::~CaptureFile() = default;

std::vector<std::byte> CaptureFile::read_chunk(int64_t id) {
  const std::scoped_lock lock(reading_);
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

int64_t CaptureFile::put_chunk(const Chunk& chunk) {
  const auto [entry, is_new] = ids_.try_emplace(chunk.hash(), std::ssize(ids_) + 1);
  if (!is_new) return entry->second;
  const std::vector<std::byte> packed = chunk.verified();
  SQLite::Statement& row = statements_->put_chunk;
  row.tryReset();  // it repeats the error of a put that failed
  row.bind(1, entry->second);
  row.bind(2, chunk.hash().data(), static_cast<int>(chunk.hash().size()));
  row.bindNoCopy(3, packed.data(), static_cast<int>(packed.size()));
  row.exec();
  return entry->second;
}

std::vector<int64_t> CaptureFile::put_chunks(std::span<const ChunkRef> chunks) {
  const int64_t last_id = std::ssize(ids_);
  try {
    SQLite::Transaction transaction(*database_);
    std::vector<int64_t> ids;
    ids.reserve(chunks.size());
    for (const ChunkRef& chunk : chunks) ids.push_back(put_chunk(*chunk));
    transaction.commit();
    return ids;
  } catch (...) {
    std::erase_if(ids_, [&](const auto& entry) { return entry.second > last_id; });
    throw;
  }
}

}  // namespace gridscope
