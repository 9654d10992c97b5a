#include "app/capture/table_reader.hpp"

#include "app/capture/file_archive.hpp"
#include "app/capture/format.hpp"
#include "app/capture/packing.hpp"
#include "app/capture/saved_json.hpp"
#include "app/capture/workspace_json.hpp"

namespace gridscope {
namespace {

// The seal is among the rows that it guards, so they are read twice.
void read_states(CaptureFile& file, LoadedTables& loaded) {
  for (TableRows row(file, "SELECT json FROM state WHERE key = 'checksum'"); row.next();) {
    file.seal = parse_saved_json(row.bytes());
  }
  for (TableRows row(file, "SELECT key, json, sum FROM state"); row.next();) {
    const std::string key = row.text();
    loaded.states[key] = row.text();
  }
  if (file.seal.empty()) return;
  const Json counts = loaded.state("counts");
  for (const std::string table : counted_tables) {
    // The long tables are not counted through. A gap in one is refused when it is read.
    const bool is_long =
        table == "events" || table == "calls" || table == "chunks" || table == "access_index";
    TableRows row(file, fmt::format("SELECT {} FROM {}",
                                    is_long ? "coalesce(max(rowid), 0)" : "count(*)", table));
    row.next();
    if (row.integer() != counts.at(table).get<int64_t>() + (table == "state" ? 1 : 0)) {
      refuse("its table `{}` has not the rows that were saved", table);
    }
  }
}

void read_index(CaptureFile& file, Trace& trace, EventId event_count) {
  std::vector<IndexEntry> entries;
  int64_t rows = 0;
  for (TableRows row(file, "SELECT allocation, first, entries, sum FROM access_index"); row.next();
       ++rows) {
    Allocation& allocation = trace.allocations.edit(row.integer(1, trace.allocations.size()) - 1);
    AccessList& accesses = allocation.accesses;
    row.integer(accesses.size(), accesses.size());
    const std::string_view bytes = row.bytes();
    entries.resize(bytes.size() / sizeof(IndexEntry));
    bytes.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(IndexEntry));
    EventId last = accesses.empty() ? 1 : accesses.entry(accesses.size() - 1).event();
    for (const IndexEntry& entry : entries) {
      if (entry.event() < std::exchange(last, entry.event()) || last > event_count)
        refuse("its index is out of order");
    }
    accesses.push_archived(entries, allocation.size_bytes);
  }
  if (rows != file.count_rows("access_index")) refuse("its index lacks a row");
}

void read_arrays(CaptureFile& file, Workspace& workspace) {
  for (TableRows row(file,
                     "SELECT id, name, allocation, type, layout, has_channels, source, born, died, "
                     "sum FROM arrays");
       row.next();) {
    row.integer();
    Array array{.name = row.text(), .allocation = row.integer(), .type = Type::parse(row.bytes())};
    Unpacker layout(row.bytes());
    const Index shape = layout.numbers();
    const Index strides = layout.numbers();
    array.layout = Layout::strided(array.type.size_bytes(), shape, strides, layout.number());
    if (!layout.is_done()) {
      array.title = layout.run();
      array.is_inferred = layout.number(0, 1) == 1;
      array.is_summarised = layout.number(0, 1) == 1;
      array.from = layout.number(0, workspace.present() + 1);
      array.until = layout.number(0, workspace.present());
      array.block_bytes = layout.number(0);
      array.stream = layout.number(0);
    }
    array.has_channels = row.integer(0, 1) == 1;
    array.source = row.text();
    load_array(std::move(array), workspace);
  }
}

void read_recording(CaptureFile& file, const Json& state, Trace& trace) {
  if (state.is_null()) return;
  Recording& recording = trace.recording = recording_from_json(state, trace);
  for (TableRows row(file, "SELECT id, event, array, sum FROM namings"); row.next();) {
    row.integer();
    recording.namings.push_back({row.integer(), row.text()});
  }
  for (TableRows row(file,
                     "SELECT id, event, allocation, offset_bytes, size_bytes, block, thread, sum "
                     "FROM thread_writes");
       row.next();) {
    row.integer();
    recording.thread_writes.push_back({row.integer(), row.integer(), row.integer(), row.integer(),
                                       row.integer(-1), row.integer()});
  }
}

}  // namespace

Json LoadedTables::state(const std::string& key) const {
  const auto found = states.find(key);
  return found == states.end() ? Json() : parse_saved_json(found->second);
}

std::vector<EventId> read_allocations(TableRows& row, EventId event_count, Trace& trace) {
  constexpr int64_t most_bytes = IndexEntry::most_bytes;
  std::vector<EventId> makers;
  while (row.next()) {
    const AllocationId id = trace.allocations.size() + 1;
    Allocation allocation{.id = row.integer(id, id),
                          .size_bytes = row.integer(0, most_bytes),
                          .pitch_bytes = row.integer(0, most_bytes),
                          .row_bytes = row.integer(0, most_bytes),
                          .owner = row.text()};
    makers.push_back(row.integer(1, event_count));
    allocation.freed_by = row.integer(0, event_count);
    trace.allocations.push_back(std::move(allocation));
  }
  return makers;
}

LoadedTables read_tables(const std::shared_ptr<CaptureFile>& file) {
  LoadedTables loaded;
  Workspace& workspace = loaded.workspace;
  read_states(*file, loaded);
  const EventId event_count = file->count_rows("events");
  if (event_count < 0 || event_count > IndexEntry::most_events)
    refuse("it has {} events", event_count);
  TableRows allocations(*file,
                        "SELECT id, size_bytes, pitch_bytes, row_bytes, owner, made_by, freed_by, "
                        "sum FROM allocations");
  const std::vector<EventId> makers = read_allocations(allocations, event_count, workspace);
  read_index(*file, workspace, event_count);
  workspace.leave_to(open_archive(file, workspace.allocations), event_count,
                     std::max<int64_t>(file->count_rows("calls"), 0));
  for (int64_t i = 0; i < std::ssize(makers); ++i)
    workspace.allocations.edit(i).made_by = workspace.event(makers[i]);
  read_arrays(*file, workspace);
  read_recording(*file, loaded.state("recording"), workspace);
  for (TableRows row(*file, "SELECT snapshot, number, chunk, hash, sum FROM snapshots");
       row.next();) {
    std::map<int64_t, ChunkRef>& chunks = unshare(loaded.snapshots[row.integer()]).chunks;
    ChunkRef& chunk = chunks[row.integer()];
    const int64_t id = row.integer(1);
    chunk = file->chunk_at(id, as_hash(row.bytes()));
  }
  workspace_from_json(loaded.state("workspace"), workspace);
  return loaded;
}

}  // namespace gridscope
