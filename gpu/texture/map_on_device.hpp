// Sends a short list to the device, runs a kernel over it, and brings a result back for each item.
#pragma once

#include "gpu/device/for_each.hpp"

namespace gridscope {

// `make_kernel` gets the addresses of the inputs and of the outputs.
template <class Out, class In, class MakeKernel>
std::vector<Out> map_on_device(Device& device, const std::vector<In>& inputs,
                               const MakeKernel& make_kernel) {
  static_assert(sizeof(In) % alignof(Out) == 0);
  const int64_t count = std::ssize(inputs);
  if (count == 0) return {};
  const int64_t input_bytes = count * int64_t{sizeof(In)};
  std::byte* scratch = device.scratch(input_bytes + count * int64_t{sizeof(Out)});
  auto* outputs = reinterpret_cast<Out*>(scratch + input_bytes);
  device.upload(scratch, {.width_bytes = input_bytes}, inputs.data());
  for_each(device, count, make_kernel(reinterpret_cast<const In*>(scratch), outputs));
  return device.download_vector(outputs, count);
}

}  // namespace gridscope
