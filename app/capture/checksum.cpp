#include "app/capture/checksum.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include "app/workspace/chunk.hpp"
#include "gpu/core/progress.hpp"

namespace gridscope {

std::string checksum_of(SQLite::Database& database) {
  ChunkHash hash{};
  std::string row_text;
  for (const char* rows : {"* FROM state WHERE key != 'checksum'", "* FROM events",
                           "* FROM dependencies", "* FROM allocations", "* FROM accesses",
                           "id, hash FROM chunks", "* FROM versions", "* FROM snapshots"}) {
    SQLite::Statement row(database, fmt::format("SELECT {} ORDER BY rowid", rows));
    while (row.executeStep()) {
      stop_if_cancelled();
      row_text.assign(reinterpret_cast<const char*>(hash.data()), hash.size());
      for (int column = 0; column < row.getColumnCount(); ++column) {
        row_text.append(row.getColumn(column).getString()).push_back('\0');
      }
      hash = hash_of(std::as_bytes(std::span(row_text)));
    }
  }
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

}  // namespace gridscope
