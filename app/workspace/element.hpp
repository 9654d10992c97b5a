// One element of an array on the host: its bytes, its values and who wrote it.
#pragma once

#include "app/workspace/engine.hpp"

namespace gridscope {

struct Element {
  Index index;
  int64_t offset_bytes = 0;  // in the allocation
  std::vector<std::byte> bytes;
  std::vector<Number> lanes;
  bool written = false;                 // every byte of every lane
  bool is_unknown = false;              // a recording did not capture some of them
  std::shared_ptr<const Event> writer;  // the latest to write any of them; may be null
};

Element read_element(Engine& engine, const Array& array, int64_t flat);

// Dense elements from scalars in logical order, up to the last byte given. Padding in a struct is
// 0xCD.
std::vector<std::byte> encode_scalars(const Type& type, std::span<const std::string> scalars);

}  // namespace gridscope
