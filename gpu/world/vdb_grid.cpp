#include "gpu/world/vdb_grid.hpp"

#include <unordered_set>

#include "gpu/core/error.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"
#include "gpu/world/user_blocks.hpp"

namespace gridscope {
namespace {

constexpr std::array level_names{"upper node", "lower node", "leaf"};
constexpr int32_t most_root_tiles = 1 << 16;
constexpr uint32_t most_channels = 256;

std::string text_of(const std::array<char, 256>& name) {
  std::string text(name.begin(), std::ranges::find(name, '\0'));
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '_');
  return text;
}

vdb::GridHeader header_of(Device& device, const ArrayView& buffer, const std::string& name) {
  const ByteRange span = buffer.layout.span();
  if (!buffer.layout.is_dense() || span.begin % vdb::alignment_bytes != 0) {
    refuse(
        "'{}' has gaps, or starts at byte {}; a NanoVDB buffer is dense, and aligned to {} bytes",
        name, format_count(span.begin), vdb::alignment_bytes);
  }
  vdb::GridHeader header{};
  device.download(&header, buffer.allocation + span.begin,
                  std::min<int64_t>(span.size(), sizeof header));
  if (!std::string_view(header.magic.data(), 8).starts_with("NanoVDB")) {
    refuse(
        "'{}' starts with {}, and a NanoVDB buffer with the letters NanoVDB; make a `view` at its "
        "offset",
        name, format_hex(std::as_bytes(std::span(header.magic))));
  }
  if (!header.is_known()) {
    refuse("'{}' is no grid of NanoVDB's version {}; if it holds a whole .nvdb file, `open` that",
           name, vdb::major_version);
  }
  constexpr uint64_t most_bytes = uint64_t{INT32_MAX} * vdb::alignment_bytes;
  if (header.size_bytes < vdb::headers_bytes ||
      header.size_bytes > std::min<uint64_t>(span.size(), most_bytes)) {
    refuse("the grid in '{}' says that it has {} bytes; the array has {}, and a grid from {} to {}",
           name, header.size_bytes, format_count(span.size()), vdb::headers_bytes,
           format_bytes(most_bytes));
  }
  return header;
}

// Calls visit(number) for each bit that is set.
void each_bit(std::span<const std::byte> mask, const auto& visit) {
  for (int32_t first = 0; first < std::ssize(mask) * 8; first += 64) {
    for (uint64_t word = load_bits(Scalar::u64, &mask[first / 8]); word != 0; word &= word - 1)
      visit(first + std::countr_zero(word));
  }
}

}  // namespace

class VdbGrid::Walker {
 public:
  Walker(VdbGrid& grid, Device& device, const ArrayView& buffer, const vdb::GridHeader& header)
      : grid_(grid),
        tree_(grid.grid_.tree),
        device_(device),
        start_bytes_(buffer.layout.offset_bytes),
        bytes_(buffer.allocation + start_bytes_),
        size_bytes_(static_cast<int64_t>(header.size_bytes)) {}

  void walk() {
    const auto header = read<vdb::TreeHeader>(sizeof(vdb::GridHeader));
    for (const int level : {vdb::upper, vdb::lower, vdb::leaf}) find_section(header, level);
    if (!find_root(header)) return;
    const vdb::NodeSizes& sizes = tree_.sizes;
    const std::vector<std::byte> tiles = device_.download_vector(
        bytes_ + tree_.tile_at(0), int64_t{tree_.root_tiles} * sizes.tile_bytes);
    std::unordered_set<uint64_t> seen;
    for (int32_t i = 0; i < tree_.root_tiles; ++i) {
      const std::byte* tile = &tiles[int64_t{i} * sizes.tile_bytes];
      const uint64_t key = load_bits(Scalar::u64, tile);
      const glm::ivec3 first(glm::uvec3(key >> 42, key >> 21, key) << 12U);
      const int64_t at = tree_.tile_at(i);
      const auto offset = static_cast<int64_t>(load_bits(Scalar::u64, tile + vdb::tile_child_at));
      if (vdb::root_key_of(first) != key || !seen.insert(key).second) {
        note("vdb-bad-key", at,
             fmt::format("tile {} of the root has the key {:#x}, which no search finds", i, key));
      } else if (offset != 0) {
        enter(vdb::upper, first, tree_.root_bytes, offset, at + vdb::tile_child_at);
      } else if (load_bits(Scalar::u32, tile + vdb::tile_active_at) != 0 &&
                 is_in_range(first, at)) {
        add_tile({first, 1 << vdb::side_bits(vdb::upper), at + sizes.tile_value_at});
      }
    }
  }

  // Those of an index grid that have a value for each index.
  void find_channels(const vdb::GridHeader& header) {
    const int64_t count = std::min(header.channel_count, most_channels);
    if (count == 0 || grid_.values_.packing < vdb::Packing::index) return;
    if (!fits(header.channels_bytes, count * sizeof(vdb::Channel))) {
      return note_offset(offsetof(vdb::GridHeader, channels_bytes), "the list of channels",
                         header.channels_bytes);
    }
    for (int64_t i = 0; i < count; ++i) {
      const int64_t at = header.channels_bytes + i * int64_t{sizeof(vdb::Channel)};
      const auto channel = read<vdb::Channel>(at);
      const auto kind = vdb::kind_of(channel.value_type);
      if (!kind || kind->packing != vdb::Packing::plain || channel.count == 0 ||
          channel.count < header.value_count)
        continue;
      const auto limit = static_cast<uint64_t>(size_bytes_);
      if (channel.count > limit || static_cast<uint64_t>(channel.offset_bytes) > limit ||
          !fits(at + channel.offset_bytes, channel.count * kind->size_bytes())) {
        note_offset(at, fmt::format("channel {}", i), channel.offset_bytes);
        continue;
      }
      std::string name = text_of(channel.name);
      if (name.empty() || name == "value" ||
          std::ranges::count(grid_.channels_, name, &Channel::name) != 0)
        name = fmt::format("channel{}", i);
      grid_.channels_.push_back(
          {name, *kind, at + channel.offset_bytes, static_cast<int64_t>(channel.count)});
    }
  }

  uint8_t flags_of_leaf(int64_t at) { return read<uint8_t>(at + vdb::leaf_flags_at); }

  std::vector<BlockKey> keys;
  std::vector<int32_t> slots;

 private:
  template <class T>
  T read(int64_t offset_bytes) {
    T value;
    device_.download(&value, bytes_ + offset_bytes, sizeof value);
    return value;
  }
  bool fits(int64_t offset_bytes, int64_t size_bytes) const {
    return offset_bytes >= vdb::headers_bytes && offset_bytes <= size_bytes_ - size_bytes;
  }
  // Of a level's first node or of the root; -1 where none of that size can be.
  int64_t first_of(const vdb::TreeHeader& header, int position, int64_t size_bytes) const {
    const int64_t first =
        std::min(header.firsts_bytes.at(position), size_bytes_) + int64_t{sizeof(vdb::GridHeader)};
    return fits(first, size_bytes) && first % vdb::alignment_bytes == 0 ? first : -1;
  }
  bool has_own_widths() const {
    return grid_.values_.packing == vdb::Packing::quantised && grid_.values_.code_bits == 0;
  }

  // One finding of each kind, about the first.
  void note(const char* kind, int64_t at, const std::string& what) {
    const auto same = std::ranges::find(grid_.findings_, kind, &Finding::kind);
    if (same != grid_.findings_.end()) {
      ++same->count;
      return;
    }
    grid_.findings_.push_back({.kind = kind,
                               .severity = Severity::error,
                               .message = fmt::format("in '{}' at byte {}, {}: what lies below it "
                                                      "is left out; look for what wrote that byte",
                                                      grid_.name_, format_count(at), what),
                               .subject = grid_.name_,
                               .offset_bytes = start_bytes_ + at});
  }
  void note_offset(int64_t at, const std::string& what, int64_t offset_bytes) {
    note("vdb-bad-offset", at,
         fmt::format("the offset of {} is {}, and none starts there", what, offset_bytes));
  }

  void find_section(const vdb::TreeHeader& header, int level) {
    const int position = vdb::leaf - level;
    const int64_t count = header.node_counts.at(position);
    const int64_t node_bytes = tree_.sizes.nodes_bytes.at(level);
    if (count == 0) return;
    const int64_t first = first_of(header, position, count * node_bytes);
    if (first < 0) {
      return note(
          "vdb-bad-offset", int64_t{sizeof(vdb::GridHeader)} + 8 * position,
          fmt::format("{} × {} bytes for each {} at the offset {} do not fit the grid's {} bytes",
                      format_count(count), format_count(node_bytes), level_names.at(level),
                      header.firsts_bytes.at(position), format_count(size_bytes_)));
    }
    tree_.sections.at(level) =
        level == vdb::leaf && has_own_widths()
            ? vdb::Tree::Section{first, size_bytes_ - node_bytes, vdb::alignment_bytes}
            : vdb::Tree::Section{first, first + (count - 1) * node_bytes, node_bytes};
  }

  bool find_root(const vdb::TreeHeader& header) {
    const vdb::NodeSizes& sizes = tree_.sizes;
    const int64_t root = first_of(header, 3, sizes.root_bytes);
    if (root < 0) {
      note_offset(sizeof(vdb::GridHeader) + 24, "the root", header.firsts_bytes[3]);
      return false;
    }
    const int64_t count = read<uint32_t>(root + vdb::root_count_at);
    if (count > most_root_tiles || !fits(root, sizes.root_bytes + count * sizes.tile_bytes)) {
      note("vdb-bad-offset", root + vdb::root_count_at,
           fmt::format("the root has {} tiles, which is over {} or more than fit",
                       format_count(count), format_count(most_root_tiles)));
      return false;
    }
    tree_.root_bytes = root;
    tree_.root_tiles = static_cast<int32_t>(count);
    return true;
  }

  bool is_in_range(glm::ivec3 first, int64_t at) {
    if (has_key(first >> 3)) return true;
    note("block-out-of-range", at,
         fmt::format(
             "a node starts at voxel ({}, {}, {}), and gridscope shows those within {} of zero",
             first.x, first.y, first.z, format_count(8 * key_bias)));
    return false;
  }

  void add_tile(const ActiveTile& tile) {
    grid_.facts_->tiles.push_back(tile);
    grid_.bounds_.add(grid_.grid_.box_of_nodes(tile.first, glm::ivec3(tile.side)));
  }

  // False if it is a second way to the node, which could make a small buffer a huge tree.
  bool claim(int level, int64_t node) {
    const vdb::Tree::Section& section = tree_.sections.at(level);
    std::vector<bool>& reached = reached_.at(level);
    reached.resize((section.last_bytes - section.first_bytes) / section.step_bytes + 1);
    const int64_t number = (node - section.first_bytes) / section.step_bytes;
    if (reached[number]) return false;
    reached[number] = true;
    return true;
  }

  // Only a leaf near the end can be too wide for the buffer.
  bool has_room_for_codes(int64_t node) {
    const auto fits_with = [&](int bits) { return fits(node, vdb::leaf_codes_at + 64 * bits); };
    return !has_own_widths() || fits_with(16) ||
           fits_with(1 << std::min(flags_of_leaf(node) >> 5, 4));
  }

  void enter(int level, glm::ivec3 first, int64_t parent, int64_t offset_bytes, int64_t at) {
    const int64_t node = tree_.child(level, parent, offset_bytes);
    const auto named = [&] {
      return fmt::format("the {} at ({}, {}, {})", level_names.at(level), first.x, first.y,
                         first.z);
    };
    if (node < 0 || (level == vdb::leaf && !has_room_for_codes(node)))
      return note_offset(at, named(), offset_bytes);
    if (!claim(level, node))
      return note(
          "vdb-shared-node", at,
          fmt::format("the offset of {} leads to a node that has a parent already", named()));
    if (!is_in_range(first, at)) return;
    const Bounds box = grid_.grid_.box_of_nodes(first, glm::ivec3(1 << vdb::side_bits(level)));
    if (level != vdb::leaf) {
      grid_.facts_->boxes.at(level).push_back(box);
      return visit(level, first, node);
    }
    if (std::ssize(keys) == max_user_nodes / vdb::entry_count(vdb::leaf))
      refuse("'{}' has over {} leaves, which is the limit", grid_.name_,
             format_count(std::ssize(keys)));
    keys.push_back(key_of(first >> 3));
    slots.push_back(static_cast<int32_t>(node / vdb::alignment_bytes));
    grid_.bounds_.add(box);
  }

  void visit(int level, glm::ivec3 first, int64_t node) {
    stop_if_cancelled();
    std::vector<std::byte>& bytes = nodes_.at(level);
    bytes.resize(tree_.sizes.nodes_bytes.at(level));
    device_.download(bytes.data(), bytes_ + node, std::ssize(bytes));
    const auto mask = [&](int at) {
      return std::span(bytes).subspan(at, vdb::entry_count(level) / 8);
    };
    const auto entry_at = [&](int32_t entry) {
      return tree_.sizes.tables_at.at(level) + int64_t{entry} * tree_.sizes.entry_bytes;
    };
    each_bit(mask(vdb::active_mask_at(level)), [&](int32_t entry) {
      if (vdb::bit_at(&bytes[vdb::child_mask_at(level)], entry)) return;
      add_tile({first + vdb::corner_of(level, entry), 1 << vdb::side_bits(level + 1),
                node + entry_at(entry)});
    });
    each_bit(mask(vdb::child_mask_at(level)), [&](int32_t entry) {
      enter(level + 1, first + vdb::corner_of(level, entry), node,
            static_cast<int64_t>(load_bits(Scalar::u64, &bytes[entry_at(entry)])),
            node + entry_at(entry));
    });
  }

  VdbGrid& grid_;
  vdb::Tree& tree_;
  Device& device_;
  int64_t start_bytes_;  // in the allocation
  const std::byte* bytes_;
  int64_t size_bytes_;
  std::array<std::vector<bool>, 3> reached_;
  std::array<std::vector<std::byte>, 2> nodes_;  // the one that is being visited, by level
};

VdbGrid::VdbGrid(Device& device, const ArrayView& buffer, const std::string& name) : name_(name) {
  const vdb::GridHeader header = header_of(device, buffer, name);
  const std::optional<vdb::ValueKind> kind = vdb::kind_of(header.value_type);
  if (!kind)
    refuse("'{}' holds indices of points or an unknown kind of value, NanoVDB's type {}", name,
           header.value_type);
  *facts_ = {text_of(header.name),
             kind->name,
             static_cast<vdb::GridClass>(header.grid_class <= 2 ? header.grid_class : 0),
             header.matrix,
             header.translation,
             header.voxel_size};
  const double width = std::abs(header.voxel_size[0]);
  grid_ = {.side = glm::ivec3(8),
           .cell_width = width >= 1e-9 && width <= 1e6 ? static_cast<float>(width) : 1,
           .tree = {.sizes = vdb::NodeSizes::of(*kind)}};
  const int64_t size = kind->size_bytes();
  values_ = {.slot_stride_bytes = vdb::alignment_bytes,
             .node_strides_bytes = {64 * size, 8 * size, size},
             .lane_stride_bytes = size_of(kind->scalar),
             .scalar = kind->scalar,
             .lanes = kind->lanes,
             .packing = kind->packing,
             .code_bits = kind->code_bits};
  Walker walker(*this, device, buffer, header);
  walker.walk();
  walker.find_channels(header);
  // Before version 32.5 there was one kind of index grid, whose leaves said what they counted.
  if (kind->packing == vdb::Packing::index && (header.version >> 10 & 2047) < 5) {
    values_.first_index_at += 8;
    if (!walker.slots.empty() &&
        (walker.flags_of_leaf(walker.slots[0] * vdb::alignment_bytes) & 16) != 0)
      values_.packing = vdb::Packing::active_index;
  }
  if (bounds_.empty()) bounds_ = grid_.box_of(glm::ivec3(0));

  grid_.slot_count = grid_.count = static_cast<int32_t>(walker.keys.size());
  std::vector<HashSlot> table(std::bit_ceil(std::max(2U * grid_.count, 16U)));
  grid_.table = {table.data(), static_cast<int32_t>(table.size())};
  for (int32_t header_id = 0; header_id < grid_.count; ++header_id) {
    const BlockKey key = walker.keys[header_id];
    grid_.table.last_slot(grid_.table.probe(key)) = {key, header_id};
  }
  table_ = device.upload_vector(table);
  keys_ = device.upload_vector(walker.keys);
  slots_ = device.upload_vector(walker.slots);
  grid_.table.slots = table_.data<HashSlot>();
  grid_.keys = keys_.data<BlockKey>();
  grid_.slots = slots_.data<int32_t>();
}

GridSource VdbGrid::source(const ArrayView& buffer) const {
  const std::byte* bytes = buffer.allocation + buffer.layout.offset_bytes;
  FieldBytes values = values_;
  values.first =
      bytes + (values.packing == vdb::Packing::plain ? grid_.tree.sizes.tables_at[vdb::leaf] : 0);
  GridSource source{.blocks = grid_,
                    .pools = {{name_, buffer.allocation, values}},
                    .fields = {{.name = "value", .values = {values}}},
                    .x_slowest = true,
                    .tree = facts_,
                    .is_table_borrowed = true};
  source.blocks.tree.bytes = bytes;
  for (const Channel& channel : channels_) {
    values.scalar = channel.kind.scalar;
    values.lanes = channel.kind.lanes;
    values.lane_stride_bytes = size_of(values.scalar);
    values.rows = bytes + channel.offset_bytes;
    values.row_count = channel.count;
    values.row_bytes = channel.kind.size_bytes();
    source.fields.push_back({.name = channel.name, .values = {values}});
  }
  return source;
}

}  // namespace gridscope
