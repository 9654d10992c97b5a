// A texture as CUDA source code: its descriptions in both APIs, and a program that repeats a fetch.
#pragma once

#include "gpu/texture/explanation.hpp"

namespace gridscope {

enum class CudaApi { runtime, driver };
constexpr auto names_of(CudaApi) { return std::array{"runtime", "driver"}; }

// Statements that fill in the resource and texture descriptions and make the object. A CUDA array
// is allocated first, and is left to be filled; other resources expect `memory`, the allocation.
std::string description_source(const TextureDescription& description, CudaApi api);

// A whole program. It writes only the texels that the fetches read, so it is short for a texture of
// any size, and it exits with 0 if it gets the same bits. `description` has the requested sampler.
std::string reproduction_source(const TextureDescription& description,
                                std::span<const Explanation> fetches);

}  // namespace gridscope
