#include "app/capture/capture_reader.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include "app/capture/format.hpp"
#include "app/capture/packing.hpp"
#include "app/capture/table_reader.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {
namespace {

class SubjectReader final : public CaptureReader {
 public:
  explicit SubjectReader(LoadedTables& loaded) : loaded_(loaded) {}

  Json get(const std::string& key) override { return loaded_.state(key); }
  std::shared_ptr<Contents> snapshot(int64_t number) override {
    return loaded_.snapshots.try_emplace(number, std::make_shared<Contents>()).first->second;
  }

 private:
  LoadedTables& loaded_;
};

// Null for an SQLite file of another program, and for one that is not SQLite at all.
std::shared_ptr<CaptureFile> open_capture(const std::filesystem::path& path) {
  auto file = std::make_shared<CaptureFile>(path, CaptureFile::Mode::read);
  try {
    const int id = file->database().execAndGet("PRAGMA application_id").getInt();
    return id == capture_application_id ? file : nullptr;
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_NOTADB) return nullptr;
    throw;
  }
}

}  // namespace

void verify_contents(const std::filesystem::path& path) {
  std::vector<ChunkRef> chunks;
  try {
    const std::shared_ptr<CaptureFile> file = open_capture(path);
    if (file == nullptr) refuse("'{}' changed while it was read", path.string());
    for (TableRows row(*file, "SELECT id, hash FROM chunks"); row.next();) {
      const int64_t id = row.integer(std::ssize(chunks) + 1, std::ssize(chunks) + 1);
      chunks.push_back(file->chunk_at(id, as_hash(row.bytes())));
    }
  } catch (const SQLite::Exception& error) {
    refuse("'{}' is damaged or cut short: {}; copy or save it again", path.string(), error.what());
  }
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
        // A recorder may still be adding to it.
        const SQLite::Transaction one_state(file->database());
        LoadedTables loaded = version < 3 ? read_early_tables(file) : read_tables(file);
        SubjectReader reader(loaded);
        load_subjects(loaded.workspace, reader);
        return std::move(loaded.workspace);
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
