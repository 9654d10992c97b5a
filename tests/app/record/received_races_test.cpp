// The races that follow from a stream of messages.
#include "tests/app/record/received.hpp"

namespace gridscope::record {
namespace {

class ReceivedRaces : public Received {};

TEST_P(ReceivedRaces, OnlyTheStreamsThatNothingOrdersRace) {
  const auto races = [&](Stream earlier, Stream later, const std::vector<Ordering>& between) {
    program = FakeProgram();
    const uint64_t address = floats("a", 4);
    fill(address, {1}, earlier);
    for (const Ordering& ordering : between) program.send(ordering);
    program.allocate(8);
    fill(address, {2}, later);
    open();
    return finding_kinds() == Words{"race"};
  };
  const Stream one = FakeProgram::first;
  const Stream two = FakeProgram::second;
  EXPECT_TRUE(races(one, two, {}));
  EXPECT_TRUE(races(FakeProgram::legacy, one, {}));
  EXPECT_TRUE(races(one, two, {{Order::stream_done, two}}));
  EXPECT_TRUE(races(one, two, {{Order::wait, two, 9}, {Order::record, one, 9}}));
  EXPECT_FALSE(races(one, one, {}));
  EXPECT_FALSE(races(FakeProgram::legacy, FakeProgram::blocking, {}));
  EXPECT_FALSE(races(FakeProgram::blocking, FakeProgram::legacy, {}));
  EXPECT_FALSE(races(one, two, {{Order::record, one, 9}, {Order::wait, two, 9}}));
  EXPECT_FALSE(races(one, two, {{Order::record, one, 9}, {Order::event_done, {}, 9}}));
  EXPECT_FALSE(races(one, two, {{Order::stream_done, one}}));
  EXPECT_FALSE(races(one, two, {{Order::context_done}}));
}

TEST_P(ReceivedRaces, AtomicsRaceWithAMemsetButNotWithEachOther) {
  const uint64_t total = floats("total", 1);
  fill(total, {0});
  program.send(Ordering{Order::context_done});
  for (const Stream stream : {FakeProgram::first, FakeProgram::second}) {
    program.launch("add", stream);
    program.read(total, 4, TileReport::atomic);
    program.write(total, {1}, TileReport::atomic);
    program.settle();
  }
  open();
  EXPECT_EQ(finding_kinds(), Words());
  program.memset({total, 4}, 0, FakeProgram::first);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds().at(0), "race");
}

TEST_P(ReceivedRaces, ContextsOrderTheirStreamsAndTheirGreenContexts) {
  const Stream green{4, 0, StreamKind::non_blocking, 7};
  const Stream other{5, 1, StreamKind::non_blocking};
  const auto races = [&](Stream earlier, Stream later, const std::vector<Ordering>& between) {
    program = FakeProgram();
    const uint64_t address = floats("a", 1);
    fill(address, {1}, earlier);
    for (const Ordering& ordering : between) program.send(ordering);
    fill(address, {2}, later);
    open();
    return finding_kinds() == Words{"race"};
  };
  EXPECT_FALSE(races(green, other, {{Order::context_done}}));
  EXPECT_TRUE(races(FakeProgram::first, other, {{Order::context_done, green}}));
  EXPECT_TRUE(races(other, green, {{Order::context_done}}));
  EXPECT_FALSE(
      races(other, green, {{Order::context_record, other, 9}, {Order::context_wait, {}, 9}}));
  EXPECT_TRUE(races(other, FakeProgram::first,
                    {{Order::context_record, other, 9}, {Order::context_wait, green, 9}}));
}

TEST_P(ReceivedRaces, AHostFunctionThatMayHaveToldTheHostMakesARaceAWarning) {
  const uint64_t address = floats("a", 2);
  fill(address, {1, 1}, FakeProgram::first);
  program.send(NodeRecord{FakeProgram::first, 3});
  program.launch("early", FakeProgram::second);
  program.read(address, 4);
  program.settle();
  program.send(Ordering{Order::event_may_be_done, {}, 3});
  program.launch("late", FakeProgram::second);
  program.read(address + 4, 4);
  program.settle();
  open();
  const Json found = run("findings")["findings"];
  EXPECT_EQ(Json({found[0]["severity"], found[0]["other_event"], found[1]["severity"]}),
            Json({"error", 2, "warning"}));
}

TEST_P(ReceivedRaces, AFreeOnAStreamMustFollowEveryUse) {
  for (const bool is_ordered : {false, true}) {
    program = FakeProgram();
    const uint64_t address = floats("a", 1);
    fill(address, {1}, FakeProgram::first);
    program.send(Freed{1, is_ordered ? FakeProgram::first : FakeProgram::second});
    open();
    EXPECT_EQ(finding_kinds(), is_ordered ? Words() : Words{"race"});
  }
}

TEST_P(ReceivedRaces, AFreeThatOnlyNoPoolCausesIsNoWait) {
  for (const bool pools : {true, false}) {
    options.pools = pools;
    program = FakeProgram();
    program.send(Stack{{{"/lib/libcuda.so.1"}, {"/torch/lib/libc10_cuda.so"}}});
    const uint64_t address = floats("a", 1);
    fill(address, {1}, FakeProgram::first);
    program.send(Ordering{.kind = Order::context_done, .stack = 1});
    fill(address, {2}, FakeProgram::second);
    open();
    EXPECT_EQ(finding_kinds(), pools ? Words() : Words{"race"});
  }
}

TEST_P(ReceivedRaces, TheHostMayChangeASourceOnceItHasWaitedInAnyWay) {
  const Stream one = FakeProgram::first;
  const Stream two = FakeProgram::second;
  const auto races = [&](const std::vector<Ordering>& between) {
    program = FakeProgram();
    const uint64_t staging = program.allocate(16, MemoryKind::pinned);
    program.send(Operation{.kind = Operation::Kind::copy,
                           .stream = one,
                           .from = {staging, 16},
                           .to = {floats("a", 4), 16},
                           .serial = 1});
    program.send(Bytes{2, 0, program.bytes(staging)});
    program.settle();
    for (const Ordering& ordering : between) program.send(ordering);
    program.send(BufferChanged{1});
    open();
    return finding_kinds() == Words{"race"};
  };
  EXPECT_TRUE(races({}));
  EXPECT_TRUE(races({{Order::stream_done, two}}));
  EXPECT_FALSE(races({{Order::record, one, 9}, {Order::wait, two, 9}, {Order::stream_done, two}}));
  EXPECT_FALSE(races({{Order::record, one, 9}, {Order::host_function, one, 9}}));
}

RUN_ON_EACH_DEVICE(ReceivedRaces);

}  // namespace
}  // namespace gridscope::record
