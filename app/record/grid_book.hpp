// The grids of a recording: those that the program shows, and the NanoVDB buffers that it holds.
#pragma once

#include "app/record/array_book.hpp"
#include "app/workspace/grids/grid_state.hpp"

namespace gridscope::record {

struct FoundBuffer {
  Region* region = nullptr;
  ByteRange bytes;
  std::string name;
};

// The NanoVDB buffers whose headers are among these bytes of the region, which start at
// `offset_bytes`.
std::vector<FoundBuffer> find_vdb_buffers(Region& region, int64_t offset_bytes,
                                          std::span<const std::byte> bytes);

class GridBook {
 public:
  GridBook(Workspace& workspace, Report& report, ArrayBook& arrays)
      : workspace_(workspace), report_(report), arrays_(arrays) {}

  void show(const GridShown& shown);
  void add(const FoundBuffer& buffer);

 private:
  void add_step(const std::string& name, const GridParts& parts);
  bool has_room();

  Workspace& workspace_;
  Report& report_;
  ArrayBook& arrays_;
  std::map<std::string, std::string> shown_;       // the grids' names, by the program's
  std::multimap<std::string, std::string> found_;  // the same, by the names in their buffers
};

}  // namespace gridscope::record
