// Which queries of streams and events are told that the work is not ready.
#include "gpu/record/queries.hpp"

#include <gtest/gtest.h>

namespace gridscope::record {
namespace {

using enum Queries::Answer;
using Order = Ordering::Kind;

constexpr Stream legacy{};
constexpr Stream blocking{1, 0, StreamKind::blocking};
constexpr Stream first{2, 0, StreamKind::non_blocking};
constexpr Stream second{3, 0, StreamKind::non_blocking};

TEST(Queries, SucceedOnlyInALoopOrAfterAmpleTime) {
  Queries queries;
  EXPECT_EQ(queries.ask_stream(first, {}), ready);
  queries.note_work(first);
  queries.note_work(second);
  for (uint64_t i = 0; i < Queries::most_refusals; ++i)
    EXPECT_EQ(queries.ask_stream(first, {}), not_ready);
  EXPECT_EQ(queries.ask_stream(first, {}), ready);
  EXPECT_EQ(queries.ask_stream(second, 2 * Queries::ample), late);
  EXPECT_EQ(queries.ask_stream(second, {}), not_ready) << "another stream's loop is not its own";
  EXPECT_EQ(queries.ask_stream(second, 2 * Queries::ample), ready);
}

TEST(Queries, NeverDenyWhatAWaitHasPromised) {
  const auto answers = [](Stream busy, const std::vector<Ordering>& then) {
    Queries queries;
    queries.note_work(busy);
    queries.follow({Order::record, busy, 9});
    for (const Ordering& ordering : then) queries.follow(ordering);
    const Queries::Answer answer = queries.ask_stream(busy, {});
    EXPECT_EQ(queries.ask_event(9, {}), answer);
    return answer;
  };
  EXPECT_EQ(answers(first, {{Order::stream_done, first}}), ready);
  EXPECT_EQ(answers(first, {{Order::event_done, {}, 9}}), ready);
  EXPECT_EQ(answers(first, {{Order::context_done}}), ready);
  EXPECT_EQ(answers(first, {{Order::wait, second, 9}, {Order::stream_done, second}}), ready);
  EXPECT_EQ(answers(blocking, {{Order::stream_done, legacy}}), ready);
  EXPECT_EQ(answers(legacy, {{Order::stream_done, blocking}}), ready);
  EXPECT_EQ(answers(first, {{Order::stream_done, second}}), not_ready);
  EXPECT_EQ(answers(first, {{Order::stream_done, legacy}}), not_ready);
  EXPECT_EQ(answers(first, {{Order::wait, second, 9}}), not_ready);
  EXPECT_EQ(answers(blocking, {{Order::stream_done, first}}), not_ready);
}

TEST(Queries, AWaitForAnEventSaysNothingOfLaterWork) {
  Queries queries;
  for (const uint64_t event : {8, 9}) {
    queries.note_work(first);
    queries.follow({Order::record, first, event});
  }
  queries.follow({Order::event_done, {}, 8});
  EXPECT_EQ(queries.ask_event(8, {}), ready);
  EXPECT_EQ(queries.ask_event(9, {}), not_ready);
}

}  // namespace
}  // namespace gridscope::record
