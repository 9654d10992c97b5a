// The sections of a module's ELF file. A file that makes no sense has none.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace gridscope::record {

// Zeros, past the end.
template <class T>
T read_at(std::string_view bytes, uint64_t offset) {
  T value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
    std::memcpy(static_cast<void*>(&value), &bytes[offset], sizeof value);
  return value;
}

inline std::string_view text_at(std::string_view bytes, uint64_t offset) {
  bytes.remove_prefix(std::min<uint64_t>(offset, bytes.size()));
  return bytes.substr(0, bytes.find('\0'));
}

struct Cubin {
  struct Section {
    std::string_view name;
    std::string_view bytes;
  };

  explicit Cubin(std::span<const char> image) {
    const std::string_view file(image.data(), image.size());
    const auto header = read_at<Elf64_Ehdr>(file, 0);
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return;
    architecture = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xFF;
    const auto entry = [&](uint64_t number) {
      return read_at<Elf64_Shdr>(file, header.e_shoff + number * sizeof(Elf64_Shdr));
    };
    // Large modules keep these two numbers in the first section.
    const uint64_t count = header.e_shnum != 0 ? header.e_shnum : entry(0).sh_size;
    const uint64_t names_at =
        entry(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : entry(0).sh_link).sh_offset;
    if (header.e_shoff > file.size() || count > (file.size() - header.e_shoff) / sizeof(Elf64_Shdr))
      return;
    for (uint64_t i = 0; i < count; ++i) {
      const Elf64_Shdr part = entry(i);
      sections.push_back(
          {text_at(file, names_at + part.sh_name),
           file.substr(std::min<uint64_t>(part.sh_offset, file.size()), part.sh_size)});
    }
  }

  // Empty if there is none.
  std::string_view section(std::string_view name) const {
    const auto found = std::ranges::find(sections, name, &Section::name);
    return found != sections.end() ? found->bytes : "";
  }

  uint32_t architecture = 0;
  std::vector<Section> sections;
};

}  // namespace gridscope::record
