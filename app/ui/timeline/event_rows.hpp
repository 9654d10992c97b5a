// Which events the timeline lists: the controls that filter and fold them, and the rows that
// result.
#pragma once

#include <set>

#include "app/analysis/event_index.hpp"
#include "app/ui/query.hpp"

namespace gridscope {

// Ctrl+K leaves its words here.
struct EventSearch {
  std::string text;
};

class EventRows {
 public:
  struct Row {
    EventId event = 0;
    EventId last = 0;  // of a group that this row heads; 0 otherwise
    int64_t count = 1;
    int64_t period = 0;
    bool is_open = false;
    bool is_inside = false;  // of a group that is open
  };

  // On one line. Call it first in each frame.
  void draw_controls(Ui& ui);

  int64_t size() const { return size_; }
  Row at(int64_t position) const;
  int64_t position_of(EventId event) const;  // of its row, or of the last before it
  Folding folding() const { return folding_; }
  void toggle(const Row& head);

 private:
  struct Listing {
    std::vector<uint32_t> events;
    std::vector<EventGroup> groups;  // empty without folding
    EventId searched = 0;
  };

  void update(Ui& ui);
  std::size_t group_of(EventId event) const;

  EventFilter filter_;
  Folding folding_ = Folding::none;
  bool follows_array_ = false;
  std::string stream_;
  Query<Listing> query_;
  const Listing* listing_ = nullptr;  // null while all events are listed as they are
  std::set<EventId> opened_;          // by their first events
  std::vector<std::size_t> open_groups_;
  int64_t size_ = 0;
};

}  // namespace gridscope
