// Follows an array from one version to the next, and finds the elements where a symptom sets in.
#pragma once

#include <cmath>

#include "gpu/array/array_view.hpp"
#include "gpu/array/course.hpp"
#include "gpu/array/reduce.hpp"

namespace gridscope {

enum class Symptom { nan, inf, changed };
constexpr auto names_of(Symptom) { return std::array{"nan", "inf", "changed"}; }

// It remembers each lane as it was last known, so a version with gaps neither hides nor fakes one.
class OnsetWatch {
 public:
  OnsetWatch(Device& device, const ArrayView& first, Symptom symptom, Progress& progress);

  // The elements with a lane that has become NaN or infinite, or has taken another value. Every
  // version has the type and shape of the first.
  Found next(const ArrayView& version);

 private:
  Device& device_;
  Progress& progress_;
  Symptom symptom_;
  Buffer lanes_;
  Buffer states_;
  Buffer values_;
};

struct OnsetKernel {
  using Result = Nearest;
  static constexpr const char* label = "Searching";
  enum class State : uint8_t { unknown, known, has_symptom };

  const std::byte* allocation;
  Layout layout;
  Gaps gaps;
  const Lane* lanes;
  int lane_count;
  Symptom symptom;
  State* states;      // for each lane of each element
  std::byte* values;  // the elements, dense; for Symptom::changed only

  GS_HD bool sets_in(Scalar scalar, const std::byte* now, State& state,
                     int64_t offset_bytes) const {
    const State before = state;
    if (symptom != Symptom::changed) {
      const double value = load_double(scalar, now);
      const bool shows = symptom == Symptom::nan ? std::isnan(value) : std::isinf(value);
      state = shows ? State::has_symptom : State::known;
      return shows && before != State::has_symptom;
    }
    std::byte* last = values + offset_bytes;
    state = State::known;
    bool differs = false;
    if (before == State::known) {
      if (load_bits(scalar, now) == load_bits(scalar, last)) return false;
      const double value = load_double(scalar, now);
      const double old = load_double(scalar, last);
      // A double rounds 64-bit integers, and those differ whenever their bits do.
      differs = (size_of(scalar) == 8 && !is_float(scalar)) ||
                (value != old && !(std::isnan(value) && std::isnan(old)));
    }
    for (int i = 0; i < size_of(scalar); ++i) last[i] = now[i];
    return differs;
  }

  GS_HD void operator()(int64_t task, Team team, Nearest& nearest) const {
    for_share(task, team, layout.count(), [&](int64_t flat) {
      const std::byte* element = allocation + layout.offset_of_flat(flat);
      bool any = false;
      for (int i = 0; i < lane_count; ++i) {
        const auto [scalar, offset_bytes] = lanes[i];
        if (gaps.cut(element + offset_bytes, size_of(scalar))) continue;
        any |= sets_in(scalar, element + offset_bytes, states[flat * lane_count + i],
                       flat * layout.element_bytes + offset_bytes);
      }
      if (any) nearest.merge({flat, 1});
    });
  }
};

}  // namespace gridscope
