// Writes a recording of one pool from events that are made up, in little memory however many.
#pragma once

#include "app/record/spool.hpp"

namespace gridscope {

class MadeCapture {
 public:
  // The pool is the array `alloc1`. The window opens on `tensor`, of floats at its start.
  MadeCapture(std::filesystem::path path, int64_t pool_bytes, int64_t tensor_bytes);

  static Access read(const Footprint& where) { return {1, where, AccessMode::read}; }
  Access write(const Footprint& where, int64_t variant = 0);  // with contents
  void add(Event event);
  void add_onset(const Onset& onset) { workspace_.recording.onsets.push_back(onset); }
  EventId next_id() const { return workspace_.present() + 1; }
  void save();

 private:
  std::filesystem::path path_;
  record::Spool spool_;
  std::vector<ChunkRef> chunks_;
  Workspace workspace_;
};

}  // namespace gridscope
