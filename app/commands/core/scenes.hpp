// The scripts in assets/scenes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gridscope {

// A scene's first line is "# Group: Title", and the comment lines straight after it describe it.
struct SceneFile {
  std::string name;  // the file's, without .gs
  std::string group;
  std::string title;
  std::string description;
  std::filesystem::path path;
};

inline constexpr const char* opening_scene = "welcome";

// By group, then title.
std::vector<SceneFile> list_scenes();

}  // namespace gridscope
