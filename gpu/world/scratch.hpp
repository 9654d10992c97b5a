// Device memory that is kept from one frame to the next, and grows when it must.
#pragma once

#include "gpu/device/device.hpp"

namespace gridscope {

template <class T>
class Scratch {
 public:
  // The contents are undefined.
  T* reserve(Device& device, int64_t count) {
    const int64_t size_bytes = count * sizeof(T);
    if (buffer_.size_bytes() < size_bytes) {
      buffer_ = {};
      buffer_ = device.allocate(size_bytes + size_bytes / 4);
    }
    return buffer_.data<T>();
  }
  // With every bit set.
  T* blank(Device& device, int64_t count) {
    T* data = reserve(device, count);
    device.fill(data, 0xFF, count * sizeof(T));
    return data;
  }
  T* holding(Device& device, const std::vector<T>& values) {
    T* data = reserve(device, std::ssize(values));
    device.upload(data, {.width_bytes = std::ssize(values) * int64_t{sizeof(T)}}, values.data());
    return data;
  }

 private:
  Buffer buffer_;
};

}  // namespace gridscope
