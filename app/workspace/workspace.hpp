// Everything that commands change and panels read: a trace, the views on it, and each subject's
// state. A copy is cheap, and never changes with it.
#pragma once

#include <map>
#include <typeindex>

#include "app/trace/trace.hpp"
#include "gpu/picture/camera.hpp"
#include "gpu/picture/palette.hpp"

namespace gridscope {

// One of the one or two views in the middle of the window.
struct Pane {
  std::string subject;  // a name; empty while there is nothing to show
  std::string view;     // one of those that the subject's kind lists: "array", "memory", ...
  FlatCamera flat;
  OrbitCamera orbit;
};

// A byte of an array's allocation, and the element that it belongs to.
struct Selection {
  std::string array;  // empty for no selection
  int64_t flat = -1;  // -1 for padding
  int64_t offset_bytes = 0;

  bool operator==(const Selection&) const = default;
};

class Workspace : public Trace {
 public:
  std::vector<Pane> panes{Pane{}};
  bool panes_linked = true;  // views of one kind share their camera
  Selection selection;
  std::string panel;  // the title of the lower panel that is in front
  ThemeName theme = ThemeName::dark;
  bool playing = false;

  // Neither value ever recurs with other contents, so both serve as keys of caches.
  uint64_t revision = 0;       // changes with everything
  uint64_t data_revision = 0;  // changes with all but cameras, selections and display settings

  // Rises when a check that was put off is done, which changes neither of those.
  uint64_t findings_revision = 0;

  Palette palette() const { return palette_of(theme); }

  // Each subject keeps its own state here, as a copyable struct that is found by its type.
  template <class State>
  const State& get() const {
    static const State initial{};
    const auto found = states_.find(typeid(State));
    return found == states_.end() ? initial : *static_cast<const State*>(found->second.get());
  }

  template <class State>
  State& edit() {
    if (const auto found = states_.find(typeid(State));
        found == states_.end() || found->second.use_count() > 1) {
      auto own = std::make_shared<State>(get<State>());
      states_[typeid(State)] = std::move(own);
    }
    return *static_cast<State*>(states_[typeid(State)].get());
  }

 private:
  std::map<std::type_index, std::shared_ptr<void>> states_;
};

}  // namespace gridscope
