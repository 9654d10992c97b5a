#include "app/analysis/opening.hpp"

#include "app/analysis/byte_history.hpp"
#include "app/analysis/origins.hpp"

namespace gridscope {

const Array* main_array_of(const Trace& trace, EventId event) {
  const LivingArrays living(trace, event);
  const EventRef held = trace.event(event);
  const Array* best = nullptr;
  std::pair<bool, int64_t> best_rank;
  for (const Access& access : held->accesses) {
    const Array* array = living.holding(access.allocation, access.footprint.span());
    const std::pair rank(access.writes() && access.certainty != Certainty::unknown,
                         access.footprint.size_bytes());
    if (array == nullptr || access.is_catch_up || (best != nullptr && rank <= best_rank)) continue;
    best = array;
    best_rank = rank;
  }
  return best;
}

namespace {

// A block of a pool that never became a tensor is a library's working memory.
bool is_scratch(const Trace& trace, EventId event) {
  const Array* array = main_array_of(trace, event);
  return array != nullptr && array->from != 0 && array->layout.rank == 1 && array->type == Type();
}

}  // namespace

// A program often ends with a checksum or a flag, which makes no picture.
EventId last_output(const Trace& trace, EventId until) {
  constexpr EventId most_searched = 2000;
  constexpr int64_t picture_bytes = 256;
  EventId best = 0;
  int best_rank = 0;
  for (EventId id = until; id > std::max<EventId>(until - most_searched, 0) && best_rank < 4;
       --id) {
    const EventRef event = trace.event(id);
    int64_t written_bytes = 0;
    for (const Access& access : event->accesses) {
      if (access.writes() && !access.is_catch_up) written_bytes += access.footprint.size_bytes();
    }
    if (written_bytes == 0) continue;
    const bool is_picture = written_bytes >= picture_bytes && !is_scratch(trace, id);
    const int rank = (event->kind == EventKind::kernel ? 3 : 1) + (is_picture ? 1 : 0);
    if (rank <= best_rank) continue;
    best = id;
    best_rank = rank;
  }
  return best;
}

std::string most_telling_array(const Trace& trace) {
  const auto can_be_shown = [&](const Array& array) {
    return trace.from(array) <= trace.cursor && reused_by(trace, array, trace.cursor) == 0;
  };
  for (const Array& array : trace.arrays) {
    if (!trace.recording.is_unnamed(array.name) && array.from == 0 && can_be_shown(array))
      return array.name;
  }
  const EventId event = last_output(trace, trace.cursor);
  if (const Array* array = event != 0 ? main_array_of(trace, event) : nullptr;
      array != nullptr && can_be_shown(*array))
    return array->name;
  const auto any = std::ranges::find_if(trace.arrays, can_be_shown);
  return any != trace.arrays.end() ? any->name : "";
}

}  // namespace gridscope
