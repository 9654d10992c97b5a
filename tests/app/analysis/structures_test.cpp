// The containers that traces and their analysis rest on, each against a plain model.
#include <gtest/gtest.h>

#include <set>

#include "app/analysis/order.hpp"
#include "app/analysis/written_bytes.hpp"
#include "app/trace/chunk_map.hpp"
#include "app/trace/trace.hpp"
#include "tests/support/random_footprints.hpp"

namespace gridscope {
namespace {

std::mt19937 seeded(unsigned seed) { return std::mt19937(seed); }

TEST(Structures, ArraysKeepTheirOrderAndCountsAndCopiesStayAsTheyWere) {
  std::mt19937 random = seeded(1);
  Arrays arrays;
  std::vector<std::string> model;
  for (int step = 0; step < 4000; ++step) {
    const Arrays before = arrays;
    const std::vector<std::string> names_before = model;
    const std::string name = fmt::format("f{}.m{}", pick(random, 0, 9), pick(random, 0, 9));
    const auto place = std::ranges::find(model, name);
    if (pick(random, 0, 99) < (step / 500 % 2 == 0 ? 80 : 10)) {
      arrays.put({.name = name, .allocation = 1});
      if (place == model.end()) model.push_back(name);
    } else {
      arrays.erase(name);
      if (place != model.end()) model.erase(place);
    }
    ASSERT_EQ(arrays.names(), model);
    ASSERT_EQ(before.names(), names_before);
    ASSERT_EQ(arrays.count_over(1), std::ssize(model));
    ASSERT_EQ(arrays.has_members("f3"),
              std::ranges::any_of(model, [](const auto& one) { return one.starts_with("f3."); }));
    for (const std::string& one : model) ASSERT_EQ(arrays.at(one).name, one);
  }
}

TEST(Structures, AChunkMapIsAnArrayOfValues) {
  std::mt19937 random = seeded(2);
  ChunkMap map;
  std::vector<std::optional<int64_t>> model(40);
  for (int step = 0; step < 2000; ++step) {
    const int64_t begin = pick(random, 0, 39);
    const ChunkRun run{begin, pick(random, begin, 40)};
    const auto value = step % 3 == 0 ? std::nullopt : std::optional(pick(random, 0, 2));
    value ? map.set(run, *value) : map.erase(run);
    std::fill(model.begin() + run.begin, model.begin() + run.end, value);
    std::vector<std::optional<int64_t>> listed;
    for (const auto& [part, held] : map.parts_of({0, 40})) {
      ASSERT_TRUE(listed.empty() || listed.back() != held);
      listed.insert(listed.end(), part.end - part.begin, held);
    }
    ASSERT_EQ(listed, model);
  }
}

TEST(Structures, TheIndexMissesNoAccessAtAnyScale) {
  std::mt19937 random = seeded(3);
  for (const int64_t size_bytes : {int64_t{100}, int64_t{1} << 26, int64_t{1} << 43}) {
    Trace trace;
    trace.allocations.push_back({.id = 1, .size_bytes = size_bytes});
    std::vector<ByteRange> spans;
    for (int i = 0; i < 2000; ++i) {
      const int64_t begin = pick(random, 0, size_bytes - 1);
      spans.push_back({begin, begin + 1 +
                                  (pick(random, 0, size_bytes - begin - 1) >>
                                   pick(random, i % 400 == 0 ? 0 : 12, 44))});
      trace.append({.accesses = {{1, footprint_of(spans.back())}}});
    }
    for (const ByteRange span : std::span(spans).first(200)) {
      const int64_t byte = span.end - pick(random, 0, 1);
      std::set<int64_t> found;
      trace.allocation(1).accesses.scan(0, 2000, {byte, byte + 1},
                                        [&](int64_t position, const IndexEntry& entry) {
                                          if (entry.is_solid() || byte < spans[position].end)
                                            found.insert(position);
                                          return true;
                                        });
      for (int64_t i = 0; i < 2000; ++i)
        ASSERT_EQ(found.contains(i), spans[i].begin <= byte && byte < spans[i].end);
    }
  }
}

TEST(Structures, ClocksJoinAndMeetStreamByStream) {
  std::mt19937 random = seeded(4);
  constexpr int64_t streams = 600;
  std::vector<std::pair<VectorClock, std::vector<EventId>>> clocks(
      4, {{}, std::vector<EventId>(streams)});
  for (int step = 1; step < 600; ++step) {
    auto& [clock, model] = clocks[pick(random, 0, 3)];
    const auto [other, other_model] = clocks[pick(random, 0, 3)];
    const int64_t stream = pick(random, 0, step);
    clock = (step % 7 == 0 ? clock.met(other) : clock.joined(other)).with(stream, step);
    std::vector<EventId> ahead(streams);
    clock.ahead_of(other,
                   [&](int64_t number, EventId event) { return ahead[number] = event, true; });
    for (int64_t i = 0; i < streams; ++i) {
      model[i] =
          step % 7 == 0 ? std::min(model[i], other_model[i]) : std::max(model[i], other_model[i]);
      if (i == stream) model[i] = step;
      ASSERT_EQ(clock.at(i), model[i]);
      ASSERT_EQ(ahead[i], model[i] > other_model[i] ? model[i] : 0);
    }
    ASSERT_EQ(clock.newest(), step);
  }
}

TEST(Structures, WrittenBytesLoseNoneWhenReadsTakeThePlaceOfWrites) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random = seeded(seed);
    WrittenBytes written;
    std::set<int64_t> model;
    for (int step = 0; step < 120; ++step) {
      const Footprint footprint = random_footprint(random, 300);
      const auto bytes = bytes_of(footprint);
      if (step % 3 == 0) {
        written.add(footprint);
        model.insert(bytes.begin(), bytes.end());
      } else {
        ASSERT_EQ(
            written.missing_from(footprint).bytes,
            std::ranges::count_if(bytes, [&](int64_t byte) { return !model.contains(byte); }));
      }
    }
  }
}

}  // namespace
}  // namespace gridscope
