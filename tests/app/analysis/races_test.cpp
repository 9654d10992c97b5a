// Random streams and dependencies, against a model that compares every pair of events.
#include "app/analysis/races.hpp"

#include <gtest/gtest.h>

#include <ranges>
#include <set>

#include "tests/support/random_footprints.hpp"

namespace gridscope {
namespace {

std::vector<Event> random_events(std::mt19937& random, EventId count, int64_t streams) {
  std::vector<Footprint> pool(12);
  for (Footprint& footprint : pool) footprint = random_footprint(random, 400);
  std::vector<Event> events;
  for (EventId id = 1; id <= count; ++id) {
    Event event{.id = id, .stream = pick(random, 0, count / 3) == 0 ? 0 : pick(random, 1, streams)};
    if (id > 1 && random() % 3 == 0) event.dependencies = {pick(random, 1, id - 1)};
    event.accesses = {{pick(random, 1, 2), pool[random() % pool.size()],
                       random() % 2 == 0 ? AccessMode::read : AccessMode::write}};
    event.accesses[0].is_atomic = random() % 4 == 0;
    events.push_back(event);
  }
  return events;
}

bool conflict(const Access& a, const Access& b) {
  if (a.allocation != b.allocation || (!a.writes() && !b.writes()) || (a.is_atomic && b.is_atomic))
    return false;
  return std::ranges::any_of(bytes_of(a.footprint),
                             [&](int64_t byte) { return b.footprint.contains(byte); });
}

TEST(Races, AreTheConflictsWithNoPathBetweenThem) {
  int64_t races_seen = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    // The long ones fill the index of older accesses, and the wide ones a clock's higher levels.
    const std::vector<Event> events = seed < 2 ? random_events(random, 900, 2)
                                               : random_events(random, 60, seed % 2 == 0 ? 4 : 16);
    std::map<EventId, std::set<EventId>> before;
    RaceFinder finder;
    for (const Event& event : events) {
      const auto earlier = std::span(events).first(event.id - 1);
      for (const Event& other : earlier | std::views::reverse) {
        if (other.stream != event.stream && other.stream != 0 && event.stream != 0 &&
            std::ranges::count(event.dependencies, other.id) == 0) {
          continue;
        }
        if (!before[event.id].insert(other.id).second) continue;
        before[event.id].insert(before[other.id].begin(), before[other.id].end());
      }
      std::map<int64_t, EventId> expected;  // the newest on each stream
      for (const Event& other : earlier) {
        if (before[event.id].contains(other.id)) continue;
        if (conflict(other.accesses[0], event.accesses[0])) expected[other.stream] = other.id;
      }
      std::map<int64_t, EventId> found;
      for (const Race& race : finder.add(event))
        found[events[race.earlier - 1].stream] = race.earlier;
      ASSERT_EQ(found, expected) << "seed " << seed << ", event " << event.id;
      races_seen += std::ssize(found);
    }
  }
  EXPECT_GT(races_seen, 100);
}

TEST(Races, OneAmongThousandsOfStreamsIsFound) {
  constexpr int64_t streams = 3000;
  RaceFinder finder;
  for (EventId id = 1; id <= streams; ++id) {
    Event event{.id = id, .stream = id, .accesses = {{1, {0, 64}}}};
    if (id > 1) event.dependencies = {id - 1};
    ASSERT_TRUE(finder.add(event).empty()) << id;
  }
  const Event early{.id = streams + 1,
                    .stream = 7,
                    .dependencies = {streams - 1},
                    .accesses = {{1, {8, 4}, AccessMode::read}}};
  const std::vector<Race> races = finder.add(early);
  ASSERT_EQ(races.size(), 1);
  EXPECT_EQ(std::pair(races[0].earlier, races[0].shared.bytes), std::pair(streams, 4L));
}

}  // namespace
}  // namespace gridscope
