// The fields of one instruction of machine code.
//
// NVIDIA does not document the encoding. From Volta on, an instruction has 128 bits, and the lowest
// 12 say which it is. A test compiles each kind for each architecture, and holds its users to that.
#pragma once

#include <algorithm>

#include "gpu/record/cubin.hpp"

namespace gridscope::record {

struct Instruction {
  static constexpr uint32_t size_bytes = 16;
  static constexpr uint32_t zero_register = 0xFF;
  static constexpr uint32_t always = 7;  // as a guard

  uint64_t low;
  uint64_t high;

  Instruction(std::string_view code, uint64_t at)
      : low(read_at<uint64_t>(code, at)), high(read_at<uint64_t>(code, at + 8)) {}

  uint32_t operation() const { return low & 0x1FF; }
  uint32_t form() const { return low >> 9 & 7; }  // where its operands are
  uint32_t guard() const { return low >> 12 & 15; }
  uint32_t target() const { return low >> 16 & 0xFF; }
  // Its register fields. Each counts only in some forms.
  uint32_t first() const { return low >> 24 & 0xFF; }
  uint32_t second() const { return low >> 32 & 0xFF; }
  uint32_t third() const { return high & 0xFF; }

  bool is_load() const { return operation() == 0x180 || operation() == 0x181; }
  bool is_store() const { return operation() == 0x185 || operation() == 0x186; }
  // For those two.
  uint32_t registers() const { return 1U << (std::max<uint32_t>(high >> 9 & 7, 4) - 4); }
  bool has_address_of(const Instruction& other) const {
    return ((low ^ other.low) & 0xFFFFFF00FF000000) == 0;  // a register and an offset
  }
};

}  // namespace gridscope::record
