// What many cells come to in one pixel: their range and mean along the colour scale, and any NaN.
#pragma once

#include "gpu/array/cell_plane.hpp"
#include "gpu/array/component.hpp"
#include "gpu/array/gaps.hpp"
#include "gpu/picture/color_scale.hpp"

namespace gridscope {

// Levels are positions on the colour scale, so eight bytes serve values of any format and range.
struct alignas(8) Summary {
  static constexpr int top_level = 65535;
  enum Flag : uint16_t {
    finite = 1,
    nan = 2,
    plus_inf = 4,
    minus_inf = 8,
    unwritten = 16,
    zero = 32
  };

  // Lowest, highest and mean; or the means of red, green and blue.
  std::array<uint16_t, 3> levels{};
  uint16_t flags = 0;

  GS_HD static uint16_t flag_of(double nonfinite) {
    return std::isnan(nonfinite) ? nan : nonfinite > 0 ? plus_inf : minus_inf;
  }
  GS_HD float position(int which) const { return levels[which] / float{top_level}; }
};

class SummaryBuilder {
 public:
  GS_HD explicit SummaryBuilder(bool rgb) : rgb_(rgb) {}

  GS_HD void add(const Summary& part) {
    flags_ |= part.flags;
    if ((part.flags & Summary::finite) == 0) return;
    ++count_;
    low_ = std::min<uint32_t>(low_, part.levels[0]);
    high_ = std::max<uint32_t>(high_, part.levels[1]);
    for (int i = 0; i < 3; ++i) sums_[i] += part.levels[i];
  }

  GS_HD Summary summary() const {
    Summary whole{.flags = flags_};
    if (count_ == 0) return whole;
    for (int i = 0; i < 3; ++i) whole.levels[i] = (sums_[i] + count_ / 2) / count_;
    if (!rgb_) whole.levels[0] = low_;
    if (!rgb_) whole.levels[1] = high_;
    return whole;
  }

 private:
  bool rgb_;
  uint16_t flags_ = 0;
  uint32_t count_ = 0;
  uint32_t low_ = Summary::top_level;
  uint32_t high_ = 0;
  std::array<uint32_t, 3> sums_{};
};

// A linear scale in single precision, where that is as good: most cards are slow with doubles.
struct FloatScale {
  float low = 0;
  float levels_per_unit = 0;  // 0 where only the ColorScale will do

  static FloatScale of(const ColorScale& scale, const Component& component) {
    const double width = scale.high() - scale.low();
    const bool precise = width > 1e-30 && width < 1e30 && std::abs(scale.low()) <= 128 * width;
    if (!precise || scale.logarithmic() || component.magnitude || size_of(component.scalar) > 4) {
      return {};
    }
    return {static_cast<float>(scale.low()), static_cast<float>(Summary::top_level / width)};
  }

  GS_HD static float load(Scalar scalar, const std::byte* at) {
    const auto bits = static_cast<uint32_t>(load_bits(scalar, at));
    if (scalar == Scalar::f32) return std::bit_cast<float>(bits);
    if (scalar == Scalar::f16) return half_to_float(static_cast<uint16_t>(bits));
    if (scalar == Scalar::bf16) return std::bit_cast<float>(bits << 16);
    if (is_float8(scalar)) return float8_to_float(scalar, bits);
    if (scalar == Scalar::boolean) return bits != 0 ? 1 : 0;
    if (!is_signed_integer(scalar)) return static_cast<float>(bits);
    return static_cast<float>(static_cast<int32_t>(sign_extend(bits, size_of(scalar))));
  }

  GS_HD uint16_t level_of(float finite) const {
    const float level = (finite - low) * levels_per_unit + 0.5F;
    return static_cast<uint16_t>(std::clamp(level, 0.0F, float{Summary::top_level}));
  }
};

// An array as a plane of coloured cells. Plain data, so kernels take it by value.
struct CellSource {
  const std::byte* allocation = nullptr;
  CellPlane plane;
  // One goes through the colour map. Two to four are red, green, blue and alpha; alpha is not
  // blended, but a NaN in it shows.
  std::array<Component, 4> components{};
  int component_count = 1;
  ColorScale scale;
  Gaps gaps;
  // Zeros then have no colour and do not count, so that any other value shows. Not for RGB.
  bool blank_zeros = false;
  FloatScale quick;  // optional; the same for all components

  GS_HD bool rgb() const { return component_count > 1; }

  GS_HD bool is_written(const std::byte* element) const {
    return !gaps.cut(element + components[0].offset_bytes, components[0].size_bytes());
  }

  GS_HD Summary of_element(const std::byte* element) const {
    if (!is_written(element)) return {{}, Summary::unwritten};
    if (blank_zeros && components[0].read(element).value == 0) return {{}, Summary::zero};
    Summary cell;
    const uint16_t first = level_of(element, 0, cell.flags);
    cell.levels = {first, first, first};
    if (rgb()) {
      cell.levels[1] = level_of(element, 1, cell.flags);
      cell.levels[2] = component_count > 2 ? level_of(element, 2, cell.flags) : 0;
      if (component_count > 3) level_of(element, 3, cell.flags);
    }
    if (cell.flags == 0) cell.flags = Summary::finite;
    return cell;
  }

  // One written number for each cell, of a format that the compiler knows: a few instructions each.
  template <Scalar scalar>
  GS_HD Summary of_plain_cells(const CellRect& rect) const {
    const std::byte* first = allocation + components[0].offset_bytes;
    SummaryBuilder builder(false);
    plane.for_offsets(rect, [&](int64_t offset) {
      const float value = FloatScale::load(scalar, first + offset);
      if (!std::isfinite(value)) return builder.add({{}, Summary::flag_of(value)});
      const uint16_t level = quick.level_of(value);
      builder.add({{level, level, level}, Summary::finite});
    });
    return builder.summary();
  }

  GS_HD Summary of_cells(const CellRect& rect) const {
    if (quick.levels_per_unit != 0 && !rgb() && gaps.empty() && !blank_zeros) {
      if (components[0].scalar == Scalar::f32) return of_plain_cells<Scalar::f32>(rect);
      if (components[0].scalar == Scalar::u8) return of_plain_cells<Scalar::u8>(rect);
    }
    SummaryBuilder builder(rgb());
    plane.for_offsets(rect, [&](int64_t offset) { builder.add(of_element(allocation + offset)); });
    return builder.summary();
  }

  // Sets a flag instead where the value is not finite.
  GS_HD uint16_t level_of(const std::byte* element, int component, uint16_t& flags) const {
    const Component& own = components[component];
    if (quick.levels_per_unit != 0) {
      const float value = FloatScale::load(own.scalar, element + own.offset_bytes);
      if (std::isfinite(value)) return quick.level_of(value);
    }
    const double value = own.read(element).value;
    if (std::isfinite(value)) {
      return static_cast<uint16_t>(std::rint(scale.position_of(value) * Summary::top_level));
    }
    flags |= Summary::flag_of(value);
    return 0;
  }
};

}  // namespace gridscope
