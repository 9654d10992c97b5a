#include "app/ui/recording/range_plot.hpp"

#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/element.hpp"
#include "app/workspace/recording/time_travel.hpp"

namespace gridscope {
namespace {

using Point = RangePlot::Point;

// Evenly among the events of the array's life that write in the range.
std::vector<EventId> some_writers(const Trace& trace, const Array& array, ByteRange range,
                                  int64_t most) {
  const AccessList& list = trace.allocation_of(array).accesses;
  std::vector<EventId> all;
  list.scan(list.count_until(array.from - 1),
            array.until != 0 ? list.count_until(array.until) : list.size(), range,
            [&](int64_t, const IndexEntry& entry) {
              if (entry.writes() && (all.empty() || all.back() != entry.event()))
                all.push_back(entry.event());
              return true;
            });
  const int64_t count = std::min(std::ssize(all), most);
  std::vector<EventId> some(count);
  for (int64_t i = 0; i < count; ++i)
    some[count - 1 - i] = all[i * (std::ssize(all) - 1) / std::max<int64_t>(count - 1, 1)];
  return some;
}

std::vector<Point> range_over_time(const Trace& trace, const Array& array) {
  std::vector<Point> points;
  for (const EventId id : some_writers(trace, array, array.layout.span(), 2000)) {
    for (const EventRef event = trace.event(id); const WriteSummary& one : event->summaries) {
      if (one.allocation == array.allocation && one.origin_bytes == array.layout.span().begin &&
          one.scalar == array.type.scalar())
        points.push_back({id, one.least, one.most, one.counts[0] != 0});
    }
  }
  return points;
}

// It works on an engine of its own, since a panel's job must leave the workspace alone.
std::vector<Point> element_over_time(const Workspace& workspace, const Array& array, int64_t flat) {
  Engine past(open_device(DeviceChoice::cpu));
  past.workspace = workspace;
  Excursion excursion(past);
  const int64_t offset_bytes = array.layout.offset_of_flat(flat);
  std::vector<Point> points;
  for (const EventId id : some_writers(workspace, array, {offset_bytes, offset_bytes + 1}, 200)) {
    stop_if_cancelled();
    excursion.go(array, id);
    const Element element = read_element(past, array, flat);
    const double value = element.lanes.front().to_double();
    if (element.written)
      points.push_back(std::isfinite(value) ? Point{id, value, value}
                                            : Point{id, 1, 0, std::isnan(value)});
  }
  return points;
}

void draw_points(Ui& ui, std::span<const Point> points) {
  double least = INFINITY;
  double most = -INFINITY;
  for (const Point& point : points) {
    if (point.least > point.most) continue;
    least = std::min(least, point.least);
    most = std::max(most, point.most);
  }
  const Surface surface =
      take_surface("over time", LeftDrag::is_the_views, {ImGui::GetContentRegionAvail().x, px(64)});
  const Area& area = surface.area;
  const double first = points.front().event;
  const double events = points.back().event - first;
  const auto x_of = [&](double event) {
    return float(area.min.x + px(4) + (event - first) / events * (area.width() - px(8)));
  };
  const auto y_of = [&](double value) {
    return float(area.max.y - px(4) -
                 (most > least ? (value / 2 - least / 2) / (most / 2 - least / 2) : 0.5) *
                     (area.height() - px(8)));
  };
  ImDrawList* draw = ImGui::GetWindowDrawList();
  draw->AddRectFilled(area.min, area.max, theme().raised, px(4));
  const Point* nearest = &points.front();
  const Point* last = nullptr;
  for (const Point& point : points) {
    const float x = x_of(point.event);
    if (std::abs(x - area.min.x - surface.pointer.x) <
        std::abs(x_of(nearest->event) - area.min.x - surface.pointer.x))
      nearest = &point;
    if (point.has_nan) draw->AddLine({x, area.min.y}, {x, area.max.y}, theme().warning);
    if (point.least > point.most) continue;
    if (last != nullptr) {
      draw->AddLine({x_of(last->event), y_of(last->most)}, {x, y_of(point.most)}, theme().accent,
                    px(1.5F));
      draw->AddLine({x_of(last->event), y_of(last->least)}, {x, y_of(point.least)}, theme().accent,
                    px(1.5F));
    }
    last = &point;
  }
  const float cursor = std::clamp(x_of(ui.workspace().cursor), area.min.x, area.max.x - 1);
  draw->AddLine({cursor, area.min.y}, {cursor, area.max.y}, theme().text);
  if (surface.hovered)
    tooltip(fmt::format("event {}: {:.6g} to {:.6g}{}", nearest->event, nearest->least,
                        nearest->most, nearest->has_nan ? ", and NaN" : ""));
  if (surface.held && nearest->event != ui.workspace().cursor)
    ui.post_latest("seek", fmt::format("seek {}", nearest->event));
  if (least <= most)
    hint(fmt::format("{:.6g} to {:.6g}, over events {} to {}", least, most, points.front().event,
                     points.back().event));
}

}  // namespace

void RangePlot::draw(Ui& ui, const Array& array) {
  const Workspace& workspace = ui.workspace();
  const std::string key =
      key_of(static_cast<const void*>(workspace.timeline().get()), workspace.present(), array.name,
             array.type.name(), array.layout.offset_bytes, array.layout.strides());
  const int64_t flat = workspace.selection.array == array.name ? workspace.selection.flat : -1;
  if (flat >= 0) {
    if (const auto chosen =
            choice_row("Plot", {"Written range", "Element"}, shows_element_ ? 1 : 0))
      shows_element_ = *chosen == 1;
  }
  const std::vector<Point>* points =
      flat >= 0 && shows_element_
          ? element_.get(ui, key_of(key, flat),
                         [array, flat](Engine& engine) {
                           return element_over_time(engine.workspace, array, flat);
                         })
          : range_.get(ui, key, [array](Engine& engine) {
              return range_over_time(engine.workspace, array);
            });
  if (points != nullptr && points->size() >= 2) draw_points(ui, *points);
}

}  // namespace gridscope
