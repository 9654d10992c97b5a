#include "app/workspace/grids/grid_index.hpp"

namespace gridscope {
namespace {

GridSource pool_of(const GridParts& parts, const ArrayViews& views) {
  std::vector<GridSource> pools;
  pools.reserve(parts.nodes.size());
  for (const std::string& name : parts.nodes) {
    pools.push_back(parts.makeup == GridMakeup::voxels
                        ? source_of_features(views(name), name, parts.options.dim)
                        : source_of_pool(views(name), name, parts.options));
  }
  GridSource source = joined(pools);
  source.blocks.cell_width = static_cast<float>(parts.cell_width);
  return source;
}

}  // namespace

BlockGrid shape_of_pool(const GridParts& parts, const ArrayViews& views) {
  return parts.makeup == GridMakeup::nanovdb ? BlockGrid{} : pool_of(parts, views).blocks;
}

GridIndex::GridIndex(Device& device, const GridParts& parts, const ArrayViews& views) {
  if (parts.makeup == GridMakeup::nanovdb) {
    tree_ = std::make_unique<VdbGrid>(device, views(parts.blocks), parts.blocks);
    findings_ = tree_->findings();
    return;
  }
  const BlockGrid shape = shape_of_pool(parts, views);
  if (!parts.hash.empty()) {
    table_ = std::make_unique<UserTableIndex>(
        device, views(parts.hash), parts.hash,
        parts.hash_slots.empty() ? std::nullopt : std::optional(views(parts.hash_slots)),
        parts.keys, shape.dim);
  }
  const BlockList list =
      table_ && parts.blocks.empty() ? table_->blocks()
      : parts.makeup == GridMakeup::voxels
          ? list_of_voxels(device, views(parts.blocks), parts.blocks, parts.columns, parts.batch)
          : list_of_blocks(device, views(parts.blocks), parts.blocks, shape.dim);
  blocks_ = std::make_unique<UserBlocks>(device, list, shape);
  findings_ = blocks_->findings();
  if (!table_) return;
  table_->check(device, list, shape.dim);
  std::ranges::copy(table_->findings(), std::back_inserter(findings_));
}

GridSource GridIndex::source(const GridParts& parts, const ArrayViews& views) const {
  if (tree_) return tree_->source(views(parts.blocks));
  GridSource source = pool_of(parts, views);
  source.blocks = blocks_->grid();
  source.is_table_borrowed = true;
  if (table_) source.user_table = table_->table();
  return source;
}

}  // namespace gridscope
