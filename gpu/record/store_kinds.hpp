// Tells from a function's machine code what its stores do with the values that it has loaded. Two
// threads that each add 1 store equal values, and so do two that each set a flag if it is not set.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "gpu/record/conflicts.hpp"
#include "gpu/record/instruction.hpp"

namespace gridscope::record {

// The loads that each register's value follows from, as the code is read from top to bottom. What
// it does not know follows from all.
class ValueSources {
 public:
  using Loads = uint64_t;  // loads that are 64 instructions apart share a bit
  static constexpr Loads all = ~Loads{0};

  static Loads load_at(uint64_t at) { return Loads{1} << at / Instruction::size_bytes % 64; }

  Loads stored_by(const Instruction& store) const {
    Loads loads = 0;
    for (uint32_t i = 0; i < store.registers(); ++i) loads |= read(store, store.second() + i);
    return loads;
  }

  void follow(const Instruction& one, uint64_t at) {
    const Loads second = one.form() == 1                        ? read(one, one.second())
                         : one.form() >= 6 && has_uniform_data_ ? all
                                                                : 0;
    const Loads two = read(one, one.first()) | second;
    switch (one.operation()) {
      case 0x005:  // CS2R, S2R
      case 0x119:
        return write(one, 0);
      case 0x002:  // MOV, which in this form has a number of 64 bits
        return write(one, second, one.form() == 2 ? 2 : 1);
      case 0x182:  // LDC
        return write(one, read(one, one.first()));
      case 0x020:  // FMUL, FADD, VIADD
      case 0x021:
      case 0x036:
        return write(one, two);
      case 0x010:  // IADD3, LEA, LOP3, PRMT, SHF, FFMA, IMAD, HFMA2
      case 0x011:
      case 0x012:
      case 0x016:
      case 0x019:
      case 0x023:
      case 0x024:
      case 0x031:
      case 0x035:
        return write(one, two | read(one, one.third()));
      case 0x025:  // IMAD.WIDE
        return write(one, two | read(one, one.third()), 2);
      case 0x180:  // LD, LDG
      case 0x181:
        return write(one, load_at(at) | read(one, one.first()), one.registers());
      case 0x143:  // CALL, RET
      case 0x144:
      case 0x150:
        return values_.fill({});
      case 0x0C2:  // R2UR, REDUX
      case 0x1C2:
      case 0x1C4:
        has_uniform_data_ = true;
        return;
      default:
        if (!sets_no_register(one)) write(one, all, 4);
    }
  }

 private:
  struct Value {
    Loads loads = all;
    uint32_t guard = Instruction::always;  // under any other, it has an older value
  };

  static bool sets_no_register(const Instruction& one) {
    // FSETP, ISETP, PLOP3, DSETP, HSETP2, NOP, BAR, BSYNC, BSSY, BRA, EXIT, RED, LDCU, S2UR
    static constexpr std::array<uint32_t, 14> operations{0x00B, 0x00C, 0x01C, 0x02A, 0x034,
                                                         0x118, 0x11D, 0x141, 0x145, 0x147,
                                                         0x14D, 0x18E, 0x1AC, 0x1C3};
    const bool is_uniform = one.operation() >= 0x080 && one.operation() < 0x0C0;
    return is_uniform || one.is_store() || std::ranges::count(operations, one.operation()) != 0;
  }

  Loads read(const Instruction& one, uint32_t number) const {
    if (number >= Instruction::zero_register) return 0;
    const auto& [loads, guard] = values_[number];
    return guard == Instruction::always || guard == one.guard() ? loads : all;
  }
  void write(const Instruction& one, Loads loads, uint32_t count = 1) {
    for (uint32_t number = one.target();
         number < std::min(one.target() + count, Instruction::zero_register); ++number)
      values_[number] = {loads, one.guard()};
  }

  std::array<Value, Instruction::zero_register> values_{};
  bool has_uniform_data_ = false;  // a loaded value may be in a uniform register
};

// Where the store's own address is loaded, with no barrier in between.
inline std::optional<uint64_t> load_before(std::string_view code, uint64_t at) {
  constexpr uint64_t reach_bytes = uint64_t{128} * Instruction::size_bytes;
  const Instruction store(code, at);
  if (store.first() == Instruction::zero_register) return std::nullopt;
  for (uint64_t back = Instruction::size_bytes; back <= std::min(at, reach_bytes);
       back += Instruction::size_bytes) {
    const Instruction one(code, at - back);
    if (one.is_store()) continue;
    if (one.operation() == 0x11D || (one.target() & 0xFE) == store.first())
      break;  // BAR, or another address
    if (one.is_load() && one.has_address_of(store)) return at - back;
  }
  return std::nullopt;
}

struct KnownStore {
  uint32_t offset_bytes;
  uint32_t kind;  // of store_kind
};

// Those that are of any kind.
inline std::vector<KnownStore> stores_in(std::string_view code) {
  std::vector<KnownStore> stores;
  ValueSources sources;
  for (uint32_t at = 0; at < code.size(); at += Instruction::size_bytes) {
    const Instruction one(code, at);
    sources.follow(one, at);
    if (!one.is_store()) continue;
    const std::optional<uint64_t> load = load_before(code, at);
    const ValueSources::Loads own = load ? ValueSources::load_at(*load) : ValueSources::all;
    const uint32_t kind = (load ? store_kind::follows_load : 0) |
                          ((sources.stored_by(one) & own) == 0 ? store_kind::ignores_old_value : 0);
    if (kind != 0) stores.push_back({at, kind});
  }
  return stores;
}

}  // namespace gridscope::record
