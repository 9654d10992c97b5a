#include "app/commands/arrays/opened_file.hpp"

#include "app/commands/core/array_making.hpp"
#include "app/commands/grids/grid_commands.hpp"
#include "app/workspace/arrays/numbered_names.hpp"

namespace gridscope {
namespace {

constexpr std::size_t max_members = 16384;

// Names from files may hold what a command could not spell.
std::string spellable(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter == ',' || letter < ' '; }, '_');
  return as_utf8(name);
}

std::string unused_name(Workspace& workspace, std::string stem) {
  stem = spellable(stem);
  if (stem == "grid" || stem.starts_with("--")) stem.insert(0, "_");
  const Words others = names_beside_arrays(workspace);
  const auto is_taken = [&](const std::string& name) {
    return workspace.arrays.find(name) != nullptr || workspace.arrays.has_members(name) ||
           std::ranges::any_of(others, [&](const std::string& other) {
             return other == name || other.starts_with(name + ".");
           });
  };
  if (!is_taken(stem)) return stem;
  int64_t& number = workspace.edit<NumberedNames>().taken.try_emplace(stem, 1).first->second;
  while (is_taken(fmt::format("{}_{}", stem, number + 1))) ++number;
  return fmt::format("{}_{}", stem, number + 1);
}

FileReading reading_from(const Arguments& arguments) {
  FileReading reading;
  if (arguments.has("--type")) reading.type = Type::parse(arguments.text("--type"));
  if (arguments.has("--shape")) reading.shape = arguments.integers("--shape");
  if (arguments.has("--strides")) reading.strides_bytes = arguments.integers("--strides");
  if (arguments.has("--offset")) reading.offset_bytes = arguments.integer("--offset");
  return reading;
}

// The member of that name, or else those inside it: the fields of a structured one.
std::vector<StoredArray> pick(const ArrayFile& file, const std::string& member) {
  if (!file.has_members) refuse("it is one array, with no members; leave --member out");
  std::vector<StoredArray> inside;
  Words names;
  for (const StoredArray& array : file.arrays) {
    if (array.member == member) return {array};
    if (array.member.starts_with(member + ".")) inside.push_back(array);
    names.push_back(array.member);
  }
  if (!inside.empty()) return inside;
  for (const SkippedMember& skipped : file.skipped) {
    if (skipped.member == member) refuse("member '{}' holds {}", member, skipped.reason);
  }
  constexpr std::size_t most_listed = 20;
  refuse("it has no member '{}', only: {}{}{}", member,
         fmt::join(names | std::views::take(most_listed), ", "),
         names.size() > most_listed ? ", ..." : "", suggest(member, names));
}

}  // namespace

std::string name_to_open(Workspace& workspace, const Arguments& arguments,
                         const std::string& stem) {
  std::string name = arguments.has("--as") ? arguments.text("--as") : unused_name(workspace, stem);
  check_new_name(workspace, name);
  return name;
}

OpenedFile::OpenedFile(std::filesystem::path path, const std::string& name,
                       const Arguments& arguments)
    : reading(reading_from(arguments)),
      file(describe_array_file(path, reading)),
      path_(std::move(path)) {
  const std::string member = arguments.text("--member", "");
  naming_file(path_, [&] {
    if (arguments.has("--member")) file.arrays = pick(file, member);
    if (file.arrays.size() > max_members) {
      refuse("it has {} members and the limit is {}; pick some with --member", file.arrays.size(),
             max_members);
    }
    if (file.arrays.front().is_grid && arguments.has("--pitch"))
      refuse("a grid has no rows; leave --pitch out");
  });
  is_single_ =
      file.arrays.size() == 1 && (file.arrays[0].member == member || file.arrays[0].is_grid);
  for (const StoredArray& stored : file.arrays) {
    const std::string inner =
        is_single_ ? "" : stored.member.substr(member.empty() ? 0 : member.size() + 1);
    const std::string own = is_single_ ? name : spellable(fmt::format("{}.{}", name, inner));
    members.push_back(
        {stored, inner, stored.is_grid ? own + ".buffer" : own, stored.is_grid ? own : ""});
  }
}

Json OpenedFile::finish(Engine& engine, const Arguments& arguments) const {
  Workspace& workspace = engine.workspace;
  Json reply{{"members", Json::array()}, {"arrays", Json::array()}, {"skipped", Json::array()}};
  for (const Member& member : members) {
    reply["members"].push_back(is_single_ ? member.stored.member : member.inner);
    reply["arrays"].push_back(member.array);
    if (member.grid.empty()) continue;
    check_new_grid_name(workspace, member.grid);
    reply["grids"].push_back(member.grid);
    naming_file(path_, [&] {
      const Json made = add_grid(
          engine,
          {.name = member.grid, .parts = {GridMakeup::nanovdb, member.array}, .owns_buffer = true});
      if (is_single_) reply.update(made);
    });
  }
  const Member& first = members.front();
  if (arguments.has("--show")) {
    const std::string& name = first.grid.empty() ? first.array : first.grid;
    workspace.panes = {
        {.subject = name, .view = subject_of(workspace, name).views(workspace, name).front()}};
  }
  if (is_single_ && first.grid.empty()) {
    reply = describe_array(workspace, workspace.arrays.at(first.array));
    if (!first.stored.channels.empty()) reply["channels"] = first.stored.channels;
  }
  Words notes = file.notes;
  const std::string picked = arguments.text("--member", "");
  for (const auto& [skipped, reason] : file.skipped) {
    if (!picked.empty() && !skipped.starts_with(picked + ".")) continue;
    reply["skipped"].push_back(skipped);
    notes.push_back(fmt::format("'{}' is skipped: it holds {}", skipped, reason));
  }
  if (!notes.empty()) reply["notes"] = notes;
  return reply;
}

}  // namespace gridscope
