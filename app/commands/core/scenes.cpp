#include "app/commands/core/scenes.hpp"

#include "app/commands/language/script.hpp"
#include "app/files/assets.hpp"

namespace gridscope {
namespace {

SceneFile read_scene(const std::filesystem::path& path) {
  SceneFile scene{.name = path.stem().string(), .title = path.stem().string(), .path = path};
  Script script(path);
  std::optional<std::string> line = script.next_line();
  if (line && line->starts_with("# ")) {
    scene.title = line->substr(2);
    if (const std::size_t colon = scene.title.find(": "); colon != std::string::npos) {
      scene.group = scene.title.substr(0, colon);
      scene.title.erase(0, colon + 2);
    }
  }
  while ((line = script.next_line()) && line->starts_with("# ")) {
    scene.description += line->substr(scene.description.empty() ? 2 : 1);
  }
  return scene;
}

}  // namespace

std::vector<SceneFile> list_scenes() {
  std::vector<SceneFile> scenes;
  for (const auto& entry : std::filesystem::directory_iterator(asset_path("scenes"))) {
    if (entry.path().extension() == ".gs") scenes.push_back(read_scene(entry.path()));
  }
  std::ranges::sort(scenes, {},
                    [](const SceneFile& scene) { return std::tie(scene.group, scene.title); });
  return scenes;
}

}  // namespace gridscope
