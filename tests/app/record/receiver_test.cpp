// Streams of messages, through a socket and a saved capture, to what commands then reply.
#include <sys/socket.h>
#include <unistd.h>

#include <numeric>
#include <random>

#include "app/record/connection.hpp"
#include "app/workspace/recording/live.hpp"
#include "tests/app/record/fake_program.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope::record {
namespace {

using Order = Ordering::Kind;
using Floats = std::vector<float>;

class Receive : public CommandTest {
 protected:
  Workspace receive(std::string_view stream) {
    std::array<int, 2> ends{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    options.output = folder.path() / "fake.gscap";
    Connection connection(ends[0], options);
    send(ends[1], stream.data(), stream.size(), MSG_NOSIGNAL);
    close(ends[1]);
    connection.finish();
    connection.save(options.output);
    return connection.workspace();
  }
  void open(std::string_view stream) {
    receive(stream);
    run("load fake.gscap");
  }
  void open() { open(program.stream()); }

  uint64_t floats(const std::string& name, int64_t count) {
    const uint64_t address = program.allocate(4 * count);
    program.send(Shown{name, "float", address, {count}, {}, 4, 1});
    return address;
  }
  void fill(uint64_t address, const Floats& values, Stream stream = FakeProgram::legacy) {
    program.launch("fill", stream);
    program.write(address, values);
    program.settle();
  }
  Json value(const std::string& name, int index) {
    return run(fmt::format("get {} --at {}", name, index))["value"][0];
  }
  std::string first_message() { return run("findings")["findings"][0]["message"]; }

  FakeProgram program;
  Options options;
};

TEST_P(Receive, EveryEventShowsTheBytesThatTheProgramHadThen) {
  constexpr int64_t size_bytes = 2 * chunk_bytes + 1000;
  const uint64_t address = program.allocate(size_bytes);
  std::mt19937 random(5);
  std::vector<std::byte> expected(size_bytes, std::byte{unwritten_byte});
  std::vector<std::vector<std::byte>> states;
  for (int step = 0; step < 30; ++step) {
    const bool is_memset = random() % 3 == 0;
    const uint64_t width = step % 10 == 9 ? chunk_bytes + 50 : 1 + random() % 300;
    const uint64_t rows = width > 300 ? 1 : 1 + random() % 40;
    const uint64_t pitch = width + random() % 9000;
    const uint64_t offset = random() % (size_bytes - (rows - 1) * pitch - width);
    if (is_memset) program.memset({address + offset, width, rows, pitch}, step);
    if (!is_memset) program.launch("scribble");
    for (uint64_t row = 0; row < rows; ++row) {
      const std::span part(&expected[offset + row * pitch], width);
      for (std::byte& byte : part) byte = static_cast<std::byte>(is_memset ? step : random());
      if (!is_memset) program.write(address + offset + row * pitch, part);
    }
    program.settle();
    states.push_back(expected);
  }
  open();
  for (const int step : {29, 0, 17, 3, 4, 28, 9, 10, 19, 8}) {
    run(fmt::format("seek {}", step + 2));
    EXPECT_TRUE(engine().read(workspace().arrays.at("alloc1"), {0, size_bytes}) == states[step])
        << "step " << step;
  }
  EXPECT_EQ(finding_kinds(), Words());
}

TEST_P(Receive, WhatWasNotCapturedIsNeverTakenForValues) {
  const uint64_t a = floats("a", 4);
  fill(a, {1, 2, 3, 4});
  fill(floats("b", 4), {1, 2, 3, 5});
  program.launch("unseen");
  program.write(a, {7, 7});
  program.settle(false);
  fill(a + 12, {4});
  open();
  EXPECT_EQ(run("stats a")["min"], 3);
  EXPECT_EQ(run("histogram a")["range"], Json({3, 4}));
  EXPECT_EQ(run("find a nonzero")["matches"], 2);
  EXPECT_EQ(run("first a --where changed --after 2")["event"], nullptr);
  const Json compared = run("compare a b");
  EXPECT_EQ(Json({compared["mismatches"], compared["unknown"], compared["first"][0]}),
            Json({1, 2, 3}));
  EXPECT_EQ(run("find a mismatch")["index"], Json{3});
  EXPECT_EQ(run("get errors --at 1")["unknown"], true);
  EXPECT_EQ(run("stats errors")["min"], 0);
}

TEST_P(Receive, AKernelThatCouldNotBePatchedIsAnError) {
  program.send(Trouble{"no patch", 1});
  fill(floats("a", 1), {1});
  open();
  EXPECT_EQ(finding_kinds(), Words{"not-checked"});
  EXPECT_EQ(run("findings")["findings"][0]["severity"], "error");
}

TEST_P(Receive, PartsOfChunksThatWentStraightToDiskCanStillBeWritten) {
  Floats values(2 * chunk_bytes / sizeof(float));
  std::iota(values.begin(), values.end(), 0);
  const uint64_t address = floats("a", std::ssize(values));
  program.send(Operation{.kind = Operation::Kind::copy, .to = {address, 2 * chunk_bytes}});
  program.send(Bytes{1, 0, std::as_bytes(std::span(values))});
  program.send(Settled{});
  fill(address + 4, {-1});
  program.memset({address + chunk_bytes, 4}, 0);
  program.settle(false);
  open();
  EXPECT_EQ(value("a", 1), -1);
  EXPECT_EQ(value("a", 2), 2);
  EXPECT_EQ(value("a", 65536), 0);
  EXPECT_EQ(value("a", 65537), 65537);
}

TEST_P(Receive, AllocationsAreBytesUntilTheyAreNamed) {
  const uint64_t pool = program.allocate(4096);
  floats("whole", 8);
  program.send(Shown{"column", "float32", pool + 1028, {4}, {-64}});
  program.send(Shown{"column", "float32", pool + 1028, {4}, {-64}});
  program.send(Shown{"column", "float32", pool + 2048, {4}});
  fill(pool + 964, {7});
  open();
  EXPECT_EQ(run("list")["arrays"], Json({"alloc1", "whole", "column", "column@2"}));
  EXPECT_EQ(run("info alloc1")["shape"], Json({4096}));
  EXPECT_EQ(value("column", 1), 7);
  EXPECT_EQ(run("get column --at 0")["written"], false);
}

TEST_P(Receive, OpensOnANamedArrayOrElseOnTheMemoryThatWasUsedLast) {
  program.allocate(64);
  const uint64_t used = program.allocate(64);
  program.allocate(64);
  fill(used, {1});
  open();
  EXPECT_EQ(workspace().panes[0].subject, "alloc2");
  floats("allocated", 4);
  open();
  EXPECT_EQ(workspace().panes[0].subject, "allocated");
}

TEST_P(Receive, ACallNamesAnArrayOnlyForBytesThatAreAllInIt) {
  const uint64_t pool = program.allocate(4096);
  program.send(Shown{"left", "float32", pool, {4}});
  program.send(Shown{"right", "float32", pool + 16, {4}});
  fill(pool, Floats(8, 1));
  program.launch("scale");
  program.read(pool + 4, 8);
  program.write(pool + 16, Floats(4, 2));
  program.settle();
  open();
  const auto only = [](const char* array, int offset) {
    return Json::array({{{"array", array}, {"offset", offset}}});
  };
  EXPECT_EQ(run("call 2")["writes"], only("alloc1", 0));
  EXPECT_EQ(run("call 2")["reads"], Json::array());
  EXPECT_EQ(run("call 3")["reads"], only("left", 4));
  EXPECT_EQ(run("call 3")["writes"], only("right", 16));
}

TEST_P(Receive, ANameThatDoesNotFitIsAFinding) {
  const uint64_t address = program.allocate(64);
  program.send(Shown{"long", "float", address, {17}, {}, 4, 1});
  program.send(Shown{"a,b", "float", address, {1}});
  program.send(Shown{"odd", "Particle", address, {1}});
  program.send(Shown{"host", "float", 0x1000, {1}});
  program.send(Shown{"tensor", "float", address, {17}});
  open();
  EXPECT_EQ(finding_kinds(), Words(5, "not-shown"));
  EXPECT_TRUE(json_text(run("findings")["findings"][4]).find("--no-pool") != std::string::npos);
  EXPECT_TRUE(first_message().find("4 past its allocation") != std::string::npos)
      << first_message();
}

TEST_P(Receive, OnlyTheStreamsThatNothingOrdersRace) {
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

TEST_P(Receive, ATimelineThatLeavesItsEventsToTheFileIsTheSame) {
  const uint64_t late = program.allocate(8);
  for (int step = 0; step < 20; ++step) {
    program.launch("step", step % 2 == 0 ? FakeProgram::first : FakeProgram::second, {late});
    program.write(late, {static_cast<float>(step), 1});
    program.settle();
  }
  program.send(Shown{"late", "float", late, {2}, {}, 4, 1});
  const auto answers = [&] {
    return Json{run("events"), run("findings"), run("call 9"), run("seek 7\nget late --at 0")};
  };
  open();
  const Json whole = answers();

  Spool spool(folder.path() / "spilled.gscap", INT64_MAX);
  Receiver receiver(spool);
  for (auto rest = std::as_bytes(std::span(program.stream())); !rest.empty();) {
    FrameHeader header;
    std::memcpy(&header, rest.data(), sizeof header);
    receiver.take(Decoder::decode(header.type, rest.subspan(sizeof header, header.size_bytes)));
    receiver.timeline().spill_past(3);
    rest = rest.subspan(sizeof header + header.size_bytes);
  }
  receiver.finish();
  EXPECT_LT(receiver.timeline().workspace().events.size_in_memory(), 4);
  spool.save(receiver.timeline().workspace(), folder.path() / "spilled.gscap");
  run("load spilled.gscap");
  EXPECT_EQ(answers(), whole);
}

TEST_P(Receive, AtomicsRaceWithAMemsetButNotWithEachOther) {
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

TEST_P(Receive, AWriteThatNoHookSawIsInferredAndRaisesNothingLater) {
  const uint64_t address = floats("product", 8);
  program.launch("gemm");
  program.write_unseen(address, {1, 2});
  program.expose(address);
  program.settle();
  program.launch("sum");
  program.read(address, 32);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_EQ(run("call 2")["footprint"], "inferred");
  EXPECT_EQ(run("call 3")["footprint"], "exact");
  EXPECT_EQ(value("product", 1), 2);
  EXPECT_EQ(run("get product --at 7")["hex"], "5a5a5a5a");
}

TEST_P(Receive, AWidenedLoadIsAMistakeOnlyIfNoneOfItWasWritten) {
  const uint64_t address = floats("points", 8);
  fill(address + 4, {1, 2, 3});
  for (const uint64_t point : {address, address + 16}) {
    program.launch("sum");
    program.read(point, 16, TileReport::widened);
    program.settle();
  }
  open();
  EXPECT_EQ(run("call 3")["footprint"], "inferred");
  EXPECT_EQ(finding_kinds(), Words{"uninitialised-read"});
  EXPECT_EQ(run("findings")["findings"][0]["event"], 4);
}

TEST_P(Receive, StrayBytesCountOnlyBesideMemoryThatTheKernelUses) {
  const uint64_t address = floats("a", 10);
  const uint64_t freed = floats("gone", 10);
  program.launch("uses_printf", {}, {address});
  program.read(address + (1 << 30), 64);
  program.settle();
  program.free(freed);
  program.launch("_Z4lateIfEvPT_", {}, {freed});
  program.read(freed, 8);
  program.settle();
  program.launch("early", {}, {address});
  program.read(address - 4, 4);
  program.settle();
  for (int repeat = 0; repeat < 2; ++repeat) fill(address + 36, {1, 2, 3});
  open();
  EXPECT_EQ(finding_kinds(), (Words{"use-after-free", "overrun", "overrun"}));
  EXPECT_EQ(run("findings")["findings"][2]["message"],
            "The kernel fill (event 7) writes 8 bytes past the end of a, which has 40 bytes, from "
            "byte 40 on. Check the index against the count, or allocate more.");
}

TEST_P(Receive, AMemsetIsHeldToTheArrayThatItStartsAtInAPool) {
  const uint64_t pool = program.allocate(1024);
  program.send(Shown{"part", "float", pool, {16}, {}, 4, 1});
  program.memset({pool, 1024}, 0);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words());
  program.memset({pool, 256}, 0);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), Words{"overrun"});
}

TEST_P(Receive, WhatAGraphOverwritesIsUnknownUntilItDoes) {
  const uint64_t address = floats("a", 2);
  program.launch({.name = "both", .place = {1, 1, 0, 0}});
  program.write(address, {1, 2});
  program.launch({.name = "last", .place = {1, 1, 0, 1}, .after = {0}});
  program.write(address + 4, {NAN});
  program.settle();
  open();
  EXPECT_EQ(run("findings")["findings"].size(), 1);
  EXPECT_EQ(run("findings")["findings"][0]["severity"], "note");
  EXPECT_EQ(run("first a --where nan")["name"], "last");
  run("seek 2");
  EXPECT_EQ(value("a", 0), 1);
  EXPECT_EQ(run("get a --at 0")["unknown"], false);
  EXPECT_EQ(run("get a --at 1")["unknown"], true);
  EXPECT_EQ(run("stats a")["unknown_bytes"], 4);
  EXPECT_EQ(run("bytes a --offset 2 --count 4")["unknown_bytes"], 2);
  EXPECT_EQ(run("diff a a --b-at 3")["unknown_bytes"], 4);
}

TEST_P(Receive, PastTheBudgetContentsAreUnknownAndChecksGoOn) {
  options.budget_bytes = 6000;
  const uint64_t address = floats("a", 1024);
  const uint64_t never = floats("never", 1);
  std::mt19937 random(1);
  Floats noise(1024);
  for (int step = 0; step < 3; ++step) {
    for (float& one : noise) one = static_cast<float>(random());
    fill(address, noise);
  }
  program.launch("reader");
  program.read(never, 4);
  program.settle();
  open();
  EXPECT_EQ(finding_kinds(), (Words{"incomplete", "uninitialised-read"}));
  EXPECT_TRUE(first_message().find("--budget") != std::string::npos);
  EXPECT_EQ(run("get a --at 5")["unknown"], true);
  EXPECT_EQ(run("seek 3\nget a --at 5")["unknown"], false);
}

TEST_P(Receive, AStreamThatIsCutAnywhereOpensUpToItsLastEvent) {
  const uint64_t address = floats("a", 4);
  fill(address, {1, 2, 3, 4});
  const std::size_t whole = program.stream().size();
  fill(address, {5, 6, 7, 8});
  for (std::size_t size = whole; size < program.stream().size(); size += 97) {
    open(std::string_view(program.stream()).substr(0, size));
    EXPECT_EQ(value("a", 3), 4);
    if (workspace().present() == 2) continue;
    EXPECT_EQ(finding_kinds(), Words{"incomplete"});
    EXPECT_EQ(run("seek end\nget a --at 3")["unknown"], true);
  }
  EXPECT_EQ(workspace().present(), 3);
}

TEST_P(Receive, NonsenseEndsTheRecordingAndKeepsWhatCameBefore) {
  fill(floats("a", 1), {1});
  const std::array<std::byte, 8> bytes{};
  program.send(Bytes{1, 2, bytes});
  open();
  EXPECT_EQ(value("a", 0), 1);
  EXPECT_EQ(
      first_message(),
      "The capture is incomplete: recording stopped early, at bytes outside their allocation.");
}

TEST_P(Receive, FirstAndDiffAnswerAcrossEventsAndCaptures) {
  const uint64_t address = floats("a", 3);
  fill(address, {1, 2, 3});
  fill(address, {1, 2, 3});
  fill(address + 4, {INFINITY});
  open();
  run("save earlier.gscap");
  fill(address + 8, {NAN});
  open();
  EXPECT_EQ(run("first a --where inf")["event"], 4);
  EXPECT_EQ(workspace().cursor, 4);
  EXPECT_EQ(run("first a --where nan")["index"], Json({2}));
  EXPECT_EQ(run("first a --where changed --after 2")["event"], 4);
  EXPECT_EQ(run("first a --where inf --after 4")["event"], nullptr);
  EXPECT_EQ(workspace().cursor, 4);
  EXPECT_EQ(run("diff a a --a-at 3 --b-at 2")["mismatches"], 0);
  EXPECT_EQ(run("diff a a --a-at 5 --b-at 2")["mismatches"], 2);
  EXPECT_EQ(run("diff a a --b-at 3")["first"], Json({1}));
  EXPECT_EQ(run("diff a a --b-in earlier.gscap")["mismatches"], 0);
  EXPECT_EQ(run("diff a a --a-at 5 --b-in earlier.gscap --b-at 3")["mismatches"], 2);
  EXPECT_EQ(run("get a --at 1")["hex"], "0000807f");
  EXPECT_TRUE(refused("diff a a --a-at 6", {"--a-at", "5"}));
  EXPECT_TRUE(refused("diff a a --b-in none.gscap", {"none.gscap"}));
}

TEST_P(Receive, ACallHasItsArgumentsAndAWatchedByteItsThread) {
  const uint64_t address = floats("a", 4);
  program.launch("_ZN2ns5scaleIfEEvPT_m", {}, {address + 8, 77});
  program.write(address, {1});
  program.send(Writers{address, std::vector(4, ByteWriter{5, 33, 1})});
  program.settle();
  open();
  run("save again.gscap\nload again.gscap");
  const Json call = run("call");
  EXPECT_EQ(call["name"], "scale");
  EXPECT_EQ(call["function"], "void ns::scale<float>(float*, unsigned long)");
  EXPECT_EQ(call["arguments"][0]["pointers"][0]["array"], "a");
  EXPECT_EQ(call["arguments"][0]["pointers"][0]["offset"], 8);
  EXPECT_EQ(call["arguments"][1]["value"], 77);
  EXPECT_EQ(run("writer a --at 0")["block"], Json({1, 1, 0}));
  EXPECT_EQ(run("writer a --at 0")["thread"], Json({1, 1, 0}));
  EXPECT_EQ(run("writer a --at 1")["event"], nullptr);
}

TEST_P(Receive, RefreshFollowsAGrowingRecordingAndKeepsTheUsersViews) {
  EXPECT_EQ(run("refresh")["live"], false);
  Workspace newest;
  engine().part<LiveFeed>().take = [&] { return newest; };
  const uint64_t address = floats("a", 2);
  fill(address, {1, 2});
  newest = receive(program.stream());
  run("refresh\nview bits --of a --type uint --shape 2\nshow bits");
  fill(address, {3, 4});
  newest = receive(program.stream());
  EXPECT_EQ(run("refresh")["events"], 3);
  EXPECT_EQ(value("bits", 0), 0x40400000);
  EXPECT_EQ(workspace().panes[0].subject, "bits");
  run("alloc own --type float --shape 1");
  EXPECT_EQ(run("refresh")["live"], false);
}

RUN_ON_EACH_DEVICE(Receive);

}  // namespace
}  // namespace gridscope::record
