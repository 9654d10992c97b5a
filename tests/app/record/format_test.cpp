// Files that were saved in earlier formats must still open.
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class Version1 : public CommandTest {
 protected:
  void open() { run("load " + quote(fixture_path("captures/saved-version-1.gscap").string())); }
};

TEST_P(Version1, HasItsArraysTextureAndHistory) {
  open();
  EXPECT_EQ(run("info image")["strides"], Json({32, 4}));
  EXPECT_EQ(run("get column --at 1")["value"], Json{60});
  EXPECT_EQ(run("get records --at 1")["written"], false);
  EXPECT_EQ(run("sample smooth --at=1,0.5")["value"], Json{1.5});
  EXPECT_EQ(run("seek 2\nget column --at 1")["value"], Json{6});
}

TEST_P(Version1, HasItsGraphWhichStillLaunches) {
  open();
  EXPECT_EQ(run("get field --at 7")["value"], Json{8});
  EXPECT_EQ(finding_kinds(), Words{"race"});
  run("graph edge frame count clear\ngraph instantiate frame\ngraph launch frame");
  EXPECT_EQ(run("get field --at 7")["value"], Json{0});
}

// 40 kg fall freely at 10 m/s², so they gain 0.4 kg·m/s in each substep of 1 ms.
TEST_P(Version1, HasItsSimulationWhichStillSteps) {
  open();
  EXPECT_EQ(run("sim stats")["particles"], 64);
  EXPECT_NEAR(run("seek 25\nsim stats")["momentum"][1], -1.6, 1e-4);
  EXPECT_NEAR(run("seek end\nsim step --substeps 5")["momentum"][1], -6, 1e-4);
}

RUN_ON_EACH_DEVICE(Version1);

class Version2 : public CommandTest {};

// The file has a chunk for each lag, and a plain one.
TEST_P(Version2, HasItsChunksOfDifferences) {
  run("load " + quote(fixture_path("captures/saved-version-2.gscap").string()));
  for (int lag = 1; lag <= 4; ++lag) {
    for (const int row : {0, 1, 2345, 4999}) {
      for (int column = 0; column < lag; ++column) {
        EXPECT_EQ(run(fmt::format("get lag{} --at {},{}", lag, row, column))["value"],
                  Json{1'000'000 * column - 3 * row});
      }
    }
  }
  EXPECT_EQ(run("get plain --at 2")["value"], Json{3});
}

RUN_ON_EACH_DEVICE(Version2);

class Version3 : public CommandTest {
 protected:
  // All that commands say of the timeline, and of the arrays' bytes at a few of its events.
  Json everything() {
    Json all{run("events"), run("findings"), run("list")};
    const EventId count = workspace().present();
    for (EventId id = 1; id <= count; id += 1 + count / 100)
      all.push_back(run(fmt::format("call {}", id)));
    for (const EventId id : {count, count / 2 + 1, count / 4 + 1}) {
      run(fmt::format("seek {}", id));
      all.push_back(fingerprint()[0]);
      for (const Array& array : workspace().arrays) {
        const Allocation& allocation = workspace().allocation_of(array);
        if (!has_bytes_now(array) || allocation.size_bytes > 4 << 20) continue;
        all.push_back(hash_of(engine().read(array, {0, allocation.size_bytes})));
      }
    }
    return Json::parse(all.dump());  // a NaN would differ from itself
  }
};

TEST_P(Version3, HasItsRecording) {
  run("load " + quote(fixture_path("captures/saved-version-3.gscap").string()));
  EXPECT_EQ(run("first values --where nan")["name"], "normalise");
  EXPECT_EQ(run("call")["arguments"][1]["pointers"][0]["array"], "lengths");
  EXPECT_EQ(run("writer values --at 7,20")["thread"][0], 44);
}

TEST_P(Version3, KeepsAllOfEveryEarlierCapture) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(fixture_path("captures"))) {
    if (entry.path().extension() != ".gscap") continue;
    run("load " + quote(entry.path().string()) + "\nsave again.gscap");
    const Json earlier = everything();
    run("load again.gscap");
    EXPECT_EQ(Json::diff(earlier, everything()), Json::array()) << entry.path();
    ++files;
  }
  EXPECT_GT(files, 20);
}

// SQLite's own structure has no sums, so some changes go unseen. None may change an answer.
TEST_P(Version3, NoChangedByteGivesAnotherAnswer) {
  run("load " + quote(fixture_path("captures/race.gscap").string()) +
      "\nsave good.gscap\nload good.gscap");
  const Json good = everything();
  const std::string bytes = folder.read("good.gscap");
  int refusals = 0;
  for (std::size_t at = 100, seen = 0; at < bytes.size(); ++at) {
    if (bytes[at] == 0 || ++seen % 41 != 0) continue;
    std::string changed = bytes;
    changed[at] ^= 4;
    folder.write("bad.gscap", changed);
    try {
      run("load bad.gscap");
      EXPECT_EQ(Json::diff(good, everything()), Json::array()) << "byte " << at;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::input) << error.what();
      ++refusals;
    }
    run("reset");
  }
  EXPECT_GT(refusals, 20);
}

RUN_ON_EACH_DEVICE(Version3);

}  // namespace
}  // namespace gridscope
