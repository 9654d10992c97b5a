#include "app/files/nanovdb_builder.hpp"

#include <algorithm>

namespace gridscope {
namespace {

void set_bit(std::byte* mask, int32_t number) { mask[number / 8] |= std::byte{1} << number % 8; }

template <class T>
void store_at(std::vector<std::byte>& bytes, int64_t offset_bytes, const T& value) {
  std::memcpy(&bytes[offset_bytes], &value, sizeof value);
}

}  // namespace

vdb::GridHeader NanoVdbBuilder::header_for(std::string_view name, uint32_t value_type,
                                           vdb::GridClass grid_class, double voxel_size) {
  vdb::GridHeader header{.voxel_size = {voxel_size, voxel_size, voxel_size},
                         .grid_class = static_cast<uint32_t>(grid_class),
                         .value_type = value_type};
  name.copy(header.name.data(), header.name.size() - 1);
  for (const int diagonal : {0, 4, 8}) {
    header.matrix.at(diagonal) = voxel_size;
    header.inverse.at(diagonal) = 1 / voxel_size;
  }
  return header;
}

NanoVdbBuilder::NanoVdbBuilder(const vdb::GridHeader& header, const void* background)
    : header_(header),
      kind_(vdb::value_kinds.at(header.value_type)),
      sizes_(vdb::NodeSizes::of(kind_)),
      background_(static_cast<const std::byte*>(background),
                  static_cast<const std::byte*>(background) + kind_.size_bytes()) {
  constexpr uint32_t is_breadth_first = 1 << 5;
  std::string_view("NanoVDB0").copy(header_.magic.data(), header_.magic.size());
  header_.checksum = ~uint64_t{0};  // none
  header_.version = vdb::major_version << 21 | 3 << 10;
  header_.flags = is_breadth_first;
  header_.grid_count = 1;
  header_.taper = 1;
  auto* next = std::ranges::copy(header_.matrix, header_.float_map.begin()).out;
  *std::ranges::copy(header_.translation, std::ranges::copy(header_.inverse, next).out).out = 1;
}

NanoVdbBuilder::Bytes& NanoVdbBuilder::add_node(int level, glm::ivec3 voxel) {
  Bytes& node = nodes_.at(level).emplace_back(sizes_.nodes_bytes.at(level));
  store_at(node, 0, voxel & -(1 << vdb::side_bits(level)));
  for (int32_t entry = 0; level != vdb::leaf && entry < vdb::entry_count(level); ++entry)
    std::ranges::copy(background_, &node[sizes_.tables_at.at(level) + entry * sizes_.entry_bytes]);
  return node;
}

NanoVdbBuilder::Bytes& NanoVdbBuilder::node_at(int level, glm::ivec3 voxel) {
  const int64_t next = std::ssize(nodes_.at(level));
  if (level == vdb::upper) {
    int64_t& child = root_[vdb::root_key_of(voxel)].child;
    if (child >= 0) return nodes_[level][child];
    child = next;
    return add_node(level, voxel);
  }
  Bytes& parent = node_at(level - 1, voxel);
  const int32_t entry = vdb::entry_of(level - 1, voxel);
  const int64_t at = sizes_.tables_at.at(level - 1) + int64_t{entry} * sizes_.entry_bytes;
  std::byte* children = &parent[vdb::child_mask_at(level - 1)];
  if (vdb::bit_at(children, entry)) return nodes_.at(level)[load_bits(Scalar::u64, &parent[at])];
  set_bit(children, entry);
  store_at(parent, at, next);
  return add_node(level, voxel);
}

NanoVdbBuilder::Leaf NanoVdbBuilder::add_leaf(glm::ivec3 first) {
  Bytes& leaf = node_at(vdb::leaf, first);
  return {&leaf[vdb::active_mask_at(vdb::leaf)],
          &leaf[kind_.packing == vdb::Packing::plain ? sizes_.tables_at[vdb::leaf]
                                                     : vdb::leaf_extra_at]};
}

void NanoVdbBuilder::add_tile(int level, glm::ivec3 first, const void* value, bool is_active) {
  const std::span bytes(static_cast<const std::byte*>(value), background_.size());
  if (level == vdb::upper) {
    root_[vdb::root_key_of(first)] = {-1, is_active, {bytes.begin(), bytes.end()}};
    return;
  }
  Bytes& parent = node_at(level - 1, first);
  const int32_t entry = vdb::entry_of(level - 1, first);
  std::ranges::copy(bytes, &parent[sizes_.tables_at.at(level - 1) + entry * sizes_.entry_bytes]);
  if (is_active) set_bit(&parent[vdb::active_mask_at(level - 1)], entry);
}

int64_t NanoVdbBuilder::first_of(int level) const {
  int64_t at = vdb::headers_bytes + sizes_.root_bytes + std::ssize(root_) * sizes_.tile_bytes;
  for (int above = 0; above < level; ++above)
    at += std::ssize(nodes_.at(above)) * sizes_.nodes_bytes.at(above);
  return at;
}

int64_t NanoVdbBuilder::size_bytes() const { return first_of(vdb::leaf + 1); }

void NanoVdbBuilder::write(const std::function<void(std::span<const std::byte>)>& take) const {
  const auto place_of = [&](int level, int64_t number) {
    return first_of(level) + number * sizes_.nodes_bytes.at(level);
  };
  Bytes start(first_of(vdb::upper));
  vdb::GridHeader header = header_;
  header.channels_bytes = size_bytes();
  header.size_bytes = size_bytes();
  vdb::TreeHeader tree{.firsts_bytes = {0, 0, 0, sizeof tree}};
  for (const int level : {vdb::upper, vdb::lower, vdb::leaf}) {
    tree.firsts_bytes.at(vdb::leaf - level) = first_of(level) - int64_t{sizeof header};
    tree.node_counts.at(vdb::leaf - level) = nodes_.at(level).size();
  }
  store_at(start, 0, header);
  store_at(start, sizeof header, tree);
  constexpr int64_t root = vdb::headers_bytes;
  store_at(start, root + vdb::root_count_at, static_cast<uint32_t>(root_.size()));
  std::ranges::copy(background_, &start[root + sizes_.background_at]);
  int64_t at = root + sizes_.root_bytes;
  for (const auto& [key, tile] : root_) {
    store_at(start, at, key);
    store_at(start, at + vdb::tile_child_at,
             tile.child < 0 ? 0 : place_of(vdb::upper, tile.child) - root);
    store_at(start, at + vdb::tile_active_at, uint32_t{tile.is_active});
    std::ranges::copy(tile.value, &start[at + sizes_.tile_value_at]);
    at += sizes_.tile_bytes;
  }
  take(start);
  for (const int level : {vdb::upper, vdb::lower}) {
    for (Bytes node : nodes_.at(level)) {
      for (int32_t entry = 0; entry < vdb::entry_count(level); ++entry) {
        if (!vdb::bit_at(&node[vdb::child_mask_at(level)], entry)) continue;
        const int64_t entry_at = sizes_.tables_at.at(level) + int64_t{entry} * sizes_.entry_bytes;
        store_at(
            node, entry_at,
            place_of(level + 1, static_cast<int64_t>(load_bits(Scalar::u64, &node[entry_at]))) -
                at);
      }
      take(node);
      at += std::ssize(node);
    }
  }
  for (const Bytes& leaf : nodes_[vdb::leaf]) take(leaf);
}

}  // namespace gridscope
