#include "app/workspace/simulation/simulation_state.hpp"

namespace gridscope {
namespace {

using Moments = SharedList<std::shared_ptr<const Moment>>;

int64_t count_until_cursor(const Workspace& workspace) {
  const Moments& moments = workspace.get<SimulationState>().moments;
  return count_while(moments.size(),
                     [&](int64_t i) { return moments[i]->event <= workspace.cursor; });
}

}  // namespace

bool KeptTables::complete() const {
  return !tables.empty() &&
         std::ranges::none_of(tables, [](const auto& table) { return table && table->empty(); });
}

std::shared_ptr<const Moment> find_moment(const Workspace& workspace) {
  const int64_t count = count_until_cursor(workspace);
  return count == 0 ? nullptr : workspace.get<SimulationState>().moments[count - 1];
}

const Moment& moment_of(const Workspace& workspace) {
  if (const auto moment = find_moment(workspace)) return *moment;
  if (!has_simulation(workspace)) refuse("there is no simulation; start one with `sim new`");
  const EventId first = workspace.get<SimulationState>().moments[0]->event;
  refuse("the simulation does not exist yet at event {}; `seek {}` or later", workspace.cursor,
         first);
}

std::vector<std::shared_ptr<const Moment>> course_of(const Workspace& workspace) {
  const Moments& moments = workspace.get<SimulationState>().moments;
  std::vector<std::shared_ptr<const Moment>> course;
  for (int64_t i = count_until_cursor(workspace) - 1; i >= 0; --i) {
    if (!course.empty() && moments[i]->run != course.back()->run) break;
    if (course.empty() || moments[i]->clock().kernels() < course.back()->clock().kernels()) {
      course.push_back(moments[i]);
    }
  }
  std::ranges::reverse(course);
  return course;
}

}  // namespace gridscope
