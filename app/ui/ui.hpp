// What views and panels get: the workspace to read, a way to post commands, and what they share.
#pragma once

#include "app/commands/link.hpp"
#include "app/ui/theme.hpp"

namespace gridscope {

class Renderer;

// A rectangle of the window, in pixels.
struct Area {
  ImVec2 min;
  ImVec2 max;

  int width() const { return static_cast<int>(max.x - min.x); }
  int height() const { return static_cast<int>(max.y - min.y); }
  ImVec2 size() const { return max - min; }
  ImVec2 center() const { return (min + max) / 2; }
};

// The bytes under the pointer, for other views to mark.
struct Hover {
  AllocationId allocation = 0;  // 0 for none
  ByteRange bytes;

  bool operator==(const Hover&) const = default;
};

class Ui {
 public:
  Ui(Link& link, Renderer& renderer) : link_(link), renderer_(renderer) {}
  // That of the current ImGui context.
  static Ui& current() { return *static_cast<Ui*>(ImGui::GetIO().UserData); }

  // These stay the same for a whole frame.
  const Workspace& workspace() const { return published_.workspace; }
  const Published& published() const { return published_; }
  const DeviceInfo& device() const { return link_.device(); }
  // False in screenshots, unless asked for: they should not differ from run to run.
  bool shows_timings() const { return shows_timings_; }

  // Names and paths go through quote(). An error is shown to the user; the caller need not.
  Ticket post(std::string lines);
  // For a drag: of the posts with one key, only the last is journalled, as one step of undo.
  Ticket post_latest(const std::string& key, std::string lines);
  bool is_done(Ticket ticket) const { return ticket <= published_.done; }

  // The pane that was clicked last, which the inspector and the keys follow. Panes count from 0.
  int focus() const { return std::min<int>(focus_, workspace().panes.size() - 1); }
  void set_focus(int pane) { focus_ = pane; }
  const Pane& focused_pane() const { return workspace().panes[focus()]; }
  // False while text is being typed or a dialog is open. It repeats while the key is held.
  static bool pressed(ImGuiKeyChord keys);

  // What is set in one frame is read in the next.
  const Hover& hover() const { return hover_; }
  void set_hover(const Hover& hover) { next_hover_ = hover; }
  // For the status bar, in this frame: what is under the pointer.
  void set_status(std::string text) { status_ = std::move(text); }
  const std::string& status() const { return status_; }

  // State that a view and its panels share, and that is not part of the workspace.
  template <class State>
  State& shared() {
    std::shared_ptr<void>& held = shared_[typeid(State)];
    if (!held) held = std::make_shared<State>();
    return *static_cast<State*>(held.get());
  }

  // An idle window draws nothing, so whatever changes without input or a command asks for a frame.
  void redraw() { wants_frame_ = true; }

  // Landmarks let tests click things by name. Controls mark themselves with their labels.
  void mark(std::string_view name);  // the last ImGui item
  void mark(std::string_view name, const Area& area);
  // Text that is drawn without the widgets can be added to what tests read.
  void note_text(std::string_view text);

  // The rest is for the shell, the widgets and tests.
  Link& link() { return link_; }
  Renderer& renderer() { return renderer_; }
  void refresh() { published_ = link_.published(); }
  void begin_frame(bool timings);
  bool wants_frame() const { return wants_frame_ || next_hover_ != hover_; }
  void set_scope(std::string title) { scope_ = std::move(title); }

  struct Record {
    std::map<std::string, Area> landmarks;  // each as "name", and as "Panel/name"
    std::string transcript;                 // a line for each piece of text
  };
  std::optional<Record> record;  // of the last frame; kept only once this is set

 private:
  Link& link_;
  Renderer& renderer_;
  Published published_;
  std::map<std::type_index, std::shared_ptr<void>> shared_;
  Hover hover_;
  Hover next_hover_;
  std::string status_;
  std::string scope_;
  int focus_ = 0;
  int64_t presses_ = 0;
  bool shows_timings_ = false;
  bool wants_frame_ = false;
};

}  // namespace gridscope
