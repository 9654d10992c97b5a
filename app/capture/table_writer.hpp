// Writes a workspace into a capture's tables, at once or again and again as it grows.
#pragma once

#include <unordered_map>

#include "app/capture/capture_file.hpp"
#include "app/capture/json.hpp"
#include "app/capture/records.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

// It remembers what the file has. So use a copy for a transaction that may fail.
class TableWriter {
 public:
  // Chunks that are in the file, but not in the contents of the write that they belong to.
  std::map<const Contents*, std::vector<FiledChunk>> more_chunks;

  // Inside a transaction. The workspace continues the last one; `states` are its subjects', by key.
  void write(CaptureFile& file, const Workspace& workspace, const Json& states);

 private:
  void put_event(CaptureFile& file, const Event& event) const;
  void put_call(CaptureFile& file, CallId id, const Call& call);
  void put_arrays(CaptureFile& file, const Trace& trace);
  void put_allocations(CaptureFile& file, const Trace& trace);
  void put_recording(CaptureFile& file, const Recording& recording);
  int64_t string_number(CaptureFile& file, const std::string& text);
  int64_t stack_number(CaptureFile& file, const std::shared_ptr<const CallStack>& stack);

  struct Filed {
    EventRef maker;  // a recording renames it when the program names the memory
    int64_t accesses = 0;
  };

  EventId events_ = 0;
  std::size_t last_accesses_ = 0;  // of the last of those, which a recording may amend
  Arrays arrays_;
  CallId calls_ = 0;
  int64_t namings_ = 0;
  int64_t thread_writes_ = 0;
  std::vector<Filed> allocations_;
  std::unordered_map<std::string, int64_t> strings_;
  std::map<std::array<int64_t, 3>, int64_t> places_;
  std::map<ChunkHash, int64_t> stacks_;
  std::map<std::shared_ptr<const CallStack>, int64_t> shared_stacks_;
};

}  // namespace gridscope
