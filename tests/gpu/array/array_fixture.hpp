// Arrays on the device under test, made from host values.
#pragma once

#include "gpu/array/array_view.hpp"
#include "gpu/core/progress.hpp"
#include "tests/support/each_device.hpp"

namespace gridscope {

class ArrayFixture : public OnEachDevice {
 protected:
  // Dense; of rank 1 unless a shape is given.
  template <class T>
  ArrayView array_of(const char* type_name, const std::vector<T>& values, Index shape = {}) {
    const Buffer& buffer = buffers_.emplace_back(device().upload_vector(values));
    const Type type = Type::parse(type_name);
    if (shape.empty()) shape = {buffer.size_bytes() / type.size_bytes()};
    return {buffer.data(), buffer.size_bytes(), type, Layout::dense(type.size_bytes(), shape)};
  }

  // Every byte is `byte`.
  ArrayView filled(const char* type_name, const Index& shape, uint8_t byte) {
    const Type type = Type::parse(type_name);
    const Layout layout = Layout::dense(type.size_bytes(), shape);
    const Buffer& buffer = buffers_.emplace_back(device().allocate(layout.span().end));
    device().fill(buffer.data(), byte, buffer.size_bytes());
    return {buffer.data(), buffer.size_bytes(), type, layout};
  }

  template <class T>
  void poke(const ArrayView& array, const Index& index, T value) {
    device().upload(array.allocation, {array.layout.offset_of(index), sizeof value}, &value);
  }

  static ArrayView restrided(ArrayView array, const Index& shape, const Index& strides,
                             int64_t offset_bytes = 0) {
    array.layout = Layout::strided(array.type.size_bytes(), shape, strides, offset_bytes);
    return array;
  }

  Progress progress;

 private:
  std::vector<Buffer> buffers_;
};

}  // namespace gridscope
