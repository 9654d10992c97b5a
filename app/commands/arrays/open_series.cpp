// `open --series`: files as the steps of arrays, each an event.
#include <glob.h>

#include <cstring>

#include "app/commands/arrays/opened_file.hpp"
#include "app/commands/subject.hpp"
#include "app/workspace/arrays/array_state.hpp"
#include "app/workspace/arrays/array_steps.hpp"
#include "app/workspace/arrays/series_contents.hpp"

namespace gridscope {
namespace {

constexpr std::size_t most_series_files = 100'000;

// Runs of digits compare as numbers, however many zeros lead them.
std::string natural_key(const std::string& name) {
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    constexpr std::size_t widest = 32;
    if (end > at) key.append(widest - std::min(end - at, widest), '0');
    key.append(name, at, std::max<std::size_t>(end - at, 1));
    at = std::max(end, at + 1);
  }
  return key;
}

std::vector<std::filesystem::path> files_matching(const std::filesystem::path& pattern) {
  // A folder that exists stands for itself, whatever signs its name has.
  std::filesystem::path folder = pattern.parent_path();
  while (!is_directory(folder)) folder = folder.parent_path();
  std::string escaped;
  for (const char letter : folder.string()) {
    if (std::strchr("*?[\\", letter) != nullptr) escaped += '\\';
    escaped += letter;
  }
  glob_t found{};
  glob((escaped + pattern.string().substr(folder.string().size())).c_str(), GLOB_NOSORT, nullptr,
       &found);
  std::map<std::pair<std::string, std::string>, std::filesystem::path> ordered;
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
    if (std::error_code unreadable; std::filesystem::is_regular_file(path, unreadable))
      ordered[{natural_key(path), path}] = path;
  }
  globfree(&found);
  if (ordered.empty())
    refuse("no file matches '{}'; * stands for any text, and ? for one letter", pattern.string());
  if (ordered.size() > most_series_files)
    refuse("{} files match '{}', and a series may have {}", format_count(std::ssize(ordered)),
           pattern.string(), format_count(most_series_files));
  const auto paths = ordered | std::views::values;
  return {paths.begin(), paths.end()};
}

// "step" of "step_*.npy".
std::string stem_of_pattern(const std::filesystem::path& pattern) {
  std::string stem = pattern.stem();
  stem.resize(std::min(stem.find_first_of("*?["), stem.size()));
  stem.resize(stem.find_last_not_of("_-. ") + 1);
  return stem.empty() ? "series" : stem;
}

// One member of one file.
struct SeriesPart {
  Layout layout;
  int64_t size_bytes = 0;
  std::optional<int64_t> offset_in_file;
};

// By member, in the order of the first file's.
std::vector<SeriesPart> parts_like(const OpenedFile& first, const OpenedFile& file,
                                   const std::filesystem::path& first_path) {
  std::map<std::string_view, const StoredArray*> by_array;
  for (const OpenedFile::Member& member : file.members) by_array[member.array] = &member.stored;
  if (file.members.size() != first.members.size()) {
    refuse("it has {} members and '{}' has {}; the files of a series agree, or --member picks one",
           file.members.size(), first_path.filename().string(), first.members.size());
  }
  std::vector<SeriesPart> parts;
  for (const OpenedFile::Member& member : first.members) {
    if (!by_array.contains(member.array))
      refuse("it lacks the member '{}' that '{}' has", member.stored.member,
             first_path.filename().string());
    const StoredArray& stored = *by_array.at(member.array);
    if (stored.member != member.stored.member)
      refuse("it holds '{}', and '{}' holds '{}'", stored.member, first_path.filename().string(),
             member.stored.member);
    if (stored.type != member.stored.type || stored.layout.rank != member.stored.layout.rank) {
      refuse("it has {} as {} [{}], and '{}' as {} [{}]; in a series only the extents may change",
             member.array, stored.type.name(), fmt::join(stored.layout.shape(), ", "),
             first_path.filename().string(), member.stored.type.name(),
             fmt::join(member.stored.layout.shape(), ", "));
    }
    parts.push_back({stored.layout, stored.source->size_bytes, stored.source->offset_in_file});
  }
  return parts;
}

// The event before those of a series of as many files that has just been opened; 0 if there is
// none.
EventId series_to_join(const Workspace& workspace, int64_t files) {
  for (const StepList& list : workspace.get<ArraySteps>().by_array | std::views::values) {
    if (list.is_series && list.steps.size() == files &&
        list.steps.back().event == workspace.present())
      return list.steps[0].event - 1;
  }
  return 0;
}

}  // namespace

Json open_series(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  if (arguments.has("--pitch")) refuse("a series is read as its files lie; leave --pitch out");
  const std::vector<std::filesystem::path> paths = files_matching(arguments.path("PATH"));
  const std::string name =
      name_to_open(workspace, arguments, stem_of_pattern(arguments.path("PATH")));
  const OpenedFile first(paths.front(), name, arguments);
  std::vector<std::vector<SeriesPart>> parts;  // by file
  for (const std::filesystem::path& path : paths) {
    engine.progress().report("Listing the series",
                             static_cast<double>(parts.size()) / std::ssize(paths));
    const OpenedFile file = parts.empty() ? first : OpenedFile(path, name, arguments);
    naming_file(path, [&] { parts.push_back(parts_like(first, file, paths.front())); });
  }

  // Two series of one run, as of coordinates and of values, must move together.
  const EventId joined = series_to_join(workspace, std::ssize(paths));
  std::vector<Array> arrays;
  std::vector<SeriesMember> members;
  for (const OpenedFile::Member& member : first.members) {
    check_new_name(workspace, member.array);
    int64_t size_bytes = 0;
    for (const auto& file : parts)
      size_bytes = std::max(size_bytes, file[arrays.size()].size_bytes);
    const AllocationId id = workspace.allocations.size() + 1;
    if (joined != 0) {
      workspace.allocations.push_back(
          {.id = id, .size_bytes = size_bytes, .made_by = workspace.event(joined)});
    } else {
      engine.add_unloaded_allocation(member.array, size_bytes);
    }
    arrays.push_back({member.array,
                      id,
                      member.stored.type,
                      {},
                      member.stored.has_channels(),
                      arguments.path("PATH")});
    members.emplace_back(member.stored.member, first.reading);
  }
  const EventId start = joined != 0 ? joined : workspace.present();
  for (int64_t file = 0; file < std::ssize(paths); ++file) {
    Event reading{.kind = EventKind::copy,
                  .name = "read " + as_utf8(paths[file].filename().string()),
                  .detail = fmt::format("file {} of {}", file + 1, paths.size())};
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const SeriesPart& part = parts[file][i];
      arrays[i].layout = part.layout;
      add_step(workspace, arrays[i], start + file + 1, true);
      if (part.size_bytes == 0) continue;
      reading.accesses.push_back(
          {.allocation = arrays[i].allocation,
           .footprint = {0, part.size_bytes},
           .contents = members[i].contents_of(paths[file], part.size_bytes, part.offset_in_file,
                                              workspace.allocation_of(arrays[i]).size_bytes)});
    }
    if (joined != 0) {
      workspace.amend(start + file + 1, reading.accesses);
    } else {
      workspace.append(std::move(reading));
    }
  }
  for (const Array& array : arrays) workspace.arrays.put(array);
  engine.mark_data_changed();
  Json reply = first.finish(engine, arguments);
  reply["files"] = paths.size();
  for (int64_t file = 0; file < std::ssize(paths); ++file)
    reply["events"].push_back(start + file + 1);
  return reply;
}

}  // namespace gridscope
