#include "app/workspace/memsets/races.hpp"

#include <fmt/format.h>

#include <bit>

namespace gridscope {

std::string Race::describe(std::string_view earlier_name, std::string_view later_name,
                           std::string_view array) const {
  const auto verb = [](const Access* access) { return access->writes() ? "writes" : "reads"; };
  return fmt::format("{} {} and {} {} the same {} bytes of {}, from byte {} on", earlier_name,
                     verb(earlier_access), later_name, verb(later_access), shared.bytes, array,
                     shared.first_byte);
}

void RaceFinder::Accesses::add(const Event& event, const Access& access) {
  const auto [offset, width, rows, pitch, slices, slice_pitch] = access.footprint;
  const int length = std::bit_width<uint64_t>(access.footprint.span().size());
  by_length_[length][{offset, width, rows, pitch, slices, slice_pitch, access.writes() ? 1 : 0}] = {
      &event, &access};
  newest_ = event.id;
}

std::optional<Race> RaceFinder::Accesses::race_with(const Event& event, const Access& access,
                                                    EventId finished) const {
  if (newest_ <= finished) return std::nullopt;
  const ByteRange span = access.footprint.span();
  std::optional<Race> race;
  for (const auto& [length, entries] : by_length_) {
    const Key first{span.begin - (int64_t{1} << std::min(length, 62))};
    for (auto next = entries.lower_bound(first); next != entries.end() && next->first[0] < span.end;
         ++next) {
      const Entry other = next->second;
      if (other.event->id <= (race ? race->earlier->id : finished)) continue;
      if (!access.writes() && !other.access->writes()) continue;
      Tally shared = shared_bytes(other.access->footprint, access.footprint);
      if (shared.bytes > 0) race = {other.event, &event, other.access, &access, std::move(shared)};
    }
  }
  return race;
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
    if (streams_.empty()) return {};
    streams_ = {};
    moments_ = {};
    accesses_ = {};
    return {};
  }
  const Moment now = advance(event);
  std::vector<Race> races;
  for (const Access& access : event.accesses) {
    if (access.certainty != Certainty::exact || access.footprint.size_bytes() == 0) continue;
    if (ignored_.contains(access.allocation)) continue;
    auto& by_stream = accesses_[access.allocation];
    for (const auto& [stream, open] : by_stream) {
      if (stream == now.stream) continue;
      const EventId finished = stream < std::ssize(*now.clock) ? (*now.clock)[stream] : 0;
      if (auto race = open.race_with(event, access, finished)) races.push_back(*std::move(race));
    }
    by_stream[now.stream].add(event, access);
  }
  return races;
}

}  // namespace gridscope
