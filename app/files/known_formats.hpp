// Tells a file's format from its first bytes and its name, whether gridscope reads it or not.
#pragma once

#include "app/files/stored_array.hpp"

namespace gridscope {

inline constexpr int64_t sniffed_bytes = 4096;

struct KnownFormat {
  std::string_view name;
  std::string_view extensions;  // ".tif .tiff"
  struct Signature {
    std::string_view bytes;
    std::size_t offset = 0;
    bool is_weak = false;  // a raw dump could well start so, so the extension must agree
  };
  std::vector<Signature> signatures;
  ArrayFile (*describe)(const std::filesystem::path&) = nullptr;
  std::string_view advice;  // what to do instead, where there is no `describe`
};

const std::vector<KnownFormat>& known_formats();
// Both are null for a file of none. `start` has the first `sniffed_bytes`.
const KnownFormat* format_by_content(const std::filesystem::path& path, std::string_view start);
const KnownFormat* format_by_extension(const std::filesystem::path& path);

std::string extension_of(const std::filesystem::path& path);  // in lower case, with the dot
bool is_text(std::string_view bytes);                         // it has no control characters

}  // namespace gridscope
