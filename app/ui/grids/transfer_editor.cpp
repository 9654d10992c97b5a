#include "app/ui/grids/transfer_editor.hpp"

namespace gridscope {
namespace {

// Logarithmic, since the value that stands for nothing outnumbers the rest.
void draw_volume_bars(const Area& area, const VolumeLook& look) {
  const VolumeSummary& summary = look.summary;
  const double most = std::log1p(std::ranges::max(summary.histogram));
  const auto value_at = [&](int edge) {
    return std::lerp(summary.active.low(), summary.active.high(), 1.0 * edge / volume_bins);
  };
  ImDrawList* draw = ImGui::GetWindowDrawList();
  for (int bin = 0; bin < volume_bins; ++bin) {
    if (summary.histogram.at(bin) == 0) continue;
    const float left = look.scale.position_of(value_at(bin));
    const float right = look.scale.position_of(value_at(bin + 1));
    const auto height = static_cast<float>(0.9 * std::log1p(summary.histogram.at(bin)) / most);
    const ImVec2 corner(std::lerp(area.min.x, area.max.x, left),
                        area.max.y - std::max(height * area.size().y, 1.0F));
    draw->AddRectFilled(
        corner, {std::max(std::lerp(area.min.x, area.max.x, right), corner.x + 1), area.max.y},
        with_alpha(look.style == VolumeStyle::surface ? theme().dim : look.scale.color_at(left),
                   190));
  }
  draw->AddLine({area.min.x, area.max.y}, area.max, theme().border);
}

// From 0 to 1, with y up.
std::array<double, 2> share_at(const Area& area, ImVec2 point) {
  const auto rounded = [](float share) {
    return std::round(std::clamp(share, 0.0F, 1.0F) * 1000) / 1000.0;
  };
  return {rounded((point.x - area.min.x) / area.size().x),
          rounded((area.max.y - point.y) / area.size().y)};
}

ImVec2 place_in(const Area& area, const std::array<double, 2>& share) {
  return {std::lerp(area.min.x, area.max.x, static_cast<float>(share[0])),
          std::lerp(area.max.y, area.min.y, static_cast<float>(share[1]))};
}

std::optional<std::string> edit_level(const Surface& surface, const Area& area,
                                      const VolumeLook& look) {
  const bool is_surface = look.style == VolumeStyle::surface;
  double level = is_surface ? look.iso : look.threshold;
  if (surface.held)
    level = std::lerp(look.scale.low(), look.scale.high(),
                      share_at(area, surface.area.min + surface.pointer)[0]);
  const ImVec2 top = place_in(area, {look.scale.position_of(level), 1});
  ImGui::GetWindowDrawList()->AddLine(top, {top.x, area.max.y}, theme().accent, px(1.5F));
  ImGui::GetWindowDrawList()->AddCircleFilled(top, px(3.5F), theme().accent);
  if (!surface.held) return std::nullopt;
  return fmt::format("--{}={:.5g}", is_surface ? "iso" : "threshold", level);
}

}  // namespace

std::optional<std::string> TransferEditor::edit_curve(const Surface& surface, const Area& area,
                                                      const VolumeLook& look) {
  if (!surface.held && !surface.released) curve_ = look.opacity;
  const OpacityCurve before = curve_;
  const ImVec2 pointer = surface.area.min + surface.pointer;
  const auto nearest = std::ranges::find_if(curve_, [&](const auto& point) {
    const ImVec2 away = place_in(area, point) - pointer;
    return std::hypot(away.x, away.y) < px(8);
  });
  const bool is_on_point = surface.hovered && nearest != curve_.end();
  if (is_on_point && ImGui::IsMouseClicked(ImGuiMouseButton_Right) && curve_.size() > 2) {
    curve_.erase(nearest);
  } else if (surface.held && dragged_ < 0 && is_on_point) {
    dragged_ = static_cast<int>(nearest - curve_.begin());
  } else if (surface.held && dragged_ < 0 && std::ssize(curve_) < most_opacity_points) {
    const auto added = curve_.insert(std::ranges::upper_bound(curve_, share_at(area, pointer)),
                                     share_at(area, pointer));
    dragged_ = static_cast<int>(added - curve_.begin());
  }
  if (!surface.held) dragged_ = -1;
  if (dragged_ >= 0) {
    auto& point = curve_[dragged_] = share_at(area, pointer);
    point[0] = std::clamp(point[0], dragged_ > 0 ? curve_[dragged_ - 1][0] : 0,
                          dragged_ + 1 < std::ssize(curve_) ? curve_[dragged_ + 1][0] : 1);
  }
  ImDrawList* draw = ImGui::GetWindowDrawList();
  draw->PathLineTo(place_in(area, {0, opacity_at(curve_, 0)}));
  for (const auto& point : curve_) draw->PathLineTo(place_in(area, point));
  draw->PathLineTo(place_in(area, {1, opacity_at(curve_, 1)}));
  draw->PathStroke(theme().text, 0, px(1.5F));
  for (const auto& point : curve_)
    draw->AddCircleFilled(place_in(area, point), px(4), theme().accent);
  if (curve_ == before) return std::nullopt;
  std::vector<double> numbers;
  for (const auto& point : curve_) numbers.insert(numbers.end(), point.begin(), point.end());
  return fmt::format("--opacity={:.4g}", fmt::join(numbers, ","));
}

std::optional<std::string> TransferEditor::draw(const VolumeLook& look) {
  const bool is_fog = look.style == VolumeStyle::fog;
  const Surface surface =
      take_surface("volume histogram", LeftDrag::is_the_views, {0, px(is_fog ? 96 : 60)});
  const Area area{surface.area.min + ImVec2(px(5), px(5)), surface.area.max - ImVec2(px(5), px(5))};
  draw_volume_bars(area, look);
  std::optional<std::string> flag =
      is_fog ? edit_curve(surface, area, look) : edit_level(surface, area, look);
  const UseFont font(Font::body, small_size);
  const std::string high = fmt::format("{:.4g}", look.scale.high());
  const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
  dim_text(fmt::format("{:.4g}", look.scale.low()));
  ImGui::SameLine(right - text_size(high).x);
  dim_text(high);
  return flag;
}

}  // namespace gridscope
