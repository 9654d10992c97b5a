// What is drawn over the pictures of a hash table and a node pool.
#pragma once

#include "app/ui/grids/world_overlay.hpp"

namespace gridscope {

void draw_memory_headings(const Area& picture, const GridPicture& painted,
                          const GridSource& source);

// Outlines the slots that a search for the block reads, and its slot in the pool. With `from`, the
// block's place in the world, curves lead from there through both.
void draw_memory_marks(const Area& picture, const GridLayout& layout, const GridSource& source,
                       const BlockProbe& probe, Rgba color, std::optional<ImVec2> from);

}  // namespace gridscope
