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

std::vector<std::string> all_names(const Workspace& workspace) {
  std::vector<std::string> names;
  for (const Subject& subject : all_subjects()) {
    if (subject.names) std::ranges::move(subject.names(workspace), std::back_inserter(names));
  }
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

void save_subjects(Engine& engine, CaptureWriter& writer) {
  for (const Subject& subject : all_subjects()) {
    if (!subject.save) continue;
    if (const Json state = subject.save(engine, writer); !state.is_null()) {
      writer.put(subject.key, state);
    }
  }
}

std::string as_utf8(const std::string& text) { return Json::parse(json_text(text)); }

void check_new_name(const Workspace& workspace, const std::string& name) {
  constexpr std::size_t max_name_bytes = 1024;
  if (name.empty() || name.size() > max_name_bytes) {
    refuse("a name has 1 to {} bytes, and this one has {}", max_name_bytes, name.size());
  }
  const auto is_reserved = [](unsigned char letter) { return letter == ',' || letter < ' '; };
  if (name.starts_with("--") || std::ranges::any_of(name, is_reserved)) {
    refuse("the name {:?} has a comma or control character, or starts with --; choose another",
           name);
  }
  if (as_utf8(name) != name) {
    refuse("the name {:?} is not UTF-8; save the script as UTF-8, or choose another", name);
  }
  if (name == "grid") refuse("'grid' is the simulation's name; choose another");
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
    const std::vector<std::string> names = all_names(workspace);
    panes.push_back({.subject = names.empty() ? "" : names.back()});
  }
  for (Pane& pane : panes) {
    if (pane.subject.empty()) continue;
    const auto views = subject_of(workspace, pane.subject).views(workspace, pane.subject);
    if (std::ranges::count(views, pane.view) == 0) pane.view = views.front();
  }
}

}  // namespace gridscope
