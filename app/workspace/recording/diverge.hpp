// Finds the first write in which two runs of a program differ.
#pragma once

#include "app/workspace/engine.hpp"
#include "gpu/array/difference.hpp"
#include "gpu/core/number.hpp"

namespace gridscope {

struct Divergence {
  EventId event = 0;  // 0 if no write differs
  EventId other_event = 0;
  Array array;
  Array other_array;  // with this run's type and shape, unless the other run's are surer
  // Of the elements that differ; -1 where only the hashes say that some do.
  int64_t flat = -1;
  int64_t count = -1;
  int64_t compared = 0;                // writes
  int64_t unknown = 0;                 // writes that have neither a hash nor contents in both runs
  std::array<int64_t, 2> unmatched{};  // writes that only this run has, and only the other
};

// The n-th write of a kernel, copy or memset is matched with the n-th such of the other run, so
// neither addresses nor the order of streams matter. It is an Excursion.
Divergence find_divergence(Engine& engine, Engine& other, Tolerance tolerance);

// The other's array as the user has corrected this one, where the other's was only inferred.
Array with_correction(const Array& own, Array other, const Allocation& others_allocation);

// Adds a copy of the other run's array, as it was at its event, from this run's event on.
const Array& add_counterpart(Workspace& workspace, Engine& other, const Divergence& found);

// For the window to report.
struct LastDivergence {
  std::string other_path;  // empty before any search
  Divergence found;
  std::string counterpart;
  std::array<std::vector<Number>, 2> values;  // of the first element that differs: here and there
};

}  // namespace gridscope
