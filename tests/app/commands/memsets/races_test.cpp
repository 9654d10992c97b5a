// Random streams and dependencies, against a model that compares every pair of events.
#include "app/workspace/memsets/races.hpp"

#include <gtest/gtest.h>

#include <set>

#include "tests/support/random_footprints.hpp"

namespace gridscope {
namespace {

std::vector<Event> random_events(std::mt19937& random) {
  std::vector<Footprint> pool(12);
  for (Footprint& footprint : pool) footprint = random_footprint(random, 400);
  std::vector<Event> events;
  for (EventId id = 1; id <= 40; ++id) {
    Event event{.id = id, .stream = random() % 16 == 0 ? 0 : pick(random, 1, 4)};
    if (id > 1 && random() % 3 == 0) event.dependencies = {pick(random, 1, id - 1)};
    event.accesses = {{pick(random, 1, 2), pool[random() % pool.size()],
                       random() % 2 == 0 ? AccessMode::read : AccessMode::write}};
    events.push_back(event);
  }
  return events;
}

bool conflict(const Access& a, const Access& b) {
  if (a.allocation != b.allocation || (!a.writes() && !b.writes())) return false;
  return std::ranges::any_of(bytes_of(a.footprint),
                             [&](int64_t byte) { return b.footprint.contains(byte); });
}

TEST(Races, AreTheConflictsWithNoPathBetweenThem) {
  int64_t races_seen = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const std::vector<Event> events = random_events(random);
    std::map<EventId, std::set<EventId>> before;
    RaceFinder finder;
    for (const Event& event : events) {
      const auto earlier = std::span(events).first(event.id - 1);
      for (const Event& other : earlier) {
        if (other.stream != event.stream && other.stream != 0 && event.stream != 0 &&
            std::ranges::count(event.dependencies, other.id) == 0) {
          continue;
        }
        before[event.id].insert(other.id);
        before[event.id].insert(before[other.id].begin(), before[other.id].end());
      }
      std::map<int64_t, EventId> expected;  // the newest on each stream
      for (const Event& other : earlier) {
        if (before[event.id].contains(other.id)) continue;
        if (conflict(other.accesses[0], event.accesses[0])) expected[other.stream] = other.id;
      }
      std::map<int64_t, EventId> found;
      for (const Race& race : finder.add(event)) found[race.earlier->stream] = race.earlier->id;
      ASSERT_EQ(found, expected) << "seed " << seed << ", event " << event.id;
      races_seen += std::ssize(found);
    }
  }
  EXPECT_GT(races_seen, 100);
}

}  // namespace
}  // namespace gridscope
