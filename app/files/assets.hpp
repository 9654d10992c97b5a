// Finds the scenes and fonts that come with the program, in a build folder or an installed tree.
#pragma once

#include <filesystem>

namespace gridscope {

inline std::filesystem::path asset_path(const std::filesystem::path& name) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe");
  return program.parent_path().parent_path() / "share/gridscope" / name;
}

}  // namespace gridscope
