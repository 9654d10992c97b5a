#include "app/commands/subject.hpp"

namespace gridscope {
namespace {

void mend_selection(Workspace& workspace) {
  Selection& selection = workspace.selection;
  const Array* array = workspace.arrays.find(selection.array);
  if (array == nullptr || selection.offset_bytes < 0 ||
      selection.offset_bytes >= workspace.allocation_of(*array).size_bytes) {
    selection = {};
    return;
  }
  const Layout& layout = array->layout;
  if (selection.flat >= 0 && selection.flat < layout.count()) {
    const int64_t within = selection.offset_bytes - layout.offset_of_flat(selection.flat);
    if (within >= 0 && within < layout.element_bytes) return;
  }
  selection.flat = ElementLocator(layout).locate(selection.offset_bytes).flat;
}

bool has_name(const Subject& subject, const Workspace& workspace, const std::string& name) {
  if (subject.has) return subject.has(workspace, name);
  return subject.names && std::ranges::count(subject.names(workspace), name) != 0;
}

}  // namespace

const Subject* find_subject(const Workspace& workspace, const std::string& name) {
  for (const Subject& subject : all_subjects()) {
    if (has_name(subject, workspace, name)) return &subject;
  }
  return nullptr;
}

const Subject& subject_of(const Workspace& workspace, const std::string& name) {
  if (const Subject* subject = find_subject(workspace, name)) return *subject;
  const std::string hint = suggest(name, all_names(workspace));
  refuse("nothing is named '{}'{}", name, hint.empty() ? "; `list` shows what there is" : hint);
}

std::vector<std::string> names_beside_arrays(const Workspace& workspace) {
  std::vector<std::string> names;
  for (const Subject& subject : all_subjects()) {
    if (subject.names && subject.key != "arrays")
      std::ranges::move(subject.names(workspace), std::back_inserter(names));
  }
  return names;
}

std::vector<std::string> all_names(const Workspace& workspace) {
  std::vector<std::string> names = workspace.arrays.names();
  std::ranges::move(names_beside_arrays(workspace), std::back_inserter(names));
  return names;
}

std::vector<Finding> all_findings(const Workspace& workspace) {
  std::vector findings(workspace.findings.begin(), workspace.findings.end());
  for (const Subject& subject : all_subjects()) {
    if (subject.findings)
      std::ranges::move(subject.findings(workspace), std::back_inserter(findings));
  }
  return findings;
}

Json save_subjects(Engine& engine, CaptureWriter& writer) {
  Json states = Json::object();
  for (const Subject& subject : all_subjects()) {
    if (subject.save) states[subject.key] = subject.save(engine, writer);
  }
  return states;
}

Workspace load_workspace(const std::filesystem::path& path) {
  return load_capture(path, [](Workspace& workspace, CaptureReader& reader) {
    for (const Subject& subject : all_subjects()) {
      if (!subject.load) continue;
      if (const Json state = reader.get(subject.key); !state.is_null())
        subject.load(workspace, state, reader);
    }
  });
}

void check_new_name(const Workspace& workspace, const std::string& name) {
  check_spelling(name);
  if (const Subject* subject = find_subject(workspace, name)) {
    refuse("the name '{}' is taken, among the {}; choose another, or `free` it first", name,
           subject->key);
  }
}

void mend_presentation(Workspace& workspace) {
  mend_selection(workspace);
  std::vector<Pane>& panes = workspace.panes;
  std::erase_if(panes, [&](const Pane& pane) { return !find_subject(workspace, pane.subject); });
  if (panes.empty()) {
    // Subjects that are built on arrays come later in the list, and say more.
    const std::vector<std::string> names = names_beside_arrays(workspace);
    const std::string array = workspace.arrays.empty() ? "" : workspace.arrays.back().name;
    panes.push_back({.subject = names.empty() ? array : names.back()});
  }
  for (Pane& pane : panes) {
    if (pane.subject.empty()) continue;
    const auto views = subject_of(workspace, pane.subject).views(workspace, pane.subject);
    if (std::ranges::count(views, pane.view) == 0) pane.view = views.front();
  }
}

}  // namespace gridscope
