#include "app/record/program_file.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <filesystem>

#include "app/record/struct_types.hpp"

namespace gridscope::record {
namespace {

Elf* open_elf(const std::string& path) {
  elf_version(EV_CURRENT);
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  Elf* elf = elf_begin(file, ELF_C_READ_MMAP, nullptr);
  elf_cntl(elf, ELF_C_FDDONE);
  close(file);
  return elf;
}

std::string text_of(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
  return text != nullptr ? text : "";
}

Dwarf_Word number_of(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
  return number;
}

std::string path_in(Dwarf_Die* unit, const char* file) {
  if (file == nullptr) return "";
  return (std::filesystem::path(text_of(unit, DW_AT_comp_dir)) / file).lexically_normal();
}

// The inlined calls around the address, innermost first.
std::vector<Dwarf_Die> inlined_at(Dwarf_Die* unit, uint64_t address) {
  Dwarf_Die* scopes = nullptr;
  if (dwarf_getscopes(unit, address, &scopes) <= 0) return {};
  Dwarf_Die innermost = scopes[0];
  std::free(std::exchange(scopes, nullptr));
  const int count = dwarf_getscopes_die(&innermost, &scopes);
  std::vector<Dwarf_Die> calls;
  for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; ++i) {
    if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine) calls.push_back(scopes[i]);
  }
  std::free(scopes);
  return calls;
}

void list_structs(Dwarf_Die parent, const std::string& scope,
                  std::map<std::string, uint64_t>& all) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    const bool is_struct = tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
    if (!is_struct && tag != DW_TAG_namespace && tag != DW_TAG_typedef) continue;
    std::string name = text_of(&child, DW_AT_name);
    if (name.empty() && tag == DW_TAG_namespace) name = "(anonymous namespace)";
    if (name.empty() || name == "std" || dwarf_hasattr(&child, DW_AT_declaration) != 0) continue;
    if (tag != DW_TAG_namespace) all.try_emplace(scope + name, dwarf_dieoffset(&child));
    if (tag != DW_TAG_typedef) list_structs(child, scope + name + "::", all);
  }
}

}  // namespace

ProgramFile::ProgramFile(const std::string& path)
    : elf_(open_elf(path), elf_end),
      dwarf_(elf_ ? dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr) : nullptr, dwarf_end) {
  read_symbols();
}

void ProgramFile::read_symbols() {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
      if (const char* name = elf_strptr(elf_.get(), header.sh_link, symbol.st_name))
        symbols_.push_back({symbol.st_value, symbol.st_size, name});
    }
  }
  std::ranges::sort(symbols_, {}, &Symbol::address);
}

std::vector<SourcePlace> ProgramFile::places_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  if (after == symbols_.begin() || address - after[-1].address >= after[-1].size_bytes) return {};
  std::vector<SourcePlace> places(1);
  Dwarf_Die unit;
  if (Dwarf_Line* row = dwarf_ && dwarf_addrdie(dwarf_.get(), address, &unit) != nullptr
                            ? dwarf_getsrc_die(&unit, address)
                            : nullptr) {
    int line = 0;
    dwarf_lineno(row, &line);
    places[0] = {"", path_in(&unit, dwarf_linesrc(row, nullptr, nullptr)), line};
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&unit, &files, nullptr);
    for (Dwarf_Die& call : inlined_at(&unit, address)) {
      const std::string mangled = text_of(&call, DW_AT_linkage_name);
      places.back().function = mangled.empty() ? text_of(&call, DW_AT_name) : mangled;
      const char* file = dwarf_filesrc(files, number_of(&call, DW_AT_call_file), nullptr, nullptr);
      places.push_back(
          {"", path_in(&unit, file), static_cast<int64_t>(number_of(&call, DW_AT_call_line))});
    }
  }
  places.back().function = after[-1].name;
  return places;
}

std::optional<Type> ProgramFile::struct_named(const std::string& name) {
  if (!dwarf_) return {};
  if (!structs_) {
    structs_.emplace();
    Dwarf_Die root;
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;)
      list_structs(root, "", *structs_);
  }
  const auto found = structs_->find(name);
  Dwarf_Die die;
  if (found == structs_->end() || dwarf_offdie(dwarf_.get(), found->second, &die) == nullptr)
    return {};
  return type_described_by(die);
}

std::string ProgramFile::aten_name(std::string_view with_overload) {
  constexpr std::string_view start = "aten::";
  if (!aten_names_) {
    aten_names_.emplace();
    std::size_t names = 0;
    elf_getshdrstrndx(elf_.get(), &names);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      GElf_Shdr header{};
      const char* title = elf_strptr(elf_.get(), names, gelf_getshdr(section, &header)->sh_name);
      const Elf_Data* data = title != nullptr && title == std::string_view(".rodata")
                                 ? elf_rawdata(section, nullptr)
                                 : nullptr;
      if (data == nullptr) continue;
      const std::string_view all(static_cast<const char*>(data->d_buf), data->d_size);
      for (std::size_t at = 0; (at = all.find(start, at)) != all.npos;) {
        at += start.size();
        aten_names_->insert(
            all.substr(at, all.find_first_of(std::string_view("\0.(", 3), at) - at));
      }
    }
  }
  std::string_view name = with_overload;
  while (!name.empty() && !aten_names_->contains(name))
    name = name.substr(0, name.rfind('_') == name.npos ? 0 : name.rfind('_'));
  return std::string(start) += name.empty() ? with_overload : name;
}

}  // namespace gridscope::record
