#include "app/workspace/memsets/memory_picture.hpp"

#include "app/workspace/arrays/array_picture.hpp"

namespace gridscope {
namespace {

// The range over all lanes of the array that was painted last.
struct AllLanes {
  std::string array;
  uint64_t data_revision = 0;
  ArrayStatistics statistics;
};

// The array view's scale, widened where that view leaves some lanes out.
void choose_scale(Engine& engine, const Array& array, MapLabels& labels) {
  const ArrayPicture& picture = ArrayPicture::of(engine, array);
  const Appearance& appearance = picture.appearance();
  const ArrayStatistics* statistics = &picture.statistics();
  labels.style.scale = picture.scale();
  const int bands = band_count(array, appearance.slicing);
  labels.style.as_image =
      appearance.rgb && bands_are_channels(array, appearance.slicing) && (bands == 3 || bands == 4);
  if (std::ssize(shown_bands(array, appearance)) < bands) {
    auto& all = engine.part<AllLanes>();
    if (all.array != array.name || all.data_revision != engine.workspace.data_revision) {
      ArrayView view = engine.view(array);
      view.gaps = picture.gaps();
      if (array.type.is_complex()) view.type = Type::vector(array.type.scalar(), 2);
      all = {array.name, engine.workspace.data_revision,
             statistics_of(engine.device(), view, engine.progress())};
    }
    statistics = &all.statistics;
    if (statistics->finite > 0 && !appearance.range && !appearance.logarithmic) {
      labels.style.scale = {appearance.colormap, statistics->min.to_double(),
                            statistics->max.to_double(), false, labels.style.palette};
    }
  }
  labels.has_nan = statistics->nan > 0;
  labels.has_infinity = statistics->inf > 0;
}

// It may list a state that later writes have covered, but leaves none out.
std::set<ByteState> states_among(std::span<const Mark> marks) {
  constexpr std::size_t most_compared = 64;
  std::array<bool, names_of(ByteState{}).size()> occurs{};
  bool& twice = occurs.at(static_cast<std::size_t>(ByteState::overwritten));
  std::vector<Footprint> writes;
  for (const Mark& mark : marks) {
    occurs.at(static_cast<std::size_t>(mark.leaves)) = true;
    if (twice || !mark.writes() || mark.leaves == ByteState::unknown) continue;
    twice = writes.size() == most_compared || std::ranges::any_of(writes, [&](const auto& newer) {
              return may_overlap(newer, mark.footprint);
            });
    writes.push_back(mark.footprint);
  }
  std::set<ByteState> states;
  for (std::size_t i = 1; i < occurs.size(); ++i) {
    if (occurs.at(i)) states.insert(static_cast<ByteState>(i));
  }
  return states;
}

// The marks of whole timelines, which serve every camera and every cursor.
class RecentMarks {
 public:
  // Newest first.
  std::span<const Mark> until(const Allocation& allocation, EventId cursor) {
    if (allocation.touches.empty()) return {};
    const std::shared_ptr<const Event>& last = allocation.touches.back().event;
    const auto fits = [&](const Entry& entry) {
      return entry.allocation == allocation.id && entry.last == last;
    };
    if (!fits(entries_[0])) std::swap(entries_[0], entries_[1]);
    if (!fits(entries_[0])) entries_[0] = {allocation.id, last, marks_of(allocation, last->id)};
    return std::span(entries_[0].marks).last(allocation.touches_until(cursor));
  }

 private:
  struct Entry {
    AllocationId allocation = 0;
    std::shared_ptr<const Event> last;
    std::vector<Mark> marks;
  };
  std::array<Entry, 2> entries_;  // one for each pane
};

}  // namespace

MapLabels paint_memory(Engine& engine, const Array& array, const Viewport& viewport,
                       PictureView picture, double label_pixels) {
  const Workspace& workspace = engine.workspace;
  Target target = target_of(workspace, array);
  target.array = engine.view(array);
  const MapGrid grid = map_grid_of(workspace, array);
  const std::span<const Mark> marks =
      engine.part<RecentMarks>().until(workspace.allocation_of(array), workspace.cursor);
  MapLabels labels{{.coloring = coloring_of(workspace, array), .palette = workspace.palette()},
                   states_among(marks)};
  MapStyle& style = labels.style;
  style.shaded = !array.source.empty() && style.coloring <= MapColoring::writer;
  if (style.shaded || style.coloring == MapColoring::value) choose_scale(engine, array, labels);
  paint_memory_map(engine.device(), picture, viewport, grid, target, marks, style);

  int widest_bytes = 1;
  for (const Lane lane : array.type.lanes()) {
    widest_bytes = std::max(widest_bytes, size_of(lane.scalar));
  }
  const Footprint seen = grid.cells_under(viewport, 0, 0, picture.width, picture.height);
  if (std::min(viewport.cell_height, viewport.cell_width * widest_bytes) < label_pixels ||
      seen.size_bytes() == 0) {
    return labels;
  }
  labels.rect = {grid.column_of(seen.offset_bytes), grid.row_of(seen.offset_bytes),
                 static_cast<int>(seen.width_bytes), static_cast<int>(seen.rows)};
  labels.cells = read_map_cells(engine.device(), labels.rect, grid, target, marks, style);
  return labels;
}

MapSurvey survey_of(const Workspace& workspace, const Array& array) {
  constexpr std::size_t most_writes_tried = 64;
  MapSurvey survey{coverage_of(workspace, array, MapSurvey::most_gaps)};
  const Allocation& allocation = workspace.allocation_of(array);
  std::vector<Footprint> newer;
  for (int64_t i = allocation.touches_until(workspace.cursor) - 1; i >= 0; --i) {
    const Touch& touch = allocation.touches[i];
    const Footprint& footprint = touch.access().footprint;
    if (!touch.access().writes() || std::ranges::count(newer, footprint) > 0) continue;
    survey.has_more_writers = newer.size() == most_writes_tried;
    if (survey.has_more_writers) break;
    const bool is_listed = !survey.writers.empty() && survey.writers.back() == touch.event->id;
    if (!is_listed && uncovered_bytes(footprint, newer).bytes > 0) {
      survey.has_more_writers = survey.writers.size() == MapSurvey::most_writers;
      if (survey.has_more_writers) break;
      survey.writers.push_back(touch.event->id);
    }
    newer.push_back(footprint);
  }
  std::ranges::reverse(survey.writers);
  return survey;
}

}  // namespace gridscope
