// Format versions 1 and 2: a row for each access, calls as JSON, and one checksum for all tables.
#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/ranges.h>

#include <charconv>
#include <future>

#include "app/capture/records.hpp"
#include "app/capture/saved_json.hpp"
#include "app/capture/table_reader.hpp"
#include "app/capture/workspace_json.hpp"

namespace gridscope {
namespace {

std::string checksum_of(SQLite::Database& database) {
  ChunkHash hash{};
  std::string row_text;
  for (const char* rows : {"* FROM state WHERE key != 'checksum'", "* FROM events",
                           "* FROM dependencies", "* FROM allocations", "* FROM accesses",
                           "id, hash FROM chunks", "* FROM versions", "* FROM snapshots"}) {
    SQLite::Statement row(database, fmt::format("SELECT {} ORDER BY rowid", rows));
    while (row.executeStep()) {
      stop_if_cancelled();
      row_text = as_text(hash);
      for (int column = 0; column < row.getColumnCount(); ++column) {
        row_text.append(row.getColumn(column).getString()).push_back('\0');
      }
      hash = hash_of(std::as_bytes(std::span(row_text)));
    }
  }
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

void check_checksum(const std::filesystem::path& path, const Json& sum, const Progress* progress) {
  const Interruptible scope(progress);
  if (!sum.is_null() && sum != checksum_of(CaptureFile(path, CaptureFile::Mode::read).database())) {
    refuse("its tables do not match their checksum");
  }
}

Call::Argument argument_from_json(const Json& json) {
  Call::Argument argument{.size_bytes = json.at("size"), .type = json.value("type", "")};
  const std::string hex = json.at("hex");
  for (std::size_t i = 0; i + 1 < hex.size(); i += 2) {
    uint8_t byte = 0;
    std::from_chars(&hex[i], &hex[i] + 2, byte, 16);
    argument.bytes.push_back(static_cast<char>(byte));
  }
  for (const Json& pointer : json.value("pointers", Json::array())) {
    argument.pointers.push_back({pointer.at("at"), pointer.at("allocation"), pointer.at("offset")});
  }
  return argument;
}

Call call_from_json(const Json& json) {
  Call call{.footprint = json.value("footprint", Certainty::exact),
            .has_gaps = json.value("contents", "") == "unknown"};
  if (json.contains("caller"))
    call.stack = std::make_shared<CallStack>(std::vector{SourcePlace{json["caller"]}});
  if (json.contains("memory")) {
    call.allocating = Call::Allocating{json["memory"]};
    if (json.contains("address")) {
      call.allocating->address = static_cast<int64_t>(
          std::strtoull(json["address"].get<std::string>().c_str(), nullptr, 16));
    }
  }
  if (json.contains("graph")) {
    const Json& node = json["graph"];
    call.node =
        Call::Node{node.at("instance"), node.at("updates"), node.at("node"), node.at("after")};
  }
  if (json.contains("function")) {
    call.launch = Call::Launch{json["function"], json.at("grid"), json.at("block")};
    for (const Json& argument : json.at("arguments"))
      call.launch->arguments.push_back(argument_from_json(argument));
  }
  return call;
}

// Calls stay text until one is asked for, so that a long capture opens quickly.
class CallTexts final : public Archive {
 public:
  explicit CallTexts(std::vector<std::string> texts) : texts_(std::move(texts)) {}

  EventRef event(EventId /*id*/) const override { return nullptr; }  // they are in memory
  CallRef call(CallId id) const override {
    try {
      return std::make_shared<const Call>(call_from_json(parse_saved_json(texts_.at(id - 1))));
    } catch (const Json::exception&) {
      refuse("the capture is damaged: call {} is not a proper call", id);
    }
  }

 private:
  std::vector<std::string> texts_;
};

std::vector<Event> read_events(CaptureFile& file) {
  std::vector<Event> events;
  for (TableRows row(file, "SELECT * FROM events ORDER BY id"); row.next();) {
    const EventId id = std::ssize(events) + 1;
    events.push_back({.id = row.integer(id, id),
                      .kind = row.choice<EventKind>("kind"),
                      .name = row.text(),
                      .detail = row.text(),
                      .stream = row.integer(INT64_MIN)});
  }
  for (TableRows row(file, "SELECT * FROM dependencies ORDER BY rowid"); row.next();) {
    Event& event = events[row.integer(1, std::ssize(events)) - 1];
    event.dependencies.push_back(row.integer(1, event.id - 1));
  }
  return events;
}

void read_accesses(CaptureFile& file, const Trace& trace, std::vector<Event>& events) {
  for (TableRows row(file, "SELECT * FROM accesses ORDER BY rowid"); row.next();) {
    Event& event = events[row.integer(1, std::ssize(events)) - 1];
    Access access{.allocation = row.integer(1, trace.allocations.size()),
                  .mode = row.choice<AccessMode>("mode"),
                  .certainty = row.choice<Certainty>("certainty")};
    access.footprint = {row.integer(),          row.integer(),  row.integer(1),
                        row.integer(INT64_MIN), row.integer(1), row.integer(INT64_MIN)};
    check_footprint(access.footprint, trace.allocation(access.allocation).bytes().end);
    const Fill fill{static_cast<uint32_t>(row.integer(0, UINT32_MAX)),
                    static_cast<int>(row.integer(0, 4))};
    if (fill.element_bytes != 0) access.fill = fill;
    event.accesses.push_back(access);
  }
}

void read_early_recording(const Json& saved, Trace& trace, std::vector<Event>& events) {
  if (saved.is_null()) return;
  Recording& recording = trace.recording;
  recording.program = saved.at("program");
  const Json& calls = saved.at("calls");
  trace.calls = {std::make_shared<CallTexts>(calls.get<std::vector<std::string>>()),
                 std::ssize(calls)};
  for (const int64_t number : saved.at("call_numbers")) {
    if (number >= trace.calls.size())
      refuse("an event is call {}, of {}", number, trace.calls.size());
    events.at(recording.event_count++).call = std::max<int64_t>(number + 1, 0);
  }
  for (const Json& access : saved.at("atomics")) {
    events.at(access.at(0).get<std::size_t>() - 1).accesses.at(access.at(1)).is_atomic = true;
  }
  for (const Json& naming : saved.at("namings"))
    recording.namings.push_back({naming.at(0), naming.at(1)});
  for (const Json& write : saved.at("thread_writes")) {
    recording.thread_writes.push_back(
        {write.at(0), write.at(1), write.at(2), write.at(3), write.at(4), write.at(5)});
  }
}

void read_contents(CaptureFile& file, LoadedTables& loaded) {
  std::vector<ChunkRef> chunks;
  for (TableRows row(file, "SELECT id, hash FROM chunks ORDER BY id"); row.next();) {
    const int64_t id = row.integer(std::ssize(chunks) + 1, std::ssize(chunks) + 1);
    chunks.push_back(file.chunk_at(id, as_hash(row.bytes())));
  }
  const auto read_chunk = [&](TableRows& row, Contents& contents) {
    const int64_t number = row.integer();
    contents.chunks[number] = chunks[row.integer(1, std::ssize(chunks)) - 1];
  };
  const Trace& trace = loaded.workspace;
  for (TableRows row(file, "SELECT * FROM versions"); row.next();) {
    const AccessList& accesses =
        trace.allocation(row.integer(1, trace.allocations.size())).accesses;
    const AccessRef write = accesses[row.integer(0, accesses.size() - 1)];
    if (!write->contents) refuse("event {} has contents for a read", write.event->id);
    read_chunk(row, *write->contents);
  }
  for (TableRows row(file, "SELECT * FROM snapshots"); row.next();)
    read_chunk(row, unshare(loaded.snapshots[row.integer()]));
}

void read_early_workspace(CaptureFile& file, LoadedTables& loaded) {
  Workspace& workspace = loaded.workspace;
  std::vector<Event> events = read_events(file);
  TableRows allocations(file, "SELECT * FROM allocations ORDER BY id");
  const std::vector<EventId> makers = read_allocations(allocations, std::ssize(events), workspace);
  read_accesses(file, workspace, events);
  read_early_recording(loaded.state("recording"), workspace, events);
  for (Event& event : events) workspace.append(std::move(event));
  for (int64_t i = 0; i < std::ssize(makers); ++i)
    workspace.allocations.edit(i).made_by = workspace.event(makers[i]);
  read_contents(file, loaded);
  const Json state = loaded.state("workspace");
  for (const Json& array : state.at("arrays"))
    load_array(array_from_json(array, workspace), workspace);
  workspace_from_json(state, workspace);
}

}  // namespace

LoadedTables read_early_tables(const std::shared_ptr<CaptureFile>& file) {
  LoadedTables loaded;
  for (TableRows row(*file, "SELECT key, json FROM state"); row.next();) {
    const std::string key = row.text();
    loaded.states[key] = row.text();
  }
  // It takes about as long as the reading, which trusts nothing anyway.
  auto checked = std::async(std::launch::async, check_checksum, file->path(),
                            loaded.state("checksum"), Interruptible::watched());
  try {
    read_early_workspace(*file, loaded);
  } catch (...) {
    checked.get();  // the cause, if it fails too
    throw;
  }
  checked.get();
  return loaded;
}

}  // namespace gridscope
