// Lays leaves and tiles out as a NanoVDB buffer. It leaves the nodes' bounds and statistics at
// zero.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "gpu/grid/vdb_format.hpp"

namespace gridscope {

class NanoVdbBuilder {
 public:
  // `header` gives the name, the class, the transform and a kind of value that is plain or of bits.
  NanoVdbBuilder(const vdb::GridHeader& header, const void* background);
  // Of cubic voxels, with voxel 0 at the origin.
  static vdb::GridHeader header_for(std::string_view name, uint32_t value_type,
                                    vdb::GridClass grid_class, double voxel_size);

  // Both are zero at first, and in the order of vdb::entry_of.
  struct Leaf {
    std::byte* active_mask;
    std::byte* values;
  };
  Leaf add_leaf(glm::ivec3 first);
  // In place of a node of that level.
  void add_tile(int level, glm::ivec3 first, const void* value, bool is_active);

  int64_t size_bytes() const;
  void write(const std::function<void(std::span<const std::byte>)>& take) const;

 private:
  using Bytes = std::vector<std::byte>;
  struct RootTile {
    int64_t child = -1;
    bool is_active = false;
    Bytes value;
  };

  // Made if it is not there. Until write(), an entry holds its child's number.
  Bytes& node_at(int level, glm::ivec3 voxel);
  Bytes& add_node(int level, glm::ivec3 voxel);
  int64_t first_of(int level) const;  // in bytes; the level past the leaves is the end

  vdb::GridHeader header_;
  vdb::ValueKind kind_;
  vdb::NodeSizes sizes_;
  Bytes background_;
  std::map<uint64_t, RootTile> root_;
  std::array<std::deque<Bytes>, 3> nodes_;
};

}  // namespace gridscope
