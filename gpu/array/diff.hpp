// Compares an array with its reference, element by element, whatever their formats and strides.
#pragma once

#include "gpu/array/array_view.hpp"
#include "gpu/array/course.hpp"
#include "gpu/array/difference.hpp"
#include "gpu/array/reduce.hpp"

namespace gridscope {

// Flat indices are -1 while nothing mismatches.
struct DiffSummary {
  int64_t mismatches = 0;  // elements with a lane outside the tolerance
  int64_t special = 0;     // those of them with a NaN or an infinity on one side only
  int64_t unknown = 0;     // elements that do not mismatch, but have a lane in a gap on either side
  int64_t first = -1;
  int64_t worst = -1;  // the mismatch with the largest absolute error; special ones come first
  Distance worst_error;
  // Over all pairs of finite numbers, inside the tolerance or not.
  Distance max_absolute;
  Distance max_ulp;
  double max_relative = 0;

  GS_HD void merge(const DiffSummary& other) {
    max_absolute = std::max(max_absolute, other.max_absolute);
    max_ulp = std::max(max_ulp, other.max_ulp);
    max_relative = std::max(max_relative, other.max_relative);
    unknown += other.unknown;
    if (other.mismatches == 0) return;
    const bool tie = !(worst_error < other.worst_error) && !(other.worst_error < worst_error);
    if (mismatches == 0 || worst_error < other.worst_error || (tie && other.worst < worst)) {
      worst = other.worst;
      worst_error = other.worst_error;
    }
    first = mismatches == 0 ? other.first : std::min(first, other.first);
    mismatches += other.mismatches;
    special += other.special;
  }
};

// The shapes are equal, or one has a last axis where the other has lanes: float [9, 3] and float3
// [9]. Elements are then the vectors.
bool are_comparable(const ArrayView& array, const ArrayView& reference);
Index compared_shape(const ArrayView& array, const ArrayView& reference);  // refuses other pairs

DiffSummary diff_arrays(Device& device, const ArrayView& array, const ArrayView& reference,
                        Tolerance tolerance, Progress& progress);

// The next element that mismatches, from the flat index `start` of the compared shape on.
Found find_mismatch(Device& device, const ArrayView& array, const ArrayView& reference,
                    Tolerance tolerance, int64_t start, bool backwards, Progress& progress);

// float, or double where either array's errors may be too small or too large for one.
Scalar error_scalar(const ArrayView& array, const ArrayView& reference);

// Fills `errors`, dense and of the compared shape, with each element's largest error: 0 inside the
// tolerance, NaN where it is special, and filler where it is unknown.
void write_errors(Device& device, const ArrayView& array, const ArrayView& reference,
                  Tolerance tolerance, ErrorMeasure measure, std::byte* errors);

struct DiffKernel {
  using Result = DiffSummary;
  static constexpr const char* label = "Comparing";
  static constexpr bool waits_for_memory = true;

  struct Side {
    const std::byte* allocation;
    Layout layout;
    const Component* components;
    Gaps gaps;

    GS_HD bool lacks(int lane, const std::byte* element) const {
      return !gaps.empty() &&
             gaps.cut(element + components[lane].offset_bytes, components[lane].size_bytes());
    }
  };

  Side array;
  Side reference;
  int component_count;
  Tolerance tolerance;

  // Elements are added in rising order, so the earlier one wins a tie.
  template <bool MayHaveGaps = true>
  [[gnu::always_inline]] GS_HD void add_element(int64_t flat, DiffSummary& summary) const {
    const std::byte* a = array.allocation + array.layout.offset_of_flat(flat);
    const std::byte* b = reference.allocation + reference.layout.offset_of_flat(flat);
    bool mismatch = false;
    bool special = false;
    bool unknown = false;
    Distance error;
    for (int i = 0; i < component_count; ++i) {
      if (MayHaveGaps && (array.lacks(i, a) || reference.lacks(i, b))) {
        unknown = true;
        continue;
      }
      const Difference lane = difference_of(array.components[i], a, reference.components[i], b);
      if (lane.absolute.value == 0 && !lane.special) continue;
      summary.max_absolute = std::max(summary.max_absolute, lane.absolute);
      summary.max_ulp = std::max(summary.max_ulp, lane.ulp);
      summary.max_relative = std::max(summary.max_relative, lane.relative());
      if (tolerance.admits(lane)) continue;
      mismatch = true;
      special = special || lane.special;
      error = std::max(error, lane.special ? Distance{INFINITY, 1} : lane.absolute);
    }
    summary.unknown += unknown && !mismatch ? 1 : 0;
    if (!mismatch) return;
    if (summary.mismatches++ == 0) summary.first = flat;
    summary.special += special ? 1 : 0;
    if (!(summary.worst_error < error)) return;
    summary.worst = flat;
    summary.worst_error = error;
  }

  GS_HD void operator()(int64_t task, Team team, DiffSummary& summary) const {
    DiffSummary own = summary;  // which the compiler can keep in registers
    const int64_t count = array.layout.count();
    if (array.gaps.empty() && reference.gaps.empty()) {
      for_share(task, team, count, [&](int64_t flat) { add_element<false>(flat, own); });
    } else {
      for_share(task, team, count, [&](int64_t flat) { add_element(flat, own); });
    }
    summary = own;
  }
};

struct MismatchKernel {
  using Result = Nearest;
  static constexpr const char* label = "Searching";
  DiffKernel diff;
  Course course;

  GS_HD void operator()(int64_t task, Team team, Nearest& nearest) const {
    for_share(task, team, course.count, [&](int64_t flat) {
      DiffSummary own;
      diff.add_element(flat, own);
      if (own.mismatches != 0) nearest.merge(course.match_at(flat));
    });
  }
};

struct ErrorsKernel {
  DiffKernel diff;
  ErrorMeasure measure;
  Scalar scalar;
  std::byte* errors;
  int64_t first = 0;

  GS_HD void operator()(int64_t item) const {
    const int64_t flat = first + item;
    DiffSummary own;
    diff.add_element(flat, own);
    double error = measure == ErrorMeasure::absolute   ? own.max_absolute.value
                   : measure == ErrorMeasure::relative ? own.max_relative
                                                       : own.max_ulp.value;
    if (own.mismatches == 0) error = 0;
    if (own.special != 0) error = NAN;
    if (own.unknown != 0) {
      std::memset(errors + flat * size_of(scalar), unwritten_byte, size_of(scalar));
    } else if (scalar == Scalar::f64) {
      reinterpret_cast<double*>(errors)[flat] = error;
    } else {
      reinterpret_cast<float*>(errors)[flat] = static_cast<float>(error);
    }
  }
};

}  // namespace gridscope
