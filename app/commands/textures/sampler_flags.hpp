// A sampler as commands spell it: read from flags, and written back under the flags' names.
#pragma once

#include "app/commands/command.hpp"
#include "gpu/texture/description.hpp"

namespace gridscope {

// All but --normalized-coords, which is a switch when making a texture and on|off when changing
// one.
inline constexpr const char* sampler_flags =
    "[--filter point|linear] [--address wrap|clamp|mirror|border] [--border V,...] "
    "[--read element|normalized] [--mip-filter point|linear] [--lod-bias L] [--min-lod L] "
    "[--max-lod L] [--trilinear-optimization on|off]";

// The description's sampler, changed by the flags that are given.
Sampler sampler_from(const Arguments& arguments, const TextureDescription& description);

// Each value is what its flag would take, or a list of those for --border.
Json sampler_to_json(const Sampler& sampler, const TextureDescription& description);

}  // namespace gridscope
