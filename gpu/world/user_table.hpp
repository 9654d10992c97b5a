// A hash table of the user's own: which block each of its slots holds, and what is wrong with it.
#pragma once

#include <unordered_map>

#include "gpu/world/grid_source.hpp"
#include "gpu/world/user_blocks.hpp"

namespace gridscope {

// How the user's keys spell a block. A key of several integers is x, y and z themselves.
struct KeyFormat {
  std::string empty = "-1";  // the key of a free slot; of several integers, what each of them is
  // The fields of a key of one integer, from its lowest bit: "x21,y21,z21", or "morton".
  std::string bits;
  std::optional<int64_t> bias;  // what was added to each field; without it they are signed

  bool operator==(const KeyFormat&) const = default;
};

class UserTableIndex {
 public:
  // `values` has the pool's slot for each of the table's. Without it that is a key's further
  // column, or else the table's slot itself.
  UserTableIndex(Device& device, const ArrayView& keys, const std::string& name,
                 const std::optional<ArrayView>& values, const KeyFormat& format, int dim);

  // The blocks that it holds, each once. It lasts as long as this does.
  BlockList blocks() const;
  // Holds the table against the blocks that the grid has, and makes table() whole.
  void check(Device& device, const BlockList& list, int dim);

  const UserTable& table() const { return table_; }
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  void measure_clusters(std::vector<HashSlot>& slots);
  void note(const char* kind, Severity severity, const std::string& array, int64_t offset_bytes,
            const std::function<std::string()>& describe);

  IntegerRows keys_;
  bool has_values_ = false;
  std::vector<BlockRow> entries_;                 // each with its slot in the table as its row
  std::unordered_map<BlockKey, int32_t> by_key_;  // positions in those
  UserTable table_;
  std::vector<Finding> findings_;
  Buffer slots_, slots_by_header_;
};

}  // namespace gridscope
