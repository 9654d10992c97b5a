// A kind of thing that the workspace holds by name: arrays, textures, grids.
#pragma once

#include "app/capture/capture_reader.hpp"
#include "app/capture/capture_writer.hpp"
#include "app/capture/names.hpp"
#include "app/workspace/engine.hpp"

namespace gridscope {

// Only `key` is needed. State without names, such as display settings, gives `save` and `load`
// alone.
struct Subject {
  std::string key;    // "textures": its key in `list` and in captures
  std::string title;  // "Textures"

  // These six read the workspace alone, and the window calls them on its own thread.
  std::function<std::vector<std::string>(const Workspace&)> names;
  // Saves listing them to find one, where there may be thousands.
  std::function<bool(const Workspace&, const std::string& name)> has;
  std::function<std::string(const Workspace&, const std::string& name)> describe;  // a short line
  // The window lists it under this in place of the title, unless it is empty.
  std::function<std::string(const Workspace&, const std::string& name)> heading;
  // The views that can show it; the first is the default.
  std::function<std::vector<std::string>(const Workspace&, const std::string& name)> views;
  std::function<std::vector<Finding>(const Workspace&)> findings;  // that follow from its state

  std::function<void(Engine&, const std::string& name)> remove;
  // Refuses if the array is about to be freed and this subject still needs it.
  std::function<void(const Workspace&, const std::string& array)> check_unused;
  bool follows_reloads = false;  // also those that give such an array another shape
  // Runs for each array that a command has freed, so that a new one of its name inherits nothing.
  std::function<void(Workspace&, const std::string& array)> forget;
  // Runs after every command that changes data, and after a failed one is undone. It brings device
  // objects into line with the workspace, and must be quick when they already are.
  std::function<void(Engine&)> follow;

  std::function<Json(Engine&, CaptureWriter&)> save;  // null for nothing to save
  // Gets what `save` returned. The file may be damaged: refuse whatever does not hold together.
  std::function<void(Workspace&, const Json&, CaptureReader&)> load;
};

const std::vector<Subject>& all_subjects();

// Null if nothing has the name.
const Subject* find_subject(const Workspace& workspace, const std::string& name);
const Subject& subject_of(const Workspace& workspace, const std::string& name);
std::vector<std::string> all_names(const Workspace& workspace);
std::vector<std::string> names_beside_arrays(const Workspace& workspace);
std::vector<Finding> all_findings(const Workspace& workspace);
// The kind of the finding that stands for those of a long timeline, until `findings` is run.
inline constexpr const char* pending_check = "check-pending";
Json save_subjects(Engine& engine, CaptureWriter& writer);
// A capture, with the state of every subject. It needs no device.
Workspace load_workspace(const std::filesystem::path& path);

// Names of all kinds share one space. Refuses one that is taken, or that a command could not spell.
void check_new_name(const Workspace& workspace, const std::string& name);

// Keeps the panes and the selection on things that exist.
void mend_presentation(Workspace& workspace);

}  // namespace gridscope
