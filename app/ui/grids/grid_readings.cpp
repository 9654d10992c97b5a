#include "app/ui/grids/grid_readings.hpp"

#include "app/capture/grid_json.hpp"
#include "app/workspace/grids/array_in_space.hpp"
#include "app/workspace/grids/grid_world.hpp"
#include "gpu/world/coloring.hpp"

namespace gridscope {
namespace {

// A result names its grid, so that one of another grid is never shown.
template <class T>
using Reading = Query<std::pair<std::string, std::shared_ptr<const T>>>;

template <class T>
const T* read(Ui& ui, const std::string& key,
              std::shared_ptr<const T> (*inspect)(Engine&, const std::string&)) {
  const std::string name = grid_in_focus(ui);
  if (name.empty()) return nullptr;
  const auto* result = ui.shared<Reading<T>>().get(
      ui, key_of(name, ui.workspace().data_revision, key),
      [name, inspect](Engine& engine) { return std::pair(name, inspect(engine, name)); });
  return result != nullptr && result->first == name ? result->second.get() : nullptr;
}

std::shared_ptr<const GridFacts> facts_of(Engine& engine, const std::string& name) {
  return std::make_shared<GridFacts>(inspect_grid(engine.device(), world_of(engine, name)));
}

}  // namespace

std::string grid_in_focus(const Ui& ui) {
  const std::string& name = ui.focused_pane().subject;
  return has_grid(ui.workspace(), name) ? name : "";
}

WorldPick::Kind selected_kind(const Ui& ui) {
  const std::string name = grid_in_focus(ui);
  return name.empty() ? WorldPick::Kind::nothing
                      : ui.workspace().get<GridState>().selected_in(name).kind;
}

const GridFacts* read_facts(Ui& ui) { return read(ui, "", facts_of); }

const SelectionReport* read_selection(Ui& ui) {
  const WorldPick selected = ui.workspace().get<GridState>().selected_in(grid_in_focus(ui));
  return read(ui, key_of(selected), selection_in);
}

void post_to(Ui& ui, const std::string& grid, const std::string& command) {
  const bool is_implied = grid == current_grid(ui.workspace());
  ui.post("grid " + command + (is_implied ? "" : " --grid " + quote(grid)));
}

std::string format_as(const WorldDisplay& shown) { return json_text(shown); }

void post_display(Ui& ui, const Pane& pane, const std::string& flags, const std::string& drag) {
  const bool is_implied = pane.subject == current_grid(ui.workspace());
  const std::string line = is_in_space(pane)
                               ? fmt::format("display {} {}", quote(pane.subject), flags)
                               : fmt::format("grid display {}{}", flags,
                                             is_implied ? "" : " --grid " + quote(pane.subject));
  drag.empty() ? ui.post(line) : ui.post_latest(drag, line);
}

void select_in_focus(Ui& ui, std::string_view flag, glm::ivec3 at, int dim) {
  post_to(ui, grid_in_focus(ui),
          fmt::format("select {}={}", flag, fmt::join(&at.x, &at.x + dim, ",")));
}

std::string coordinates_text(glm::ivec3 at, int dim) {
  return fmt::format("({})", fmt::join(&at.x, &at.x + dim, ", "));
}

std::string vector_text(glm::vec3 vector, int dim) {
  return fmt::format("{:.4g}", fmt::join(&vector.x, &vector.x + dim, ", "));
}

std::string value_text(const GridField& field, const FieldValue& value, int digits) {
  constexpr std::size_t most_lanes = 16;
  if (value.front().bits < field.categories.size()) return field.categories[value.front().bits];
  std::vector<std::string> lanes;
  for (const Number& lane : std::span(value).first(std::min(value.size(), most_lanes))) {
    const bool is_rounded = digits > 0 && is_float(lane.scalar);
    lanes.push_back(is_rounded ? fmt::format("{:.{}g}", lane.to_double(), digits) : lane.text());
  }
  if (value.size() > most_lanes) lanes.emplace_back("…");
  return fmt::to_string(fmt::join(lanes, ", "));
}

double magnitude_of(const FieldValue& value) {
  if (value.size() == 1) return value.front().to_double();
  double length = 0;
  for (const Number& lane : value) length = std::hypot(length, lane.to_double());
  return length;
}

Rgba color_of(BlockChange change, ThemeName theme) {
  const Scenery scenery = scenery_of(theme);
  return std::array{scenery.empty_block, scenery.added, scenery.kept, scenery.freed}.at(
      int(change));
}

}  // namespace gridscope
