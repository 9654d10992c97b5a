// Replaces a file all at once, so that a failed write leaves the old one whole.
#pragma once

#include <filesystem>
#include <functional>

namespace gridscope {

// `write` fills an empty file beside `path`, with the same extension; that file then becomes
// `path`. If `write` throws, nothing is left of it. A symbolic link is written through.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(const std::filesystem::path& temporary)>& write);

// Atomically too.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace gridscope
