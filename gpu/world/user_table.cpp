#include "gpu/world/user_table.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "gpu/core/error.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

constexpr int64_t most_table_slots = 1 << 26;

// The integers in each of its rows.
int64_t columns_of_table(const ArrayView& array, const std::string& name, int most) {
  const Layout& layout = array.layout;
  const int64_t columns = array.type.lane_count() * (layout.rank == 2 ? layout.extents[1] : 1);
  const bool has_floats = std::ranges::any_of(
      array.type.lanes(), [](const Lane& lane) { return is_float(lane.scalar); });
  if (has_floats || layout.rank < 1 || layout.rank > 2 || columns < 1 || columns > most ||
      layout.extents[0] < 1 || layout.extents[0] > most_table_slots) {
    refuse("'{}' is [{}] of {}; a hash table has from 1 to {} slots, each with 1 to {} integers",
           name, fmt::join(layout.shape(), ", "), array.type.name(), format_count(most_table_slots),
           most);
  }
  return columns;
}

ArrayView checked_keys(const ArrayView& keys, const std::string& name) {
  columns_of_table(keys, name, 4);
  return keys;
}

// For each bit of a packed key, from the lowest, its axis; -1 for one that is not part of any.
std::vector<int> axes_of_bits(const std::string& spelled, int key_bits, int dim) {
  std::vector<int> axes;
  if (spelled.empty() || spelled == "morton") {
    const int width = std::min(key_bits / dim, 32);
    for (int bit = 0; bit < width * dim; ++bit)
      axes.push_back(spelled.empty() ? bit / width : bit % dim);
    return axes;
  }
  for (const std::string& field : split(lower_case(spelled), ',')) {
    const auto axis =
        static_cast<int>(field.empty() ? 9 : std::string_view("_xyz").find(field[0])) - 1;
    const auto width = read_whole_number(std::string_view(field).substr(field.empty() ? 0 : 1));
    if (axis < -1 || axis >= dim || !width || width->bits() < 1 || width->bits() > 32 ||
        (axis >= 0 && std::ranges::count(axes, axis) != 0))
      refuse(
          "--key-bits has '{}'; name each axis once with its bits, from the lowest, as in "
          "x21,y21,z21, or give morton",
          field);
    axes.insert(axes.end(), width->bits(), axis);
  }
  if (std::ssize(axes) > key_bits || std::ranges::any_of(std::views::iota(0, dim), [&](int axis) {
        return std::ranges::count(axes, axis) == 0;
      }))
    refuse("--key-bits names {} bits; a key has {}, and needs some for each of {} axes",
           axes.size(), key_bits, dim);
  return axes;
}

std::array<Number, 3> unpack_key(uint64_t key, std::span<const int> axes,
                                 std::optional<int64_t> bias) {
  std::array<uint64_t, 3> fields{};
  std::array<int, 3> widths{};
  for (const int axis : axes) {
    if (axis >= 0) fields.at(axis) |= (key & 1) << widths.at(axis)++;
    key >>= 1;
  }
  std::array<Number, 3> at;
  for (int axis = 0; axis < 3 && widths.at(axis) != 0; ++axis) {
    const uint64_t field = fields.at(axis);
    const uint64_t sign = uint64_t{1} << (widths.at(axis) - 1);
    at.at(axis) = {Scalar::i64, bias ? field - *bias : (field ^ sign) - sign};
  }
  return at;
}

BlockKey key_of_row(const BlockRow& row, int dim) {
  glm::ivec3 block(0);
  for (int axis = 0; axis < dim; ++axis)
    block[axis] = static_cast<int>(std::clamp(row.at.at(axis).to_double(), -2e9, 2e9));
  return has_key(block) ? key_of(block) : no_block;
}

std::string block_text(BlockKey key, int dim) {
  const glm::ivec3 block = block_of_key(key);
  return fmt::format("({})", fmt::join(&block.x, &block.x + dim, ", "));
}

}  // namespace

UserTableIndex::UserTableIndex(Device& device, const ArrayView& keys, const std::string& name,
                               const std::optional<ArrayView>& values, const KeyFormat& format,
                               int dim)
    : keys_(device, checked_keys(keys, name)), table_{name, keys_.rows()} {
  const auto columns = static_cast<int>(columns_of_table(keys, name, 4));
  const int key_columns = columns >= dim && format.bits.empty() ? dim : 1;
  const int key_bits = 8 * size_of(keys.type.scalar());
  const std::vector<int> axes =
      key_columns == 1 ? axes_of_bits(format.bits, key_bits, dim) : std::vector<int>();
  const std::optional<WholeNumber> empty = read_whole_number(format.empty);
  if (!empty) refuse("--empty is '{}', and must be a whole number", format.empty);
  std::optional<IntegerRows> slots;
  if (values) {
    if (columns_of_table(*values, "--hash-slots", 1) == 1 &&
        values->layout.extents[0] != keys_.rows())
      refuse("--hash-slots has {} slots and '{}' has {}; they must agree",
             values->layout.extents[0], name, keys_.rows());
    slots.emplace(device, *values);
  }
  has_values_ = slots || columns > key_columns;

  std::vector<HashSlot> drawn(keys_.rows(), {.padding = 0});
  for (int32_t slot = 0; slot < keys_.rows(); ++slot) {
    stop_if_cancelled();
    BlockRow entry{.row = slot};
    bool is_empty = true;
    for (int column = 0; column < key_columns; ++column) {
      const Number part = entry.at.at(column) = keys_.at(slot, column);
      is_empty = is_empty && (part.bits ^ empty->bits()) << (64 - 8 * size_of(part.scalar)) == 0;
    }
    if (is_empty) continue;
    if (key_columns == 1) entry.at = unpack_key(entry.at[0].bits, axes, format.bias);
    entry.slot = slots         ? slots->at(slot, 0)
                 : has_values_ ? keys_.at(slot, key_columns)
                               : Number{Scalar::i64, uint64_t(slot)};
    const BlockKey key = key_of_row(entry, dim);
    drawn[slot] = {.key = key, .padding = 1};
    ++table_.keys;
    const auto [first, is_new] = by_key_.try_emplace(key, entries_.size());
    if (is_new || key == no_block) {
      entries_.push_back(entry);
      continue;
    }
    note("duplicate-key", Severity::error, name, keys_.offset_of(slot),
         [&, position = first->second] {
           return fmt::format(
               "in '{}', slots {} and {} both hold block {}: a search finds only one; claim a slot "
               "with a compare-and-swap, and stop where it returns the same key",
               name, entries_[position].row, slot, block_text(key, dim));
         });
  }
  measure_clusters(drawn);
  slots_ = device.upload_vector(drawn);
  table_.slots = slots_.data<HashSlot>();
}

// A cluster may wrap round the end, so counting starts after a free slot.
void UserTableIndex::measure_clusters(std::vector<HashSlot>& slots) {
  const int64_t count = std::ssize(slots);
  const int64_t start = std::ranges::find(slots, 0, &HashSlot::padding) - slots.begin();
  int64_t length = 0;
  for (int64_t i = 0; i <= count; ++i) {
    if (i < count && slots[(start + i) % count].padding != 0) {
      ++length;
      continue;
    }
    for (int64_t back = 1; back <= length; ++back)
      slots[(start + i - back) % count].padding = static_cast<int32_t>(length);
    table_.clusters += length != 0 ? 1 : 0;
    table_.longest_cluster = std::max(table_.longest_cluster, std::exchange(length, 0));
  }
}

void UserTableIndex::note(const char* kind, Severity severity, const std::string& array,
                          int64_t offset_bytes, const std::function<std::string()>& describe) {
  const auto same = std::ranges::find(findings_, kind, &Finding::kind);
  if (same != findings_.end()) {
    ++same->count;
  } else {
    findings_.push_back({kind, severity, describe(), array, offset_bytes});
  }
}

BlockList UserTableIndex::blocks() const {
  return {table_.array, static_cast<int32_t>(entries_.size()),
          [this](int32_t header) { return entries_[header]; },
          [this](int32_t row) { return keys_.offset_of(row); }, has_values_};
}

void UserTableIndex::check(Device& device, const BlockList& list, int dim) {
  std::vector<int32_t> slots(list.count, -1);
  std::vector<bool> is_listed(entries_.size());
  for (int32_t header = 0; header < list.count; ++header) {
    stop_if_cancelled();
    const BlockRow block = list.block(header);
    const BlockKey key = key_of_row(block, dim);
    if (key == no_block) continue;
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) {
      note("missing-key", Severity::error, list.array, list.offset_of(block.row), [&] {
        return fmt::format(
            "row {} of '{}' has block {}, which the table '{}' lacks: a search for it fails; the "
            "table may have been full, or two inserts may have taken one slot",
            block.row, list.array, block_text(key, dim), table_.array);
      });
      continue;
    }
    const BlockRow& entry = entries_[found->second];
    is_listed[found->second] = true;
    slots[header] = entry.row;
    // A table may lead to the block's row in the list, as well as to its slot.
    if (!has_values_ || entry.slot.exact_value() == block.slot.exact_value() ||
        entry.slot.exact_value() == block.row)
      continue;
    note("wrong-slot", Severity::error, table_.array, keys_.offset_of(entry.row), [&] {
      return fmt::format(
          "slot {} of '{}' leads block {} to {}, but '{}' has it in row {} with slot {}: a search "
          "reads another block's nodes",
          entry.row, table_.array, block_text(key, dim), entry.slot.text(), list.array, block.row,
          block.slot.text());
    });
  }
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const BlockKey key = key_of_row(entries_[i], dim);
    if (is_listed[i] || key == no_block) continue;
    note("stale-key", Severity::warning, table_.array, keys_.offset_of(entries_[i].row), [&] {
      return fmt::format(
          "slot {} of '{}' holds block {}, which is not in '{}': clear the table before it is "
          "rebuilt, or check --empty and --key-bits",
          entries_[i].row, table_.array, block_text(key, dim), list.array);
    });
  }
  slots_by_header_ = device.upload_vector(slots);
  table_.slots_by_header = slots_by_header_.data<int32_t>();
}

}  // namespace gridscope
