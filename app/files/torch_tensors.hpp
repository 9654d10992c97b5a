// Finds the tensors in the pickle of a PyTorch checkpoint, and names them by the way to them.
#pragma once

#include <optional>

#include "app/files/pickle.hpp"
#include "app/files/stored_array.hpp"

namespace gridscope {

// A block of bytes that the pickle refers to, and that lies elsewhere in the file.
struct TorchStorage {
  std::string key;
  int64_t item_bytes = 1;
  int64_t count = 0;
  std::string dtype;  // "float32"; "uint8" if the tensors say it themselves

  // Nothing for any other value.
  static std::optional<TorchStorage> of(const PickledValue& value);
};

// `source_for` gives a storage's bytes, or refuses. It is asked once for each.
ArrayFile tensors_in(const PickledValue& root, bool is_big_endian,
                     const std::function<ByteSource(const TorchStorage&)>& source_for);

}  // namespace gridscope
