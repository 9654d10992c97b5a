#include "app/workspace/arrays/file_watch.hpp"

#include "app/workspace/arrays/array_state.hpp"

namespace gridscope {

void FileWatch::follow(const Workspace& workspace) {
  data_revision_ = workspace.data_revision;
  std::map<std::string_view, const Array*> arrays;
  for (const Array& array : workspace.arrays) arrays[array.name] = &array;
  auto before = std::exchange(files_, {});
  for (const Origin& origin : workspace.get<ArrayState>().origins) {
    const auto array = arrays.find(origin.name);
    if (!origin.modified || array == arrays.end()) continue;
    const std::pair key(array->second->source, origin.opened);
    Watched& watched = files_[key] = before[key];
    watched.array = origin.name;
    watched.loaded = *origin.modified;
  }
}

std::vector<std::string> FileWatch::poll(const Workspace& workspace) {
  // A reload would pull someone who is looking at an earlier event back to the present.
  if (workspace.cursor != workspace.present()) return {};
  if (data_revision_ != workspace.data_revision) follow(workspace);
  std::vector<std::string> changed;
  for (auto& [key, watched] : files_) {
    std::error_code missing;  // for a moment, while it is being replaced
    const Version now{last_write_time(key.first, missing), file_size(key.first, missing)};
    const bool settled = std::exchange(watched.seen, now) == now && !missing;
    if (now.modified == watched.loaded) watched.given = now;
    if (settled && std::exchange(watched.given, now) != now) changed.push_back(watched.array);
  }
  return changed;
}

}  // namespace gridscope
