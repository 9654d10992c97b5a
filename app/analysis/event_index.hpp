// The events of a trace in 12 bytes each, to search and fold them without reading them again.
#pragma once

#include <unordered_map>

#include "app/trace/trace.hpp"

namespace gridscope {

struct EventFilter {
  std::string text;  // every word must be in the name, operation, ranges or detail, in any case
  std::optional<EventKind> kind;
  std::optional<int64_t> stream;
  std::string array;  // which the event reads or writes in its life

  bool empty() const { return text.empty() && !kind && !stream && array.empty(); }
};

enum class Folding { none, graph, range, operation, repetition };
constexpr auto names_of(Folding) {
  return std::array{"none", "graph", "range", "operation", "repetition"};
}

// Events that a list shows as one line.
struct EventGroup {
  uint32_t first = 0;  // its position among the events that were folded
  uint32_t count = 1;
  uint32_t period = 0;  // of a repetition
};

class EventIndex {
 public:
  // Reads at most so many events that are new to it. Returns whether it has them all.
  bool advance(const Trace& trace, int64_t most = INT64_MAX);
  EventId size() const { return std::ssize(rows_); }

  // Among those that it has.
  std::vector<uint32_t> matching(const Trace& trace, const EventFilter& filter) const;
  std::vector<EventGroup> fold(std::span<const uint32_t> events, Folding folding) const;

 private:
  // What many events have in common.
  struct Label {
    std::string text;  // in lower case
    EventKind kind;
    int64_t stream;
    uint32_t range;  // the outermost; these three number the strings from 1
    uint32_t op;
    uint32_t name;
  };
  struct Row {
    uint32_t label;
    uint32_t graph;
    uint32_t launch;
  };

  uint32_t number_of(const std::string& text);
  uint32_t period_at(std::span<const uint32_t> events, uint32_t& repeats) const;

  EventRef last_;
  std::vector<Row> rows_;
  std::vector<Label> labels_;
  std::unordered_map<std::string, uint32_t> label_numbers_;
  std::unordered_map<std::string, uint32_t> strings_;
};

}  // namespace gridscope
