#include "gpu/record/host/imports.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <span>

namespace gridscope::record {
namespace {

struct Replacement {
  std::string_view libraries;
  std::string_view symbol;
  void* function;
  bool is_done = false;
};

// The loader has made the tags that hold addresses absolute.
template <class T>
T value_of(const Elf64_Dyn* entry, Elf64_Sxword tag) {
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return std::bit_cast<T>(entry->d_tag == tag ? entry->d_un.d_val : 0);
}

bool overwrite(uint64_t address, void* function, bool is_read_only) {
  const auto page_bytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  void* page = std::bit_cast<void*>(address / page_bytes * page_bytes);
  if (mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0) return false;
  __atomic_store_n(std::bit_cast<void**>(address), function, __ATOMIC_RELEASE);
  if (is_read_only) mprotect(page, page_bytes, PROT_READ);
  return true;
}

int replace_in(dl_phdr_info* library, std::size_t /*size*/, void* given) {
  auto& wanted = *static_cast<Replacement*>(given);
  const std::string_view path = library->dlpi_name;
  if (!path.substr(path.rfind('/') + 1).starts_with(wanted.libraries)) return 0;
  const Elf64_Dyn* dynamic = nullptr;
  uint64_t read_only_end = 0;
  for (const Elf64_Phdr& part : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    const uint64_t address = library->dlpi_addr + part.p_vaddr;
    if (part.p_type == PT_DYNAMIC) dynamic = std::bit_cast<const Elf64_Dyn*>(address);
    if (part.p_type == PT_GNU_RELRO)
      read_only_end = (address + part.p_memsz) & -static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  }
  if (dynamic == nullptr) return 0;
  const auto* symbols = value_of<const Elf64_Sym*>(dynamic, DT_SYMTAB);
  const auto* names = value_of<const char*>(dynamic, DT_STRTAB);
  // A library that was built with -fno-plt has its calls among the ordinary relocations.
  for (const auto [list, size] :
       {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const Elf64_Rela& entry :
         std::span(value_of<const Elf64_Rela*>(dynamic, list),
                   value_of<uint64_t>(dynamic, size) / sizeof(Elf64_Rela))) {
      const uint64_t symbol = ELF64_R_SYM(entry.r_info);
      const uint64_t type = ELF64_R_TYPE(entry.r_info);
      const bool is_call =
          list == DT_JMPREL || type == R_X86_64_GLOB_DAT || type == R_AARCH64_GLOB_DAT;
      if (!is_call || names + symbols[symbol].st_name != wanted.symbol) continue;
      const uint64_t address = library->dlpi_addr + entry.r_offset;
      if (overwrite(address, wanted.function, address < read_only_end)) wanted.is_done = true;
    }
  }
  return 0;
}

}  // namespace

void* loaded_symbol(const char* library, const char* symbol) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  void* found = handle != nullptr ? dlsym(handle, symbol) : nullptr;
  dlerror();  // the program must not find ours there
  return found;
}

bool replace_import(std::string_view libraries, std::string_view symbol, void* replacement) {
  Replacement wanted{libraries, symbol, replacement};
  dl_iterate_phdr(replace_in, &wanted);
  return wanted.is_done;
}

}  // namespace gridscope::record
