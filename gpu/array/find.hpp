// Finds the next element that holds a NaN, an infinity or a given number.
#pragma once

#include "gpu/array/array_view.hpp"
#include "gpu/array/component.hpp"
#include "gpu/array/course.hpp"
#include "gpu/array/reduce.hpp"

namespace gridscope {

struct Search {
  bool nan = false;
  bool inf = false;
  bool nonzero = false;
  std::vector<Number> equal_to;   // each in the lanes of its format; the two zeros are equal
  std::vector<Component> within;  // empty for every lane
  int64_t start = 0;              // the first flat index to try; the search wraps around
  bool backwards = false;
};

Found find_element(Device& device, const ArrayView& array, const Search& search,
                   Progress& progress);

struct FindKernel {
  using Result = Nearest;
  static constexpr const char* label = "Searching";

  struct Test {
    Component component;
    bool has_key;
    bool is_zero;
    uint64_t key;
  };

  const std::byte* allocation;
  Layout layout;
  Gaps gaps;
  const Test* tests;
  int test_count;
  bool nan, inf, nonzero;
  Course course;

  template <bool MayHaveGaps>
  GS_HD bool matches(const std::byte* element) const {
    for (int i = 0; i < test_count; ++i) {
      const Test& test = tests[i];
      const auto [value, key] = test.component.read(element);
      const bool is_equal = test.has_key && (test.is_zero ? value == 0 : key == test.key);
      const bool holds = is_equal || (nan && std::isnan(value)) || (inf && std::isinf(value)) ||
                         (nonzero && value != 0);
      const std::byte* lane = element + test.component.offset_bytes;
      if (holds && !(MayHaveGaps && gaps.cut(lane, test.component.size_bytes()))) return true;
    }
    return false;
  }

  template <bool MayHaveGaps>
  GS_HD void search(int64_t task, Team team, Nearest& nearest) const {
    for_share(task, team, course.count, [&](int64_t flat) {
      if (matches<MayHaveGaps>(allocation + layout.offset_of_flat(flat)))
        nearest.merge(course.match_at(flat));
    });
  }

  GS_HD void operator()(int64_t task, Team team, Nearest& nearest) const {
    gaps.empty() ? search<false>(task, team, nearest) : search<true>(task, team, nearest);
  }
};

}  // namespace gridscope
