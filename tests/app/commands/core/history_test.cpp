// Seek, undo and captures give back exactly the bytes that were there.
#include <random>

#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

using Bytes = std::vector<std::byte>;

class Timeline : public CommandTest {
 protected:
  static constexpr int64_t size_bytes = 3 * chunk_bytes + 1000;

  Bytes contents() { return engine().read(workspace().arrays.at("a"), {0, size_bytes}); }

  // Writes random rows, as a fill or as noise, to the device and to the model.
  void scribble(Bytes& model, bool as_fill) {
    const auto below = [&](int64_t end) { return static_cast<int64_t>(random_() % end); };
    Footprint where{.offset_bytes = below(size_bytes / 2),
                    .width_bytes = 4 * (1 + below(below(2) == 0 ? 8 : size_bytes / 9))};
    where.pitch_bytes = where.width_bytes + below(30000);
    where.rows =
        1 + below((size_bytes - where.offset_bytes - where.width_bytes) / where.pitch_bytes + 1);
    const Fill fill{static_cast<uint32_t>(random_()), 1 << below(3)};
    Bytes bytes(where.size_bytes());
    for (int64_t i = 0; i < where.size_bytes(); ++i) {
      bytes[i] = as_fill ? fill.byte_at(i % where.width_bytes) : static_cast<std::byte>(random_());
      model[where.row(i / where.width_bytes).begin + i % where.width_bytes] = bytes[i];
    }
    Access access{workspace().arrays.at("a").allocation, where};
    if (as_fill) access.fill = fill;
    std::byte* to = engine().view("a").allocation;
    engine().record({.accesses = {access}}, [&] { device().upload(to, where, bytes.data()); });
  }

  // The model after each event, from event 1.
  std::vector<Bytes> make_history(int writes) {
    run(fmt::format("alloc a --type uchar --shape {}", size_bytes));
    std::vector<Bytes> states{Bytes(size_bytes, std::byte{0xCD})};
    for (int i = 0; i < writes; ++i) {
      states.push_back(states.back());
      scribble(states.back(), random_() % 3 != 0);
    }
    return states;
  }

  void expect_every_state(const std::vector<Bytes>& states) {
    for (std::size_t round = 0; round < 2 * states.size(); ++round) {
      const std::size_t event = 1 + random_() % states.size();
      run(fmt::format("seek {}", event));
      ASSERT_TRUE(contents() == states[event - 1]) << "after event " << event;
    }
    run("seek end");
    EXPECT_TRUE(contents() == states.back());
  }

 private:
  std::mt19937_64 random_{7};
};
RUN_ON_EACH_DEVICE(Timeline);

TEST_P(Timeline, SeekShowsEveryEarlierState) { expect_every_state(make_history(16)); }

TEST_P(Timeline, ACaptureKeepsEveryStateAndCanReplaceItself) {
  const std::vector<Bytes> states = make_history(10);
  run("seek 4\nsave one.gscap\nreset\nload one.gscap");
  EXPECT_TRUE(contents() == states[3]);
  run("save one.gscap");
  expect_every_state(states);
  run("reset\nload one.gscap");
  expect_every_state(states);
}

TEST_P(Timeline, UndoAndRedoCrossAFreeAndABranch) {
  run("alloc a --type int --shape 2 --values 1,2\nset a --at 0 --value 3\nfree a");
  EXPECT_EQ(run("undo")["command"], "free a");
  EXPECT_EQ(run("bytes a")["hex"], "0300000002000000");
  EXPECT_EQ(run("undo\nbytes a")["hex"], "0100000002000000");
  EXPECT_EQ(run("redo\nbytes a")["hex"], "0300000002000000");
  EXPECT_EQ(run("undo\nset a --at 1 --value 4\nbytes a")["hex"], "0100000004000000");
  EXPECT_TRUE(refused("redo", {"nothing to redo"}));
}

TEST_P(Timeline, AWriteInThePastGoesOnFromThePresent) {
  run("alloc a --type uchar --shape 2 --values 1,2\nalloc b --type int --shape 1\nseek 1");
  EXPECT_TRUE(refuses([&] { run("get b --at 0"); }, {"does not exist yet", "seek 3"}));
  EXPECT_EQ(run("bytes a")["hex"], "cdcd");
  EXPECT_EQ(run("set a --at 0 --value 5\nbytes a")["hex"], "0502");
}

TEST_P(Timeline, PastTheBudgetTheOldestIsDroppedAndSaidToBe) {
  run("alloc a --type uchar --shape 64 --values 0\nhistory --budget 100");
  for (int i = 1; i < 20; ++i) run(fmt::format("set a --at {} --value {}", i, i));
  EXPECT_LE(run("history")["bytes"], 100);
  EXPECT_EQ(finding_kinds(), Words{"history-dropped"});
  EXPECT_TRUE(refused("seek 3", {"history does not hold 'a'", "event 3"}));
  EXPECT_EQ(run("seek 20\nget a --at 19")["written"], false);
  EXPECT_EQ(run("seek end\nget a --at 19")["value"], Json{19});
}

TEST_P(Timeline, ABadCaptureIsRefusedByCause) {
  make_history(4);
  run("save good.gscap");
  std::string bytes = folder.read("good.gscap");
  folder.write("cut.gscap", bytes.substr(0, bytes.size() / 2));
  EXPECT_TRUE(refused("load cut.gscap", {"cut.gscap", "damaged or cut short"}));
  std::string flipped = bytes;
  flipped.at(flipped.find("alloca" + workspace().event(1)->detail)) =
      'A';  // still a kind, in any letter case
  folder.write("flipped.gscap", flipped);
  EXPECT_TRUE(refused("load flipped.gscap", {"flipped.gscap", "checksum"}));
  std::filesystem::copy_file(fixture_path("captures/saved-version-2.gscap"),
                             folder.path() / "old.gscap");
  flipped = folder.read("old.gscap");
  flipped.at(flipped.find("writeexact")) = 'W';
  folder.write("flipped.gscap", flipped);
  EXPECT_TRUE(refused("load flipped.gscap", {"flipped.gscap", "checksum"}));
  EXPECT_TRUE(refused("load .", {"is a folder"}));
  constexpr int user_version_byte = 63;
  bytes[user_version_byte] = 99;
  folder.write("later.gscap", bytes);
  EXPECT_TRUE(refused("load later.gscap", {"version 99", "newer"}));
  folder.write("text.gscap", "not a database, though long enough to look like the header of one");
  EXPECT_TRUE(refused("load text.gscap", {"not a gridscope capture"}));
  EXPECT_TRUE(refused("load none.gscap", {"no file"}));
  EXPECT_TRUE(refused("save no/such/folder.gscap", {"folder.gscap"}));
}

}  // namespace
}  // namespace gridscope
