#include "app/capture/capture_writer.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>

#include <numeric>

#include "app/capture/capture_file.hpp"
#include "app/capture/checksum.hpp"
#include "app/capture/workspace_json.hpp"

namespace gridscope {
namespace {

class Writer final : public CaptureWriter {
 public:
  Writer(Engine& engine, CaptureFile& file) : engine_(engine), file_(file) {}

  void put(const std::string& key, const Json& state) override {
    insert("state", key, json_text(state));
  }

  int64_t put_snapshot(const Contents& snapshot) override {
    if (snapshot.copy) return put_device_bytes(snapshot.copy->data(), snapshot.copy->size_bytes());
    ++snapshots_;
    for (const auto& [number, chunk] : snapshot.chunks) {
      insert("snapshots", snapshots_, number, file_.put_chunk(*chunk));
    }
    return snapshots_;
  }

  int64_t put_device_bytes(const void* data, int64_t size_bytes) override {
    ++snapshots_;
    std::vector<int64_t> numbers(divide_up(size_bytes, chunk_bytes));
    std::iota(numbers.begin(), numbers.end(), 0);
    engine_.history().read_chunks(static_cast<const std::byte*>(data), size_bytes, numbers,
                                  [&](int64_t number, const ChunkRef& chunk) {
                                    insert("snapshots", snapshots_, number,
                                           file_.put_chunk(*chunk));
                                  });
    return snapshots_;
  }

  void put_event(const Event& event) {
    insert("events", event.id, name_of(event.kind), event.name, event.detail, event.stream);
    for (const EventId earlier : event.dependencies) insert("dependencies", event.id, earlier);
    for (const Access& access : event.accesses) {
      const Footprint& where = access.footprint;
      const Fill fill = access.fill.value_or(Fill{.element_bytes = 0});
      insert("accesses", event.id, access.allocation, name_of(access.mode),
             name_of(access.certainty), where.offset_bytes, where.width_bytes, where.rows,
             where.pitch_bytes, where.slices, where.slice_pitch_bytes, fill.value,
             fill.element_bytes);
    }
  }

  void put_allocation(const Allocation& allocation) {
    insert("allocations", allocation.id, allocation.size_bytes, allocation.pitch_bytes,
           allocation.row_bytes, allocation.lender, allocation.made_by->id, allocation.freed_by);
    const auto put_version = [&](int64_t touch, int64_t number, const ChunkRef& chunk) {
      insert("versions", allocation.id, touch, number, file_.put_chunk(*chunk));
    };
    for (int64_t touch = 0; touch < allocation.touches.size(); ++touch) {
      const auto& contents = allocation.touches[touch].contents;
      if (!contents) continue;
      for (const auto& [number, chunk] : contents->chunks) put_version(touch, number, chunk);
    }
    engine_.memory().read_unkept(allocation, put_version);
  }

 private:
  SQLite::Statement& insertion(const std::string& table, std::size_t columns) {
    if (!insertions_.contains(table)) {
      insertions_.try_emplace(table, file_.database(),
                              fmt::format("INSERT INTO {} VALUES ({})", table,
                                          fmt::join(std::vector(columns, '?'), ",")));
    }
    insertions_.at(table).reset();
    return insertions_.at(table);
  }

  void insert(const std::string& table, const auto&... values) {
    stop_if_cancelled();
    SQLite::Statement& statement = insertion(table, sizeof...(values));
    SQLite::bind(statement, values...);
    statement.exec();
  }

  Engine& engine_;
  CaptureFile& file_;
  std::map<std::string, SQLite::Statement> insertions_;
  int64_t snapshots_ = 0;
};

}  // namespace

FileKind capture_kind() {
  constexpr std::size_t application_id_offset = 68;  // in SQLite's header
  return FileKind::starting_with("a capture", "GSCP", application_id_offset);
}

void finish_capture(Engine& engine, CaptureFile& file, SaveSubjects save_subjects) {
  file.database().exec("PRAGMA synchronous = FULL; BEGIN");
  Writer writer(engine, file);
  const Workspace& workspace = engine.workspace;
  for (const auto& event : workspace.events) writer.put_event(*event);
  for (const Allocation& allocation : workspace.allocations) writer.put_allocation(allocation);
  writer.put("workspace", workspace_to_json(workspace));
  save_subjects(engine, writer);
  writer.put("checksum", checksum_of(file.database()));
  file.database().exec("COMMIT");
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
    finish_capture(engine, file, save_subjects);
  });
}

}  // namespace gridscope
