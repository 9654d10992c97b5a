#include "gpu/world/user_blocks.hpp"

#include <fmt/ranges.h>

#include <unordered_map>

#include "gpu/array/elements.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// The rows that break one rule. A finding gives their count and the first of them.
struct Breach {
  const char* kind;
  Severity severity;
  const char* fix;
  int64_t count = 0;
  int32_t first_row = 0;
  std::string first{};
};

class Indexer {
 public:
  Indexer(const BlockGrid& shape, int32_t rows)
      : table(std::bit_ceil(std::max(2U * rows, 16U))),
        keys(rows, no_block),
        slots(rows, -1),
        faulty(rows),
        shape_(shape) {}

  void add(int32_t row, std::span<const Number> values) {
    if (!place_block(row, values.first(shape_.dim))) return;
    const bool has_slot = std::ssize(values) > shape_.dim;
    assign_slot(row, has_slot ? values.back() : Number{Scalar::i64, uint64_t(row)});
    if (has_slot && slots[row] >= 0) claim_slot(row);
  }

  std::vector<HashSlot> table;
  std::vector<BlockKey> keys;
  std::vector<int32_t> slots;
  std::vector<uint8_t> faulty;
  Bounds bounds;
  Breach far{"block-out-of-range", Severity::error,
             "such blocks are not drawn; leave out rows that were never filled"};
  Breach duplicate{
      "duplicate-block", Severity::error,
      "a search finds only the first; insert each block once, with a compare-and-swap on its key"};
  Breach overrun{
      "slot-out-of-range", Severity::error,
      "such blocks have no nodes; grow the pool, or leave out rows that were never filled"};
  Breach shared{"shared-slot", Severity::warning,
                "they show the same nodes; give each block a slot of its own"};

 private:
  // Both of a pair are at fault.
  void note(Breach& breach, int32_t row, int32_t partner,
            const std::function<std::string()>& describe) {
    faulty[row] = faulty[partner] = 1;
    if (breach.count++ > 0) return;
    breach.first_row = row;
    breach.first = describe();
  }

  bool place_block(int32_t row, std::span<const Number> coordinates) {
    const auto text = [&] {
      std::vector<std::string> parts;
      for (const Number& number : coordinates) parts.push_back(number.text());
      return fmt::format("({})", fmt::join(parts, ", "));
    };
    glm::ivec3 block(0);
    for (int axis = 0; axis < shape_.dim; ++axis) {
      block[axis] = static_cast<int>(std::clamp(coordinates[axis].to_double(), -2e9, 2e9));
    }
    if (!has_key(block)) {
      note(far, row, row, [&] {
        return fmt::format("row {} holds block {}, outside {} to {}", row, text(), -key_bias,
                           key_bias - 1);
      });
      return false;
    }
    keys[row] = key_of(block);
    bounds.add(shape_.box_of(block));
    const BlockTable search{table.data(), static_cast<int32_t>(table.size())};
    const ProbeChain chain = search.probe(keys[row]);
    if (chain.header == no_header) {
      table[search.slot_after(chain.first_slot, chain.length - 1)] = {keys[row], row};
    } else {
      note(duplicate, row, chain.header, [&] {
        return fmt::format("rows {} and {} both hold block {}", chain.header, row, text());
      });
    }
    return true;
  }

  void assign_slot(int32_t row, Number given) {
    const double slot = given.to_double();
    if (slot < 0 || slot >= std::min<double>(shape_.slot_count, INT32_MAX)) {
      note(overrun, row, row, [&] {
        return fmt::format("row {} needs slot {}, but the pool has {} slots", row, given.text(),
                           shape_.slot_count);
      });
      return;
    }
    slots[row] = static_cast<int32_t>(slot);
  }

  void claim_slot(int32_t row) {
    const int32_t owner = owners_.try_emplace(slots[row], row).first->second;
    if (keys[owner] == keys[row]) return;
    note(shared, row, owner,
         [&] { return fmt::format("rows {} and {} both use slot {}", owner, row, slots[row]); });
  }

  BlockGrid shape_;
  std::unordered_map<int32_t, int32_t> owners_;  // the first row that uses each slot
};

}  // namespace

int columns_of_coordinates(const ArrayView& coordinates, const std::string& name) {
  const Layout& layout = coordinates.layout;
  const Type& type = coordinates.type;
  const auto is_integer = [](const Lane& lane) {
    return !is_float(lane.scalar) && lane.scalar != Scalar::boolean;
  };
  if (!std::ranges::all_of(type.lanes(), is_integer)) {
    refuse("block coordinates are integers, but '{}' holds {}", name, type.name());
  }
  const int64_t columns = type.lane_count() * (layout.rank == 2 ? layout.extents[1] : 1);
  if (layout.rank < 1 || layout.rank > 2 || columns < 2 || columns > 4) {
    refuse(
        "'{}' is [{}] of {}; block coordinates have a row for each block, with x, y, in 3D z, and "
        "perhaps a slot: [blocks, 2 to 4] of integers, or [blocks] of int2, int3 or int4",
        name, fmt::join(layout.shape(), ", "), type.name());
  }
  if (layout.extents[0] > max_user_blocks) {
    refuse("'{}' has {} blocks, and a grid may have {}; make a view of a part", name,
           format_count(layout.extents[0]), format_count(max_user_blocks));
  }
  return static_cast<int>(columns);
}

UserBlocks::UserBlocks(Device& device, const ArrayView& coordinates, const std::string& name,
                       const BlockGrid& shape)
    : grid_(shape) {
  const int columns = columns_of_coordinates(coordinates, name);
  if (columns != shape.dim && columns != shape.dim + 1) {
    refuse("'{}' has {} columns, but a {}D grid takes {}, or {} with the slot", name, columns,
           shape.dim, shape.dim, shape.dim + 1);
  }
  const Type& type = coordinates.type;
  const auto rows = static_cast<int32_t>(coordinates.layout.extents[0]);
  if (int64_t{rows} * shape.nodes_per_block() > max_user_nodes) {
    refuse(
        "{} blocks of {} nodes are more than the {} nodes that a grid may have; make a view of a "
        "part of '{}'",
        format_count(rows), shape.nodes_per_block(), format_count(max_user_nodes), name);
  }
  const std::vector<std::byte> bytes =
      download_elements(device, coordinates, 0, coordinates.layout.count());
  const int64_t elements_per_row = columns / type.lane_count();
  Indexer indexer(shape, rows);
  std::vector<Number> values(columns);
  for (int32_t row = 0; row < rows; ++row) {
    stop_if_cancelled();
    for (int column = 0; column < columns; ++column) {
      const Lane lane = type.lanes()[column % type.lane_count()];
      const int64_t element = row * elements_per_row + column / type.lane_count();
      values[column] =
          Number::load(lane.scalar, &bytes[element * type.size_bytes() + lane.offset_bytes]);
    }
    indexer.add(row, values);
  }

  for (const Breach& breach : {indexer.duplicate, indexer.overrun, indexer.far, indexer.shared}) {
    if (breach.count == 0) continue;
    findings_.push_back(
        {.kind = breach.kind,
         .severity = breach.severity,
         .message = fmt::format("in '{}', {} ({} of {} rows): {}", name, breach.first, breach.count,
                                rows, breach.fix),
         .subject = name,
         .offset_bytes = coordinates.layout.offset_of_flat(breach.first_row * elements_per_row)});
  }
  bounds_ = indexer.bounds.empty() ? shape.box_of(glm::ivec3(0)) : indexer.bounds;
  table_ = device.upload_vector(indexer.table);
  keys_ = device.upload_vector(indexer.keys);
  slots_ = device.upload_vector(indexer.slots);
  if (!findings_.empty()) faulty_ = device.upload_vector(indexer.faulty);
  grid_.count = rows;
  grid_.table = {table_.data<HashSlot>(), static_cast<int32_t>(indexer.table.size())};
  grid_.keys = keys_.data<BlockKey>();
  grid_.slots = slots_.data<int32_t>();
  grid_.faulty = faulty_.data<uint8_t>();
  std::vector<int32_t> slotted;
  for (int32_t row = 0; row < rows; ++row) {
    if (indexer.slots[row] >= 0) slotted.push_back(row);
  }
  if (std::ssize(slotted) == rows) return;
  slotted_ = device.upload_vector(slotted);
  grid_.slotted_count = static_cast<int32_t>(slotted.size());
  grid_.slotted = slotted_.data<int32_t>();
}

}  // namespace gridscope
