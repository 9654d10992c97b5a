#include "app/capture/capture_reader.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <future>

#include "app/capture/capture_file.hpp"
#include "app/capture/checksum.hpp"
#include "app/capture/format.hpp"
#include "app/capture/saved_json.hpp"
#include "app/capture/workspace_json.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {
namespace {

constexpr int64_t max_allocation_bytes = int64_t{1} << 44;

class FileChunk final : public Chunk {
 public:
  FileChunk(const ChunkHash& hash, std::shared_ptr<CaptureFile> file, int64_t id)
      : Chunk(hash), file_(std::move(file)), id_(id) {}

  std::vector<std::byte> packed() const override { return file_->read_chunk(id_); }
  std::vector<std::byte> verified() const override {
    std::vector<std::byte> bytes = packed();
    verify(bytes);
    return bytes;
  }

 private:
  std::shared_ptr<CaptureFile> file_;
  int64_t id_;
};

// Reads the columns of a query's rows from left to right.
class Rows {
 public:
  Rows(SQLite::Database& database, const char* query) : statement_(database, query) {}
  bool next() {
    stop_if_cancelled();
    column_ = 0;
    return statement_.executeStep();
  }
  std::string text() { return statement_.getColumn(column_++).getString(); }
  int64_t integer(int64_t least = 0, int64_t most = INT64_MAX) {
    const int64_t value = statement_.getColumn(column_++).getInt64();
    if (value < least || value > most) {
      refuse("{} is {}, outside {} to {}", statement_.getColumnName(column_ - 1), value, least,
             most);
    }
    return value;
  }
  template <NamedEnum E>
  E choice() {
    const char* column = statement_.getColumnName(column_);
    return parse_enum<E>(text(), column);
  }

 private:
  SQLite::Statement statement_;
  int column_ = 0;
};

// Refuses rows or slices that overlap, and a footprint that passes the limit.
void check_footprint(const Footprint& where, int64_t limit_bytes) {
  int64_t reach = where.width_bytes;
  for (const auto& [count, pitch] : {std::pair(where.rows, where.pitch_bytes),
                                     std::pair(where.slices, where.slice_pitch_bytes)}) {
    if (count > 1 && pitch < std::max<int64_t>(reach, 1)) refuse("rows of an access overlap");
    reach = checked_add(checked_multiply(count - 1, pitch, "an access"), reach, "an access");
  }
  if (checked_add(where.offset_bytes, reach, "an access") > limit_bytes) {
    refuse("an access leaves its allocation of {} bytes", limit_bytes);
  }
}

class Reader final : public CaptureReader {
 public:
  explicit Reader(std::shared_ptr<CaptureFile> file) : file_(std::move(file)) {}

  Json get(const std::string& key) override {
    SQLite::Statement row(file_->database(), "SELECT json FROM state WHERE key = ?");
    row.bind(1, key);
    if (!row.executeStep()) return nullptr;
    return parse_saved_json(row.getColumn(0).getString());
  }

  std::shared_ptr<Contents> snapshot(int64_t number) override {
    return snapshots_.try_emplace(number, std::make_shared<Contents>()).first->second;
  }

  Workspace read() {
    Workspace workspace;
    std::vector<Event> events = read_events();
    std::vector<EventId> makers;
    for (Rows row = rows("SELECT * FROM allocations ORDER BY id"); row.next();) {
      const AllocationId id = workspace.allocations.size() + 1;
      Allocation allocation{.id = row.integer(id, id),
                            .size_bytes = row.integer(0, max_allocation_bytes),
                            .pitch_bytes = row.integer(0, max_allocation_bytes),
                            .row_bytes = row.integer(0, max_allocation_bytes),
                            .lender = row.text()};
      makers.push_back(row.integer(1, std::ssize(events)));
      allocation.freed_by = row.integer(0, std::ssize(events));
      workspace.allocations.push_back(std::move(allocation));
    }
    read_accesses(workspace, events);
    for (Event& event : events) workspace.append(std::move(event));
    for (int64_t i = 0; i < std::ssize(makers); ++i) {
      workspace.allocations.edit(i).made_by = workspace.events[makers[i] - 1];
    }
    read_contents(workspace);
    workspace_from_json(get("workspace"), workspace);
    return workspace;
  }

  std::vector<ChunkRef> read_chunks() {
    std::vector<ChunkRef> chunks;
    for (Rows row = rows("SELECT id, hash FROM chunks ORDER BY id"); row.next();) {
      const int64_t id = row.integer(std::ssize(chunks) + 1, std::ssize(chunks) + 1);
      ChunkHash hash{};
      row.text().copy(reinterpret_cast<char*>(hash.data()), hash.size());
      chunks.push_back(std::make_shared<FileChunk>(hash, file_, id));
    }
    return chunks;
  }

 private:
  Rows rows(const char* query) { return {file_->database(), query}; }

  std::vector<Event> read_events() {
    std::vector<Event> events;
    for (Rows row = rows("SELECT * FROM events ORDER BY id"); row.next();) {
      const EventId id = std::ssize(events) + 1;
      events.push_back({.id = row.integer(id, id),
                        .kind = row.choice<EventKind>(),
                        .name = row.text(),
                        .detail = row.text(),
                        .stream = row.integer(INT64_MIN)});
    }
    for (Rows row = rows("SELECT * FROM dependencies ORDER BY rowid"); row.next();) {
      Event& event = events[row.integer(1, std::ssize(events)) - 1];
      event.dependencies.push_back(row.integer(1, event.id - 1));
    }
    return events;
  }

  void read_accesses(const Workspace& workspace, std::vector<Event>& events) {
    for (Rows row = rows("SELECT * FROM accesses ORDER BY rowid"); row.next();) {
      Event& event = events[row.integer(1, std::ssize(events)) - 1];
      Access access{.allocation = row.integer(1, workspace.allocations.size()),
                    .mode = row.choice<AccessMode>(),
                    .certainty = row.choice<Certainty>()};
      access.footprint = {row.integer(),          row.integer(),  row.integer(1),
                          row.integer(INT64_MIN), row.integer(1), row.integer(INT64_MIN)};
      const Allocation& allocation = workspace.allocation(access.allocation);
      check_footprint(access.footprint,
                      allocation.lender.empty() ? allocation.size_bytes : max_allocation_bytes);
      const Fill fill{static_cast<uint32_t>(row.integer(0, UINT32_MAX)),
                      static_cast<int>(row.integer(0, 4))};
      if (fill.element_bytes != 0) access.fill = fill;
      event.accesses.push_back(access);
    }
  }

  void read_contents(const Workspace& workspace) {
    const std::vector<ChunkRef> chunks = read_chunks();
    const auto read_chunk = [&](Rows& row, Contents& contents) {
      const int64_t number = row.integer();
      contents.chunks[number] = chunks[row.integer(1, std::ssize(chunks)) - 1];
    };
    for (Rows row = rows("SELECT * FROM versions"); row.next();) {
      const auto& touches =
          workspace.allocation(row.integer(1, workspace.allocations.size())).touches;
      const Touch& touch = touches[row.integer(0, touches.size() - 1)];
      if (!touch.contents) refuse("event {} has contents for a read", touch.event->id);
      read_chunk(row, *touch.contents);
    }
    for (Rows row = rows("SELECT * FROM snapshots"); row.next();) {
      read_chunk(row, *snapshot(row.integer()));
    }
  }

  std::shared_ptr<CaptureFile> file_;
  std::map<int64_t, std::shared_ptr<Contents>> snapshots_;
};

// Null for an SQLite file of another program, and for one that is not SQLite at all.
std::shared_ptr<CaptureFile> open_capture(const std::filesystem::path& path) {
  auto file = std::make_shared<CaptureFile>(path, CaptureFile::Mode::read);
  // Views could make a query run for ever, and a capture has none.
  sqlite3_db_config(file->database().getHandle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(file->database().getHandle(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  try {
    const int id = file->database().execAndGet("PRAGMA application_id").getInt();
    return id == capture_application_id ? file : nullptr;
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_NOTADB) return nullptr;
    throw;
  }
}

void check_tables(const std::filesystem::path& path, const Progress* progress) {
  const Interruptible scope(progress);
  const std::shared_ptr<CaptureFile> file = open_capture(path);
  if (file == nullptr) refuse("it changed while it was read");
  if (const Json sum = Reader(file).get("checksum");
      !sum.is_null() && sum != checksum_of(file->database())) {
    refuse("its tables do not match their checksum");
  }
}

}  // namespace

void verify_contents(const std::filesystem::path& path) {
  const std::shared_ptr<CaptureFile> file = open_capture(path);
  if (file == nullptr) refuse("'{}' changed while it was read", path.string());
  const std::vector<ChunkRef> chunks = Reader(file).read_chunks();
  parallel_for(std::ssize(chunks), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) chunks[i]->verified();
  });
}

Workspace load_capture(const std::filesystem::path& path,
                       const std::function<void(Workspace&, CaptureReader&)>& load_subjects) {
  if (is_directory(path)) refuse("'{}' is a folder; name a .gscap file in it", path.string());
  if (!is_regular_file(path)) refuse("there is no file '{}'", path.string());
  int version = 0;
  try {
    if (const std::shared_ptr<CaptureFile> file = open_capture(path)) {
      version = file->database().execAndGet("PRAGMA user_version").getInt();
      if (version >= oldest_capture_version && version <= capture_version) {
        // It takes about as long as the reading, which trusts nothing anyway.
        auto checked =
            std::async(std::launch::async, check_tables, path, Interruptible::watched()).share();
        try {
          Reader reader(file);
          Workspace workspace = reader.read();
          load_subjects(workspace, reader);
          checked.get();
          return workspace;
        } catch (...) {
          checked.get();  // the cause, if it fails too
          throw;
        }
      }
    }
  } catch (const Json::exception&) {
    refuse("'{}' is damaged: its state lacks a field, or is not JSON; copy or save it again",
           path.string());
  } catch (const std::exception& error) {
    stop_if_cancelled();
    refuse("'{}' is damaged or cut short: {}; copy or save it again", path.string(), error.what());
  }
  if (version > capture_version) {
    refuse("'{}' has format version {}, and this gridscope reads up to {}; use a newer gridscope",
           path.string(), version, capture_version);
  }
  refuse("'{}' is not a gridscope capture; `open` reads data files", path.string());
}

}  // namespace gridscope
