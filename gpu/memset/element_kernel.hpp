// The simple kernels that graph nodes run: one thread for each element of an array.
#pragma once

#include "gpu/core/layout.hpp"
#include "gpu/core/scalar.hpp"

namespace gridscope {

enum class KernelOp : uint8_t {
  fill,  // out = value
  iota,  // out = value + the scalar's position in logical order
  add,   // out = in + value
  scale  // out = in × value
};
constexpr auto names_of(KernelOp) { return std::array{"fill", "iota", "add", "scale"}; }

GS_HD constexpr bool reads_input(KernelOp op) { return op >= KernelOp::add; }

// Plain data, so kernels take it by value. Arithmetic is on integers, which wrap, float or double.
struct ElementKernel {
  KernelOp op = KernelOp::fill;
  Scalar scalar = Scalar::f32;
  int lanes = 1;
  uint64_t value_bits = 0;
  const std::byte* in = nullptr;  // allocations
  std::byte* out = nullptr;
  Layout in_layout;
  Layout out_layout;

  GS_HD void operator()(int64_t flat) const {
    const int size = size_of(scalar);
    const std::byte* from = reads_input(op) ? in + in_layout.offset_of_flat(flat) : nullptr;
    std::byte* to = out + out_layout.offset_of_flat(flat);
    for (int lane = 0; lane < lanes; ++lane) {
      const uint64_t input = from != nullptr ? load_bits(scalar, from + lane * size) : 0;
      const uint64_t bits = result(input, flat * lanes + lane);
      // A byte at a time, since views may be misaligned.
      for (int i = 0; i < size; ++i) to[lane * size + i] = static_cast<std::byte>(bits >> 8 * i);
    }
  }

 private:
  template <class T, class Bits>
  GS_HD uint64_t compute(uint64_t input, int64_t position) const {
    const T value = std::bit_cast<T>(static_cast<Bits>(value_bits));
    const T x = op == KernelOp::iota ? static_cast<T>(position)
                                     : std::bit_cast<T>(static_cast<Bits>(input));
    return std::bit_cast<Bits>(op == KernelOp::scale ? x * value : x + value);
  }

  GS_HD uint64_t result(uint64_t input, int64_t position) const {
    if (op == KernelOp::fill) return value_bits;
    if (scalar == Scalar::f32) return compute<float, uint32_t>(input, position);
    if (scalar == Scalar::f64) return compute<double, uint64_t>(input, position);
    return compute<uint64_t, uint64_t>(input, position);
  }
};

}  // namespace gridscope
