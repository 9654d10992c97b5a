// Finds the next element that holds a NaN, an infinity or a given number.
#pragma once

#include "gpu/array/array_view.hpp"
#include "gpu/array/component.hpp"
#include "gpu/array/reduce.hpp"

namespace gridscope {

struct Search {
  bool nan = false;
  bool inf = false;
  bool nonzero = false;
  std::optional<Number> equal_to;  // in a lane of the same format
  std::vector<Component> within;   // empty for every lane
  int64_t start = 0;               // the first flat index to try; the search wraps around
  bool backwards = false;
};

struct Found {
  int64_t flat = -1;  // -1 if no element matches
  int64_t matches = 0;
};

Found find_element(Device& device, const ArrayView& array, const Search& search,
                   Progress& progress);

struct FindKernel {
  static constexpr const char* label = "Searching";

  struct Result {
    int64_t distance = INT64_MAX;  // from the start to the nearest match
    int64_t matches = 0;
    GS_HD void merge(const Result& other) {
      distance = std::min(distance, other.distance);
      matches += other.matches;
    }
  };

  struct Test {
    Component component;
    bool has_key;
    uint64_t key;
  };

  const std::byte* allocation;
  Layout layout;
  const Test* tests;
  int test_count;
  bool nan, inf, nonzero;
  int64_t start;
  bool backwards;

  GS_HD bool matches(const std::byte* element) const {
    for (int i = 0; i < test_count; ++i) {
      const auto [value, key] = tests[i].component.read(element);
      if ((nan && std::isnan(value)) || (inf && std::isinf(value))) return true;
      if ((nonzero && value != 0) || (tests[i].has_key && key == tests[i].key)) return true;
    }
    return false;
  }

  GS_HD void operator()(int64_t task, Team team, Result& result) const {
    const int64_t count = layout.count();
    for_share(task, team, count, [&](int64_t flat) {
      if (!matches(allocation + layout.offset_of_flat(flat))) return;
      const int64_t ahead = backwards ? start - flat : flat - start;
      result.merge({ahead < 0 ? ahead + count : ahead, 1});
    });
  }
};

}  // namespace gridscope
