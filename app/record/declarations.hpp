// Arrays and textures for the workspace, from what the program said about its memory.
#pragma once

#include "app/record/regions.hpp"
#include "app/workspace/textures/textures.hpp"

namespace gridscope::record {

// Bytes, in rows if it has a pitch; for a CUDA array, its texels.
Array array_of(const Region& region);

// These two refuse what does not fit the region, or what gridscope cannot show.
Array array_of(const Region& region, const Shown& shown);
Texture texture_of(const Region& region, const TextureMade& made);

}  // namespace gridscope::record
