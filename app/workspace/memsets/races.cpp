#include "app/workspace/memsets/races.hpp"

#include <fmt/format.h>

#include <ranges>

namespace gridscope {

std::string Race::describe(std::string_view earlier_name, std::string_view later_name,
                           std::string_view array) const {
  const auto verb = [](const Access* access) { return access->writes() ? "writes" : "reads"; };
  return fmt::format("{} {} and {} {} the same {} bytes of {}, from byte {} on", earlier_name,
                     verb(earlier_access), later_name, verb(later_access), shared.bytes, array,
                     shared.first_byte);
}

RaceFinder::Moment RaceFinder::advance(const Event& event) {
  const auto number = static_cast<int>(streams_.size());
  const auto [entry, is_new] = streams_.try_emplace(event.stream, Moment{number});
  Moment& now = entry->second;
  if (is_new || !event.dependencies.empty()) {
    Clock clock = is_new ? Clock() : *now.clock;
    clock.resize(streams_.size());
    for (const EventId id : event.dependencies) {
      const auto waited = moments_.find(id);
      if (waited == moments_.end()) continue;  // stream 0 has ordered it already
      const auto& [stream, known] = waited->second;
      for (std::size_t i = 0; i < known->size(); ++i) clock[i] = std::max(clock[i], (*known)[i]);
      clock[stream] = std::max(clock[stream], id);
    }
    now.clock = std::make_shared<const Clock>(std::move(clock));
  }
  return moments_[event.id] = now;
}

std::vector<Race> RaceFinder::add(const Event& event) {
  if (event.stream == 0) {
    if (!streams_.empty()) *this = {};
    return {};
  }
  const Moment now = advance(event);
  std::vector<Race> races;
  for (const Access& access : event.accesses) {
    if (access.certainty != Certainty::exact) continue;
    auto& by_stream = accesses_[access.allocation];
    for (const auto& [stream, open] : by_stream) {
      if (stream == now.stream) continue;
      const EventId finished = stream < std::ssize(*now.clock) ? (*now.clock)[stream] : 0;
      for (const Open& other : open | std::views::reverse) {
        if (other.event->id <= finished) break;
        if (!access.writes() && !other.access->writes()) continue;
        Tally shared = shared_bytes(other.access->footprint, access.footprint);
        if (shared.bytes == 0) continue;
        races.push_back({other.event, &event, other.access, &access, std::move(shared)});
        break;
      }
    }
    by_stream[now.stream].push_back({&event, &access});
  }
  return races;
}

}  // namespace gridscope
