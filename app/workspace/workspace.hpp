// Everything that commands change and panels read. A copy is cheap, and never changes with it.
#pragma once

#include <filesystem>
#include <map>
#include <typeindex>

#include "app/workspace/allocation.hpp"
#include "app/workspace/catalog.hpp"
#include "gpu/core/finding.hpp"
#include "gpu/core/type.hpp"
#include "gpu/picture/camera.hpp"
#include "gpu/picture/palette.hpp"

namespace gridscope {

struct Array {
  static constexpr const char* kind = "array";
  std::string name;
  AllocationId allocation = 0;
  Type type;
  Layout layout;
  bool has_channels = false;     // an image: the last axis holds a pixel's channels
  std::filesystem::path source;  // the file that it came from, if any
};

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

class Workspace {
 public:
  SharedList<std::shared_ptr<const Event>> events;
  EventId cursor = 0;  // memory is shown as it was after this event
  SharedList<Allocation> allocations;
  Catalog<Array> arrays;
  SharedList<Finding> findings;  // those that were raised once; a subject may derive more

  std::vector<Pane> panes{Pane{}};
  bool panes_linked = true;  // views of one kind share their camera
  Selection selection;
  std::string panel;  // the title of the lower panel that is in front
  ThemeName theme = ThemeName::dark;
  bool playing = false;

  // Neither value ever recurs with other contents, so both serve as keys of caches.
  uint64_t revision = 0;       // changes with everything
  uint64_t data_revision = 0;  // changes with all but cameras, selections and display settings

  EventId present() const { return events.size(); }
  // A timeline is known by its first event, which undo keeps, and `reset` and `load` do not.
  std::shared_ptr<const Event> timeline() const { return events.empty() ? nullptr : events[0]; }
  const Event& event(EventId id) const { return *events[id - 1]; }
  const Allocation& allocation(AllocationId id) const { return allocations[id - 1]; }
  const Allocation& allocation_of(const Array& array) const { return allocation(array.allocation); }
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

  // Gives the event its id, lists its accesses with their allocations, and moves the cursor to it.
  // This is bookkeeping only: Engine::record also looks after the bytes.
  const Event& append(Event event);
  // Adds a finding, unless it is there already.
  void raise(Finding finding);

 private:
  std::map<std::type_index, std::shared_ptr<void>> states_;
};

// Refuses a layout that leaves an allocation of this size, naming the array.
void check_fits(const Array& array, int64_t allocation_bytes);

}  // namespace gridscope
