// The few dependencies that the recorder names among many streams imply all that it waited for.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "app/record/stream_order.hpp"

namespace gridscope::record {
namespace {

TEST(ManyStreams, DependenciesImplyExactlyWhatWasWaitedFor) {
  constexpr uint64_t streams = 80;
  using Known = std::set<EventId>;
  int64_t shared_waits = 0;
  for (unsigned seed = 0; seed < 5; ++seed) {
    std::mt19937 random(seed);
    StreamOrder recorder;
    EventOrder reader;
    std::map<uint64_t, Known> known;
    Known host;
    std::vector<int64_t> numbers;  // of each event's stream
    for (EventId id = 1; id <= 500;) {
      const Stream stream{1 + random() % streams, 0, StreamKind::non_blocking};
      Known& own = known[stream.id];
      own.insert(host.begin(), host.end());
      if (const auto choice = random() % 100; choice == 0) {
        recorder.take({.kind = Ordering::Kind::context_done});
        for (EventId earlier = 1; earlier < id; ++earlier) host.insert(earlier);
      } else if (choice < 10) {
        recorder.take({.kind = Ordering::Kind::stream_done, .stream = stream});
        host = own;
      } else {
        Event event{.id = id};
        recorder.place({.stream = stream}, event);
        numbers.push_back(reader.add(event).stream);
        const VectorClock clock = reader.after(id);
        for (EventId earlier = 1; earlier < id; ++earlier) {
          ASSERT_EQ(clock.at(numbers[earlier - 1]) >= earlier, own.contains(earlier))
              << earlier << " before " << id;
        }
        shared_waits += event.waits_as != 0 ? 1 : 0;
        own.insert(id++);
      }
    }
  }
  EXPECT_GT(shared_waits, 100);
}

}  // namespace
}  // namespace gridscope::record
