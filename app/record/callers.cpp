#include "app/record/callers.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "gpu/record/demangle.hpp"

namespace gridscope::record {
namespace {

constexpr std::string_view anonymous = "(anonymous namespace)";

// Empty if the file does not have that many.
template <class T>
std::vector<T> read_items(std::ifstream& file, uint64_t offset_bytes, uint64_t count) {
  const auto size_bytes = static_cast<uint64_t>(file.seekg(0, std::ios::end).tellg());
  if (!file || offset_bytes > size_bytes || count > (size_bytes - offset_bytes) / sizeof(T)) {
    return {};
  }
  std::vector<T> items(count);
  file.seekg(offset_bytes).read(reinterpret_cast<char*>(items.data()), count * sizeof(T));
  return items;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool is_cuda_file(const std::filesystem::path& path) {
  return starts_with_any(path.filename().string(),
                         {"libcuda.", "libcudart", "libsanitizer-", "libgridscope"});
}

// The runtime is often linked into the program.
bool is_cuda_function(std::string_view name) {
  if (name.starts_with("cuda") && name.size() > 4 && std::isupper(name[4]) != 0) return true;
  return starts_with_any(name, {"__cuda", "libcudart", "__device_stub", "__wrapper__device_stub"});
}

}  // namespace

std::string short_name(std::string_view demangled) {
  std::string name;
  int depth = 0;
  for (std::size_t i = 0; i < demangled.size(); ++i) {
    const char letter = demangled[i];
    if (demangled.substr(i).starts_with(anonymous)) {
      i += anonymous.size() - 1;
    } else if (letter == '(' && depth == 0) {
      break;
    } else if (letter == '<' || letter == '(' || letter == '[') {
      ++depth;
    } else if (letter == '>' || letter == ')' || letter == ']') {
      --depth;
    } else if (depth == 0 && (letter == ' ' || letter == ':')) {
      name.clear();
    } else if (depth == 0) {
      name += letter;
    }
  }
  return name.empty() ? std::string(demangled) : name;
}

std::string functor_of(std::string_view demangled) {
  const std::string start = short_name(demangled) + '<';
  std::size_t begin = demangled.find(start);
  if (begin == std::string_view::npos) return "";
  begin += start.size();
  int depth = 0;
  for (std::size_t end = begin; end < demangled.size() && depth >= 0; ++end) {
    const char letter = demangled[end];
    if (letter == '<' || letter == '(') ++depth;
    if (letter == '>' || letter == ')') --depth;
    if (depth > 0 || (depth == 0 && letter != ',')) continue;
    const std::string_view argument = demangled.substr(begin, end - begin);
    if (argument.find("::") != std::string_view::npos &&
        (!argument.starts_with('(') || argument.starts_with(anonymous)) &&
        !argument.starts_with("std::")) {
      return short_name(argument.substr(0, argument.find_last_not_of(' ') + 1));
    }
    begin = end + 2;
  }
  return "";
}

Callers::Symbols Callers::read_symbols(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto header = read_items<Elf64_Ehdr>(file, 0, 1);
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return {};
  const auto sections = read_items<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum);
  auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end()) {
    table = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  }
  if (table == sections.end() || table->sh_link >= sections.size()) return {};
  const Elf64_Shdr& strings = sections[table->sh_link];
  std::vector<char> names = read_items<char>(file, strings.sh_offset, strings.sh_size);
  names.push_back('\0');
  Symbols symbols;
  for (const Elf64_Sym& symbol :
       read_items<Elf64_Sym>(file, table->sh_offset, table->sh_size / sizeof(Elf64_Sym))) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_name < names.size()) {
      symbols.try_emplace(symbol.st_value, Symbol{symbol.st_size, &names[symbol.st_name]});
    }
  }
  return symbols;
}

std::string Callers::symbol_at(const Frame& frame) {
  if (!files_.contains(frame.file)) files_[frame.file] = read_symbols(frame.file);
  const Symbols& symbols = files_[frame.file];
  auto found = symbols.upper_bound(frame.offset);
  if (found == symbols.begin()) return "";
  --found;
  return frame.offset - found->first < found->second.size_bytes ? found->second.name : "";
}

Pool Callers::pool_of(uint64_t stack) const {
  if (stack == 0 || stack > stacks_.size()) return Pool::none;
  for (const Frame& frame : stacks_[stack - 1].stack.frames) {
    if (is_cuda_file(frame.file)) continue;
    const auto has = [&](const char* part) { return frame.file.find(part) != std::string::npos; };
    if (has("/libc10_cuda")) return Pool::pytorch;
    if (has("/cupy_backends/")) return Pool::cupy;
    return has("xla_cuda_plugin") ? Pool::jax : Pool::none;
  }
  return Pool::none;
}

std::string Callers::caller_of(uint32_t stack, const std::string& kernel) {
  if (stack == 0 || stack > stacks_.size()) return "";
  Known& known = stacks_[stack - 1];
  const auto [entry, is_new] = known.callers.try_emplace(kernel);
  if (!is_new) return entry->second;
  std::string file;  // the program's innermost; a name from further out would mislead
  for (const Frame& frame : known.stack.frames) {
    if (is_cuda_file(frame.file)) continue;
    if (file.empty()) file = frame.file;
    if (frame.file != file) break;
    const std::string symbol = symbol_at(frame);
    if (symbol.empty() || symbol == kernel || symbol == "_start") continue;
    const std::string name = demangled(symbol);
    if (!is_cuda_function(short_name(name))) return entry->second = name;
  }
  return "";
}

}  // namespace gridscope::record
