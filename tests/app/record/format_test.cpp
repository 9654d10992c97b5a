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

}  // namespace
}  // namespace gridscope
