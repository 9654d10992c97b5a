#include "app/analysis/event_index.hpp"

#include <fmt/ranges.h>

#include <cstdio>

#include "gpu/core/byte_set.hpp"
#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

std::vector<uint32_t> events_of(const Trace& trace, const Array& array) {
  const AccessList& list = trace.allocation_of(array).accesses;
  const Footprint span = footprint_of(array.layout.span());
  std::vector<uint32_t> events;
  list.scan(
      list.count_until(array.from - 1),
      array.until != 0 ? list.count_until(array.until) : list.size(), span.span(),
      [&](int64_t position, const IndexEntry& entry) {
        if (entry.is_solid() || array.from == 0 || may_overlap(list[position]->footprint, span))
          events.push_back(entry.event());
        return true;
      });
  if (array.from == 0) events.push_back(trace.from(array));
  if (array.from == 0 && trace.until(array) != 0) events.push_back(trace.until(array));
  std::ranges::sort(events);
  events.erase(std::ranges::unique(events).begin(), events.end());
  return events;
}

}  // namespace

uint32_t EventIndex::number_of(const std::string& text) {
  return text.empty() ? 0 : strings_.try_emplace(text, strings_.size() + 1).first->second;
}

bool EventIndex::advance(const Trace& trace, int64_t most) {
  if (!last_ || last_->id > trace.present() || trace.event(last_->id) != last_) *this = {};
  std::string text;
  for (; size() < trace.present() && most > 0; --most) {
    stop_if_cancelled();
    last_ = trace.event(size() + 1);
    const Event& event = *last_;
    Row row{};
    const std::size_t graph_at = std::min(event.detail.find(", graph "), event.detail.size());
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): 0 stands for none
    std::sscanf(event.detail.c_str() + graph_at, ", graph %u launch %u", &row.graph, &row.launch);
    text.clear();
    fmt::format_to(std::back_inserter(text), "{} {} {} {}{}\n{} {}", event.name, event.op,
                   fmt::join(event.ranges, " "), std::string_view(event.detail).substr(0, graph_at),
                   row.graph != 0 ? fmt::format(" graph {}", row.graph) : "", name_of(event.kind),
                   event.stream);
    const auto [entry, is_new] = label_numbers_.try_emplace(text, labels_.size());
    if (is_new) {
      labels_.push_back({lower_case(text.substr(0, text.rfind('\n'))), event.kind, event.stream,
                         number_of(event.ranges.empty() ? "" : event.ranges.front()),
                         number_of(event.op), number_of(event.name)});
    }
    row.label = entry->second;
    rows_.push_back(row);
  }
  return size() == trace.present();
}

std::vector<uint32_t> EventIndex::matching(const Trace& trace, const EventFilter& filter) const {
  const std::vector<std::string> words = split(lower_case(filter.text), ' ');
  std::vector<char> fits;
  fits.reserve(labels_.size());
  for (const Label& label : labels_) {
    fits.push_back(static_cast<char>(filter.kind.value_or(label.kind) == label.kind &&
                                     filter.stream.value_or(label.stream) == label.stream &&
                                     std::ranges::all_of(words, [&](const std::string& word) {
                                       return label.text.find(word) != std::string::npos;
                                     })));
  }
  const auto is_match = [&](uint32_t id) { return id <= size() && fits[rows_[id - 1].label] != 0; };
  std::vector<uint32_t> found;
  if (filter.array.empty()) {
    std::ranges::copy_if(std::views::iota(1U, static_cast<uint32_t>(size() + 1)),
                         std::back_inserter(found), is_match);
  } else {
    std::ranges::copy_if(events_of(trace, trace.arrays.at(filter.array)), std::back_inserter(found),
                         is_match);
  }
  return found;
}

// The period that covers the most events from the first on; 0 if nothing repeats.
uint32_t EventIndex::period_at(std::span<const uint32_t> events, uint32_t& repeats) const {
  constexpr uint32_t longest = 64;
  const auto name_at = [&](std::size_t i) { return labels_[rows_[events[i] - 1].label].name; };
  uint32_t best = 0;
  for (uint32_t period = 1; period <= longest && 2 * period <= events.size(); ++period) {
    if (best != 0 && period % best == 0 && period < best * repeats) continue;
    std::size_t end = period;
    while (end < events.size() && name_at(end) == name_at(end - period)) ++end;
    const auto times = static_cast<uint32_t>(end / period);
    if (times < 2 || times * period <= best * repeats) continue;
    best = period;
    repeats = times;
  }
  return best;
}

std::vector<EventGroup> EventIndex::fold(std::span<const uint32_t> events, Folding folding) const {
  const auto key_at = [&](std::size_t i) -> uint64_t {
    const Row& row = rows_[events[i] - 1];
    if (folding == Folding::graph) return uint64_t{row.graph} << 32 | row.launch;
    if (folding == Folding::range) return labels_[row.label].range;
    return folding == Folding::operation ? labels_[row.label].op : 0;
  };
  std::vector<EventGroup> groups;
  for (uint32_t first = 0; first < events.size(); first += groups.back().count) {
    EventGroup& group = groups.emplace_back(first);
    if (folding == Folding::repetition) {
      uint32_t repeats = 0;
      group.period = period_at(events.subspan(first), repeats);
      group.count = std::max(group.period * repeats, 1U);
    }
    while (key_at(first) != 0 && first + group.count < events.size() &&
           key_at(first + group.count) == key_at(first))
      ++group.count;
  }
  return groups;
}

}  // namespace gridscope
