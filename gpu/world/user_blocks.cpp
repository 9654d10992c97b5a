#include "gpu/world/user_blocks.hpp"

#include <fmt/ranges.h>

#include <unordered_map>
#include <unordered_set>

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
  int32_t first_header = 0;
  std::string first{};
};

class Indexer {
 public:
  Indexer(const BlockGrid& shape, const BlockList& list)
      : table(std::bit_ceil(std::max(2U * list.count, 16U))),
        keys(list.count, no_block),
        slots(list.count, -1),
        faulty(list.count),
        shape_(shape),
        list_(list) {
    if (!shape.lists_voxels) return;
    duplicate.kind = "duplicate-voxel";
    duplicate.fix = "a search finds only the first; merge their features, or check --columns";
  }

  void add(int32_t header) {
    const BlockRow block = list_.block(header);
    if (!place_block(header, std::span(block.at).first(shape_.dim))) return;
    assign_slot(header, block.slot);
    if (list_.shares_slots && slots[header] >= 0) claim_slot(header);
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
  int32_t row_of(int32_t header) const { return list_.block(header).row; }
  const char* noun() const { return shape_.lists_voxels ? "voxel" : "block"; }

  // Both of a pair are at fault.
  void note(Breach& breach, int32_t header, int32_t partner,
            const std::function<std::string()>& describe) {
    faulty[header] = faulty[partner] = 1;
    if (breach.count++ > 0) return;
    breach.first_header = header;
    breach.first = describe();
  }

  bool place_block(int32_t header, std::span<const Number> coordinates) {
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
      note(far, header, header, [&] {
        return fmt::format("row {} holds {} {}, outside {} to {}", row_of(header), noun(), text(),
                           -key_bias, key_bias - 1);
      });
      return false;
    }
    keys[header] = key_of(block);
    bounds.add(shape_.box_of(block));
    const BlockTable search{table.data(), static_cast<int32_t>(table.size())};
    const ProbeChain chain = search.probe(keys[header]);
    if (chain.header == no_header) {
      table[search.slot_after(chain.first_slot, chain.length - 1)] = {keys[header], header};
    } else {
      note(duplicate, header, chain.header, [&] {
        return fmt::format("rows {} and {} both hold {} {}", row_of(chain.header), row_of(header),
                           noun(), text());
      });
    }
    return true;
  }

  void assign_slot(int32_t header, Number given) {
    const double slot = given.to_double();
    if (slot < 0 || slot >= std::min<double>(shape_.slot_count, INT32_MAX)) {
      note(overrun, header, header, [&] {
        return fmt::format("row {} needs slot {}, but the pool has {} slots", row_of(header),
                           given.text(), shape_.slot_count);
      });
      return;
    }
    slots[header] = static_cast<int32_t>(slot);
  }

  void claim_slot(int32_t header) {
    const int32_t owner = owners_.try_emplace(slots[header], header).first->second;
    if (keys[owner] == keys[header]) return;
    note(shared, header, owner, [&] {
      return fmt::format("rows {} and {} both use slot {}", row_of(owner), row_of(header),
                         slots[header]);
    });
  }

  BlockGrid shape_;
  const BlockList& list_;
  std::unordered_map<int32_t, int32_t> owners_;  // the first block that uses each slot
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

IntegerRows::IntegerRows(Device& device, const ArrayView& array)
    : type_(array.type),
      layout_(array.layout),
      rows_(static_cast<int32_t>(layout_.extents[0])),
      elements_per_row_(layout_.rank == 2 ? layout_.extents[1] : 1),
      bytes_(download_elements(device, array, 0, layout_.count())) {}

Number IntegerRows::at(int32_t row, int column) const {
  const Lane lane = type_.lanes()[column % type_.lane_count()];
  const int64_t element = row * elements_per_row_ + column / type_.lane_count();
  return Number::load(lane.scalar, &bytes_[element * type_.size_bytes() + lane.offset_bytes]);
}

BlockList list_of_blocks(Device& device, const ArrayView& coordinates, const std::string& name,
                         int dim) {
  const int columns = columns_of_coordinates(coordinates, name);
  if (columns != dim && columns != dim + 1) {
    refuse("'{}' has {} columns, but a {}D grid takes {}, or {} with the slot", name, columns, dim,
           dim, dim + 1);
  }
  const auto rows = std::make_shared<const IntegerRows>(device, coordinates);
  const auto block = [=](int32_t row) {
    BlockRow one{.slot = columns > dim ? rows->at(row, dim) : Number{Scalar::i64, uint64_t(row)},
                 .row = row};
    for (int axis = 0; axis < dim; ++axis) one.at.at(axis) = rows->at(row, axis);
    return one;
  };
  return {name, rows->rows(), block, [rows](int32_t row) { return rows->offset_of(row); },
          columns > dim};
}

BlockList list_of_voxels(Device& device, const ArrayView& coordinates, const std::string& name,
                         const std::string& columns, int64_t batch) {
  if (const int count = columns_of_coordinates(coordinates, name); count != std::ssize(columns))
    refuse("'{}' has {} columns, and --columns names {}", name, count, columns.size());
  const auto rows = std::make_shared<const IntegerRows>(device, coordinates);
  const auto batch_column = static_cast<int>(columns.find('b'));
  const auto chosen = std::make_shared<std::vector<int32_t>>();
  for (int32_t row = 0; row < rows->rows(); ++row) {
    if (batch_column < 0 || rows->at(row, batch_column).exact_value() == batch)
      chosen->push_back(row);
  }
  const auto voxel = [=](int32_t header) {
    const int32_t row = (*chosen)[header];
    BlockRow one{.slot = {Scalar::i64, uint64_t(row)}, .row = row};
    for (int column = 0; column < std::ssize(columns); ++column) {
      if (columns[column] >= 'x') one.at.at(columns[column] - 'x') = rows->at(row, column);
    }
    return one;
  };
  return {name, static_cast<int32_t>(chosen->size()), voxel,
          [rows](int32_t row) { return rows->offset_of(row); }};
}

std::string likely_columns(Device& device, const ArrayView& coordinates, const std::string& name) {
  const int columns = columns_of_coordinates(coordinates, name);
  if (columns < 4) return columns == 2 ? "xy" : "xyz";
  // A batch counts from 0, leaves none out, and has fewer values than any axis.
  const IntegerRows rows(device, coordinates);
  std::array<std::unordered_set<uint64_t>, 4> values;
  constexpr std::size_t most_batches = 4096;
  for (int32_t row = 0; row < rows.rows(); ++row) {
    for (int column = 0; column < 4; ++column) {
      if (values.at(column).size() <= most_batches)
        values.at(column).insert(rows.at(row, column).bits);
    }
  }
  const auto is_batch = [&](const std::unordered_set<uint64_t>& own) {
    return std::ranges::all_of(own, [&](uint64_t value) { return value < own.size(); });
  };
  const bool is_last =
      is_batch(values[3]) && (!is_batch(values[0]) || values[3].size() < values[0].size());
  return is_last ? "xyzb" : "bzyx";
}

UserBlocks::UserBlocks(Device& device, const BlockList& list, const BlockGrid& shape)
    : grid_(shape) {
  const std::string& name = list.array;
  const int32_t rows = list.count;
  if (int64_t{rows} * shape.nodes_per_block() > max_user_nodes) {
    refuse(
        "{} blocks of {} nodes are more than the {} nodes that a grid may have; make a view of a "
        "part of '{}'",
        format_count(rows), shape.nodes_per_block(), format_count(max_user_nodes), name);
  }
  Indexer indexer(shape, list);
  for (int32_t header = 0; header < rows; ++header) {
    stop_if_cancelled();
    indexer.add(header);
  }

  for (const Breach& breach : {indexer.duplicate, indexer.overrun, indexer.far, indexer.shared}) {
    if (breach.count == 0) continue;
    findings_.push_back({.kind = breach.kind,
                         .severity = breach.severity,
                         .message = fmt::format("in '{}', {} ({} of {} rows): {}", name,
                                                breach.first, breach.count, rows, breach.fix),
                         .subject = name,
                         .offset_bytes = list.offset_of(list.block(breach.first_header).row)});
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
