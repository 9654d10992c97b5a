#include "app/workspace/recording/derived_array.hpp"

#include "app/trace/history.hpp"
#include "app/trace/recipe.hpp"

namespace gridscope {
namespace {

class HeldChunk final : public PackedChunk {
 public:
  explicit HeldChunk(std::span<const std::byte> bytes)
      : PackedChunk(hash_of(bytes), Home::capture), packed_(pack(bytes)) {}

 private:
  std::vector<std::byte> packed() const override { return packed_; }

  std::vector<std::byte> packed_;
};

}  // namespace

const Array& add_derived(Workspace& workspace, EventId event, Array array,
                         const std::function<std::vector<std::byte>(ByteRange)>& bytes_of,
                         std::span<const Footprint> unknown) {
  const int64_t size_bytes = array.layout.span().end;
  const AllocationId id = array.allocation = workspace.allocations.size() + 1;
  std::vector<Access> writes{{id, {0, size_bytes}, AccessMode::write, Certainty::inferred}};
  for (const Footprint& piece : unknown)
    writes.push_back({id, piece, AccessMode::write, Certainty::unknown, Fill{unwritten_byte}});
  for (Access& write : writes) {
    write.is_catch_up = write.is_derived = true;
    write.contents = std::make_shared<Contents>();
  }
  for (int64_t number = 0; number * chunk_bytes < size_bytes; ++number) {
    stop_if_cancelled();
    writes[0].contents->chunks[number] =
        std::make_shared<HeldChunk>(bytes_of(range_of_chunk(number, size_bytes)));
  }
  workspace.allocations.push_back(
      {.id = id, .size_bytes = size_bytes, .made_by = workspace.event(event)});
  EventRef maker = workspace.amend(event, writes);
  workspace.allocations.edit(id - 1).made_by = std::move(maker);
  const std::string stem = array.name;
  for (int number = 2; workspace.arrays.find(array.name) != nullptr; ++number)
    array.name = fmt::format("{}@{}", stem, number);
  workspace.arrays.put(array);
  return workspace.arrays.at(array.name);
}

}  // namespace gridscope
