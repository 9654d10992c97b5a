#include "app/capture/table_writer.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include "app/capture/format.hpp"
#include "app/capture/workspace_json.hpp"
#include "app/trace/history.hpp"

namespace gridscope {
namespace {

void put_array(CaptureFile& file, int64_t id, const Trace& trace, const Array& array) {
  Packer layout;
  layout.numbers(array.layout.shape());
  layout.numbers(array.layout.strides());
  layout.number(array.layout.offset_bytes);
  layout.run(array.title);
  for (const int64_t value :
       {static_cast<int64_t>(array.is_inferred), static_cast<int64_t>(array.is_summarised),
        array.from, array.until, array.block_bytes, array.stream})
    layout.number(value);
  file.put_row("arrays", {id, array.name, array.allocation, array.type.name(), layout.bytes(),
                          int64_t{array.has_channels ? 1 : 0}, array.source.string(),
                          trace.from(array), trace.until(array)});
}

void put_states(CaptureFile& file, const Workspace& workspace, const Json& states) {
  const auto put = [&](const std::string& key, const Json& state) {
    file.put_row("state", {key, json_text(state)});
  };
  put("workspace", workspace_to_json(workspace));
  for (const auto& [key, state] : states.items()) {
    if (!state.is_null()) put(key, state);
  }
  if (!workspace.recording.program.empty())
    put("recording", recording_to_json(workspace.recording));
  put("checksum", file.seal);
  Json counts;
  for (const char* table : counted_tables) counts[table] = file.count_rows(table);
  put("counts", counts);
}

}  // namespace

int64_t TableWriter::string_number(CaptureFile& file, const std::string& text) {
  const auto [entry, is_new] = strings_.try_emplace(text, std::ssize(strings_) + 1);
  if (is_new) file.put_row("strings", {entry->second, text});
  return entry->second;
}

int64_t TableWriter::stack_number(CaptureFile& file,
                                  const std::shared_ptr<const CallStack>& stack) {
  if (const auto found = shared_stacks_.find(stack); found != shared_stacks_.end())
    return found->second;
  std::vector<int64_t> places;
  for (const SourcePlace& place : stack->places) {
    const std::array key{string_number(file, place.function), string_number(file, place.file),
                         place.line};
    const auto [entry, is_new] = places_.try_emplace(key, std::ssize(places_) + 1);
    if (is_new) file.put_row("places", {entry->second, key[0], key[1], key[2]});
    places.push_back(entry->second);
  }
  Packer packed;
  packed.numbers(places);
  packed.number(stack->own);
  packed.run(stack->op);
  packed.run(stack->module);
  const auto [entry, is_new] =
      stacks_.try_emplace(hash_of(packed.bytes()), std::ssize(stacks_) + 1);
  if (is_new) file.put_row("stacks", {entry->second, packed.bytes()});
  if (!places.empty()) shared_stacks_[stack] = entry->second;
  return entry->second;
}

// The last list is held, so an array that is at the same place in memory has not changed.
void TableWriter::put_arrays(CaptureFile& file, const Trace& trace) {
  Arrays filed = std::exchange(arrays_, trace.arrays);
  auto old = filed.begin();
  int64_t id = 0;
  for (const Array& array : trace.arrays) {
    const bool is_same = old != filed.end() && &*old == &array;
    if (old != filed.end()) ++old;
    ++id;
    if (!is_same || trace.allocation_of(array).freed_by > events_)
      put_array(file, id, trace, array);
  }
  file.database().exec(fmt::format("DELETE FROM arrays WHERE id > {}", id));
}

void TableWriter::put_call(CaptureFile& file, CallId id, const Call& call) {
  const Packer fields =
      pack_call(call, [&](const std::string& text) { return string_number(file, text); });
  file.put_row("calls", {id, stack_number(file, call.stack), fields.bytes()});
}

void TableWriter::put_event(CaptureFile& file, const Event& event) const {
  const Packer effects = pack_effects(event, [&](const Access& write) {
    const auto more = more_chunks.find(write.contents.get());
    std::vector<FiledChunk> chunks =
        more == more_chunks.end() ? std::vector<FiledChunk>() : more->second;
    for (const auto& [number, chunk] : write.contents->chunks) {
      stop_if_cancelled();
      const ChunkHash hash = chunk->hash();
      chunks.push_back({number, file.put_chunk(*chunk, hash), hash});
    }
    return chunks;
  });
  file.put_row("events", {event.id, name_of(event.kind), event.name, event.detail, event.stream,
                          event.call, effects.bytes()});
}

void TableWriter::put_allocations(CaptureFile& file, const Trace& trace) {
  constexpr int64_t entries_per_row = 1 << 16;
  allocations_.resize(trace.allocations.size());
  std::vector<IndexEntry> entries;
  for (const Allocation& allocation : trace.allocations) {
    file.put_row("allocations", {allocation.id, allocation.size_bytes, allocation.pitch_bytes,
                                 allocation.row_bytes, allocation.owner, allocation.made_by->id,
                                 allocation.freed_by});
    Filed& filed = allocations_[allocation.id - 1];
    if (filed.maker && filed.maker != allocation.made_by) put_event(file, *allocation.made_by);
    filed.maker = allocation.made_by;
    const AccessList& accesses = allocation.accesses;
    for (; filed.accesses < accesses.size(); filed.accesses += std::ssize(entries)) {
      entries.resize(std::min(accesses.size() - filed.accesses, entries_per_row));
      for (int64_t i = 0; i < std::ssize(entries); ++i)
        entries[i] = accesses.entry(filed.accesses + i);
      file.put_row("access_index",
                   {allocation.id, filed.accesses, std::as_bytes(std::span(entries))});
    }
  }
}

void TableWriter::put_recording(CaptureFile& file, const Recording& recording) {
  for (; namings_ < recording.namings.size(); ++namings_) {
    const Naming& naming = recording.namings[namings_];
    file.put_row("namings", {namings_ + 1, naming.after, naming.array});
  }
  for (int64_t i = thread_writes_; i < recording.thread_writes.size(); ++i) {
    const auto [event, allocation, offset, size, block, thread] = recording.thread_writes[i];
    file.put_row("thread_writes", {i + 1, event, allocation, offset, size, block, thread});
  }
  thread_writes_ = recording.thread_writes.size();
}

void TableWriter::write(CaptureFile& file, const Workspace& workspace, const Json& states) {
  for (; calls_ < workspace.calls.size(); ++calls_)
    put_call(file, calls_ + 1, *workspace.calls[calls_]);
  put_arrays(file, workspace);
  if (events_ > 0 && workspace.event(events_)->accesses.size() != last_accesses_) --events_;
  for (; events_ < workspace.present(); ++events_) put_event(file, *workspace.events[events_]);
  if (events_ > 0) last_accesses_ = workspace.event(events_)->accesses.size();
  put_allocations(file, workspace);
  put_recording(file, workspace.recording);
  file.database().exec("DELETE FROM state");
  put_states(file, workspace, states);
}

}  // namespace gridscope
