// The inspector's sections for recordings, on captures from an H100.
#include "tests/support/ui/ui_test.hpp"

namespace gridscope {
namespace {

class RecordingWindow : public UiTest {
 protected:
  void open(const std::string& name, const std::string& lines = "") {
    run(fmt::format("load {}\n{}", quote(fixture_path("captures/" + name + ".gscap").string()),
                    lines));
    settle();
  }
};
RUN_ON_EACH_DEVICE(RecordingWindow);

TEST_P(RecordingWindow, TheNanButtonLeadsToTheKernelItsThreadAndItsArguments) {
  open("nan");
  click("Over time/Inf");
  EXPECT_TRUE(shows("No event gives it an infinity."));
  click("Over time/NaN");
  EXPECT_TRUE(shows("6 · normalise"));
  EXPECT_TRUE(shows("block (1, 0, 0), thread (44, 0, 0)"));
  // Elements 298 and 302 are divided by 1.
  EXPECT_TRUE(shows("998 of 1,000 elements"));
  click("Call/lengths");
  EXPECT_EQ(workspace().panes[0].subject, "lengths");
}

TEST_P(RecordingWindow, ListsAPoolApartFromItsTensorsAndLinksWhatAnEventWrote) {
  open("train", "show model.0.output\nseek 2");
  EXPECT_TRUE(shows("Allocations"));
  EXPECT_TRUE(shows("2.00 MiB"));
  const std::string written = run("call")["writes"][0]["array"];
  click("Call/" + written);
  EXPECT_EQ(workspace().panes[0].subject, written);
}

TEST_P(RecordingWindow, SaysWhatAGraphLeftUnknown) {
  open("tour", "show grown\nseek 47");
  EXPECT_TRUE(shows("read once a launch"));
  EXPECT_TRUE(shows("256 of its bytes were not captured"));
}

TEST_P(RecordingWindow, LeadsToWhereATensorInAPoolWasNamed) {
  open("train", "show model.0.output");
  EXPECT_TRUE(shows("a pool may have given its memory to another array"));
  click("Over time/event 16");
  EXPECT_EQ(workspace().cursor, 16);
  EXPECT_FALSE(shows("a pool may have given"));
}

TEST_P(RecordingWindow, ALongCaptureOpensUncheckedAndSaysSo) {
  run("alloc a --type int --shape 1");
  for (int i = 0; i < 250'000; ++i) engine().workspace.append({.name = "idle"});
  engine().workspace.append({.name = "peek", .accesses = {{1, {0, 4}, AccessMode::read}}});
  run("save long.gscap\nload long.gscap\npanel Findings");
  settle();
  EXPECT_TRUE(shows("250,002 events have yet to be checked"));
  click("Findings/Check now");
  EXPECT_TRUE(shows("The kernel peek (event 250002) reads 4 bytes"));
  run("panel Timeline");
  settle();
  EXPECT_TRUE(shows("peek"));

  // Its early events are no longer in memory when another program overwrites the file.
  folder.write("long.gscap", std::string(1 << 20, 'x'));
  engine().workspace.cursor = 150'000;
  engine().mark_data_changed();
  settle();
  EXPECT_TRUE(shows("was changed since it was loaded"));
}

}  // namespace
}  // namespace gridscope
