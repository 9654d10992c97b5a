// Which functions of a module may call which. With -G or -rdc, each lies apart from its kernels.
#pragma once

#include <map>

#include "gpu/record/cubin.hpp"

namespace gridscope::record {

class CallGraph {
 public:
  // The section has pairs of symbols' numbers, in parts that each start with 0 and a negative one.
  explicit CallGraph(const Cubin& cubin) {
    constexpr int32_t calls = -1;
    constexpr int32_t has_address_taken = -2;
    constexpr int32_t calls_a_pointer = -3;
    const std::string_view pairs = cubin.section(".nv.callgraph");
    const std::string_view symbols = cubin.section(".symtab");
    const std::string_view names = cubin.section(".strtab");
    const auto name_of = [&](uint32_t symbol) {
      return text_at(names, read_at<Elf64_Sym>(symbols, symbol * sizeof(Elf64_Sym)).st_name);
    };
    is_known_ = !pairs.empty();
    int32_t part = 0;
    for (uint64_t at = 0; at + 8 <= pairs.size(); at += 8) {
      const auto first = read_at<uint32_t>(pairs, at);
      const auto second = read_at<int32_t>(pairs, at + 4);
      if (first == 0) {
        part = second;
      } else if (part == calls) {
        callers_.emplace(name_of(second), name_of(first));
      } else if (part == has_address_taken) {
        callers_.emplace(name_of(first), any_pointer);
      } else if (part == calls_a_pointer) {
        callers_.emplace(any_pointer, name_of(first));
      }
    }
  }

  bool is_known() const { return is_known_; }

  // Gives each function the bits of all that it may call.
  void hand_up(std::map<std::string_view, uint32_t>& bits) const {
    std::vector<std::string_view> changed;
    changed.reserve(bits.size());
    for (const auto& [name, own] : bits) changed.push_back(name);
    while (!changed.empty()) {
      const std::string_view callee = changed.back();
      changed.pop_back();
      for (auto [one, end] = callers_.equal_range(callee); one != end; ++one) {
        uint32_t& callers = bits[one->second];
        if ((bits[callee] & ~callers) == 0) continue;
        callers |= bits[callee];
        changed.push_back(one->second);
      }
    }
  }

 private:
  static constexpr std::string_view any_pointer = "*";

  std::multimap<std::string_view, std::string_view> callers_;  // by callee, in the cubin's bytes
  bool is_known_ = false;
};

}  // namespace gridscope::record
