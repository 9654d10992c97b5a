// One block, node or particle, named in a way that outlasts its place in memory.
#pragma once

#include <glm/vec3.hpp>

#include <array>
#include <cstdint>

namespace gridscope {

struct WorldPick {
  enum class Kind { nothing, block, node, particle };
  Kind kind = Kind::nothing;
  glm::ivec3 at{0};       // a block's or a node's coordinates
  uint32_t particle = 0;  // its id

  bool operator==(const WorldPick&) const = default;
};
constexpr auto names_of(WorldPick::Kind) {
  return std::array{"nothing", "block", "node", "particle"};
}

}  // namespace gridscope
