// The layout of cudaMemsetParams, for showing it where CUDA's headers are not.
#pragma once

#include <array>

namespace gridscope {

struct NodeParameter {
  const char* type;
  const char* name;
  int offset_bytes;
};

// The CUDA back end asserts these against the real struct.
inline constexpr std::array<NodeParameter, 6> memset_node_parameters{
    {{"void*", "dst", 0},
     {"size_t", "pitch", 8},
     {"unsigned", "value", 16},
     {"unsigned", "elementSize", 20},
     {"size_t", "width", 24},
     {"size_t", "height", 32}}};
inline constexpr int memset_node_parameters_bytes = 40;

}  // namespace gridscope
