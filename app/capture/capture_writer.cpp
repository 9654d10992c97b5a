#include "app/capture/capture_writer.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include <numeric>

#include "app/capture/table_writer.hpp"
#include "app/workspace/engine.hpp"

namespace gridscope {
namespace {

class SnapshotWriter final : public CaptureWriter {
 public:
  SnapshotWriter(History& history, CaptureFile& file) : history_(history), file_(file) {}

  int64_t put_snapshot(const Contents& snapshot) override {
    if (snapshot.copy) return put_device_bytes(snapshot.copy->data(), snapshot.copy->size_bytes());
    ++snapshots_;
    for (const auto& [number, chunk] : snapshot.chunks) put(number, chunk);
    return snapshots_;
  }

  int64_t put_device_bytes(const void* data, int64_t size_bytes) override {
    ++snapshots_;
    std::vector<int64_t> numbers(divide_up(size_bytes, chunk_bytes));
    std::iota(numbers.begin(), numbers.end(), 0);
    history_.read_chunks(static_cast<const std::byte*>(data), size_bytes, numbers,
                         [&](int64_t number, const ChunkRef& chunk) { put(number, chunk); });
    return snapshots_;
  }

 private:
  void put(int64_t number, const ChunkRef& chunk) {
    const ChunkHash hash = chunk->hash();
    file_.put_row("snapshots", {snapshots_, number, file_.put_chunk(*chunk, hash),
                                std::as_bytes(std::span(hash))});
  }

  History& history_;
  CaptureFile& file_;
  int64_t snapshots_ = 0;
};

}  // namespace

FileKind capture_kind() {
  constexpr std::size_t application_id_offset = 68;  // in SQLite's header
  return FileKind::starting_with("a capture", "GSCP", application_id_offset);
}

void save_capture_by(const std::filesystem::path& path,
                     const std::function<void(const std::filesystem::path& temporary)>& write) {
  const auto fail = [&](std::string_view why) {
    refuse("cannot save '{}': {}; any file that was there is unchanged", path.string(), why);
  };
  try {
    write_atomically(path, capture_kind(), write);
  } catch (const SQLite::Exception& error) {
    fail(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    fail(error.code().message());
  }
}

void save_capture(Engine& engine, const std::filesystem::path& path, SaveSubjects save_subjects) {
  save_capture_by(path, [&](const std::filesystem::path& temporary) {
    CaptureFile file(temporary, CaptureFile::Mode::fill);
    file.transact(true, [&] {
      TableWriter tables;
      engine.memory().read_unkept([&](const Version& version, const ChunkRef& chunk) {
        tables.more_chunks[version.write->contents.get()].push_back(
            {version.chunk, file.put_chunk(*chunk, chunk->hash()), chunk->hash()});
      });
      SnapshotWriter snapshots(engine.history(), file);
      tables.write(file, engine.workspace, save_subjects(engine, snapshots));
    });
  });
}

}  // namespace gridscope
