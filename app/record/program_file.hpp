// An executable or a library of the recorded program: its symbols and its debug information.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "gpu/core/finding.hpp"
#include "gpu/core/type.hpp"

struct Elf;
struct Dwarf;

namespace gridscope::record {

// It reads this one file, and never asks a server for debug information. One that cannot be read
// knows nothing.
class ProgramFile {
 public:
  explicit ProgramFile(const std::string& path);

  // Innermost first: the functions that were inlined at the address, and then its own. Names are
  // mangled. Empty where there is no symbol.
  std::vector<SourcePlace> places_at(uint64_t address) const;
  // By its name as the demangler spells it. Nothing if gridscope cannot show it.
  std::optional<Type> struct_named(const std::string& name);
  // "aten::div" for "div_Tensor": the longest start that this library has a name for.
  std::string aten_name(std::string_view with_overload);

 private:
  struct Symbol {
    uint64_t address;
    uint64_t size_bytes;
    const char* name;
  };

  void read_symbols();

  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::vector<Symbol> symbols_;                             // sorted
  std::optional<std::map<std::string, uint64_t>> structs_;  // where each is described
  std::optional<std::set<std::string_view>> aten_names_;
};

}  // namespace gridscope::record
