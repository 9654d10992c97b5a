// Finds the kinds of instruction in a kernel's machine code that hooks do not report, or that only
// newer libraries report in full. Verdicts claim nothing that depends on those.
#pragma once

#include <map>
#include <string>

#include "gpu/record/call_graph.hpp"
#include "gpu/record/store_kinds.hpp"

namespace gridscope::record {

namespace trait {
inline constexpr uint32_t fences = 1;
inline constexpr uint32_t strong_accesses = 2;  // volatile, or atomic loads and stores
inline constexpr uint32_t dropped_exchanges = 4;
inline constexpr uint32_t zero_fills = 8;  // cp.async with a source size
inline constexpr uint32_t textures = 16;
inline constexpr uint32_t surfaces = 32;
inline constexpr uint32_t tensor_loads = 64;
inline constexpr uint32_t tensor_stores = 128;
inline constexpr uint32_t addresses = 256;         // numbers that could be the high half of one
inline constexpr uint32_t launches = 512;          // other kernels, for all that the module shows
inline constexpr uint32_t atomics = 1024;          // that give a result
inline constexpr uint32_t barrier_objects = 2048;  // or a cluster's barrier
inline constexpr uint32_t constants = 4096;        // reads of __constant__ variables
inline constexpr uint32_t frees = 8192;            // memory of the device's heap
inline constexpr uint32_t unoptimised = 16384;     // it has exchanges, and -G drops no result
// All that code from before Volta, which is not decoded, could have.
inline constexpr uint32_t undecoded = fences | strong_accesses | textures | surfaces | addresses;
}  // namespace trait

// CUDA maps its allocations near the top of the 47 bits of address that a process has.
constexpr bool may_be_half_an_address(uint64_t number) {
  return number >= 0x7000 && number < 0x7FFF;
}

inline uint32_t trait_of(const Instruction& one, uint32_t architecture, bool is_unoptimised) {
  const auto [low, high] = one;
  const uint32_t operation = one.operation();
  const uint64_t ordering = high >> 13 & 15;
  const bool has_result = one.target() != Instruction::zero_register;
  const bool has_immediate = one.form() == 4 && operation < 0x100;
  if (has_immediate && may_be_half_an_address(low >> 32)) return trait::addresses;
  const bool has_constant = (one.form() == 3 || one.form() == 5) &&
                            (operation < 0x100 || operation == 0x182 || operation == 0x1AC);
  if (has_constant && (low >> 54 & 31) == 3) return trait::constants;  // the bank of variables
  switch (operation) {
    case 0x192:  // MEMBAR. With -G every kernel ends in one of this scope, for the debugger.
      return (high >> 12 & 7) != 5 ? trait::fences : 0;
    case 0x180:  // LD, LDG, ST, STG
    case 0x181:
    case 0x185:
    case 0x186:
      return ordering >= (architecture < 80 ? 8 : 5) ? trait::strong_accesses : 0;
    case 0x18A:  // ATOM, ATOMG
    case 0x1A8:
      if ((high >> 23 & 15) == 8 && (!has_result || is_unoptimised))  // EXCH
        return trait::dropped_exchanges | (has_result ? trait::atomics | trait::unoptimised : 0);
      [[fallthrough]];
    case 0x18B:  // CAS
    case 0x1A9:
      return has_result ? trait::atomics : 0;
    case 0x1A7:  // SYNCS, UCGABAR. Before these, a barrier object had a fence.
    case 0x1C7:
      return architecture >= 90 ? trait::barrier_objects : 0;
    case 0x1AE:  // LDGSTS
      return (high >> 18 & 1) != 0 ? trait::zero_fills : 0;
    case 0x1B4:  // UTMALDG
      return architecture >= 90 ? trait::tensor_loads : 0;
    case 0x1B5:  // UTMASTG, UTMAREDG
    case 0x1B6:
      return architecture >= 90 ? trait::tensor_stores : 0;
    default:
      if (operation >= 0x160 && operation <= 0x16D) return trait::textures;   // TEX to TXD
      return operation >= 0x193 && operation <= 0x1A0 ? trait::surfaces : 0;  // SUATOM to SURED
  }
}

class ModuleTraits {
 public:
  ModuleTraits() = default;
  // A file that makes no sense counts as undecoded.
  explicit ModuleTraits(const Cubin& cubin) {
    if (cubin.sections.empty() || cubin.architecture < 70) return;
    shared_ = 0;
    const bool is_unoptimised = !cubin.section(".nv_debug_info_reg_sass").empty();
    std::map<std::string_view, uint32_t> functions;
    for (const auto& [name, bytes] : cubin.sections) {
      if (name.starts_with(".text.__cudaCDP")) shared_ |= trait::launches;
      if (constexpr std::string_view start = ".nv.constant0."; name.starts_with(start))
        kernels_.emplace(name.substr(start.size()), 0);  // only a kernel has parameters there
      if (constexpr std::string_view start = ".text."; name.starts_with(start)) {
        const std::string_view function = name.substr(start.size());
        functions[function] |= decode(bytes, cubin.architecture, is_unoptimised);
        if (auto stores = stores_in(bytes); !stores.empty())
          stores_.emplace(function, std::move(stores));
      }
      if (constexpr std::string_view start = ".nv.constant2."; name.starts_with(start))
        functions[name.substr(start.size())] |= search_literals(bytes);
    }
    const CallGraph calls(cubin);
    if (calls.is_known()) functions["free"] |= trait::frees;
    calls.hand_up(functions);
    for (const auto& [name, traits] : functions) {
      if (const auto kernel = kernels_.find(std::string(name)); kernel != kernels_.end()) {
        kernel->second |= traits;
      } else if (!calls.is_known()) {
        shared_ |= traits;
      }
    }
    std::erase_if(kernels_, [](const auto& kernel) { return kernel.second == 0; });
  }

  uint32_t of(const std::string& kernel) const {
    const auto found = kernels_.find(kernel);
    return shared_ | (found != kernels_.end() ? found->second : 0);
  }
  // Those in the kernel's own code.
  std::span<const KnownStore> stores_of(const std::string& kernel) const {
    const auto found = stores_.find(kernel);
    return found != stores_.end() ? found->second : std::span<const KnownStore>();
  }

 private:
  static uint32_t decode(std::string_view code, uint32_t architecture, bool is_unoptimised) {
    uint32_t traits = 0;
    for (uint64_t at = 0; at < code.size(); at += Instruction::size_bytes)
      traits |= trait_of(Instruction(code, at), architecture, is_unoptimised);
    return traits;
  }

  static uint32_t search_literals(std::string_view literals) {
    for (uint64_t at = 0; at < literals.size(); at += 4) {
      if (may_be_half_an_address(read_at<uint32_t>(literals, at))) return trait::addresses;
    }
    return 0;
  }

  std::map<std::string, uint32_t> kernels_;
  std::map<std::string, std::vector<KnownStore>> stores_;
  uint32_t shared_ = trait::undecoded;  // of the functions that any kernel may call
};

}  // namespace gridscope::record
