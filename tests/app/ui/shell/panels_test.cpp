// The console, the journal, the findings and the element inspector.
#include "tests/support/ui/ui_test.hpp"

namespace gridscope {
namespace {

using CorePanels = UiTest;
RUN_ON_EACH_DEVICE(CorePanels);

TEST_P(CorePanels, TheConsoleCompletesRunsAndRecalls) {
  run("alloc weights --type float --shape 2 --values 1.5,2.5");
  settle();
  press(ImGuiKey_GraveAccent);
  type("get we");
  EXPECT_TRUE(shows("get NAME [--at"));
  press(ImGuiKey_Tab);
  type("--a");
  press(ImGuiKey_Tab);
  type("1");
  press(ImGuiKey_Enter);
  EXPECT_TRUE(shows("value: [2.5]"));
  press(ImGuiKey_UpArrow);
  type("0");
  press(ImGuiKey_Enter);
  EXPECT_NE(last_error().find("10"), std::string::npos);
  EXPECT_FALSE(has("Dismiss"));
}

TEST_P(CorePanels, TheInspectorWorksOutTheAddressAndBack) {
  run("alloc a --type float --shape 3,4 --pitch 512\nset a --at 2,3 --value=-1.5");
  settle();
  enter("Element/Index", "2, 3");
  for (const char* text :
       {"a[2, 3]", "-1.5", "00 00 c0 bf", "2 × 512", "3 × 4", "1,036", "set a[2, 3]"}) {
    EXPECT_TRUE(shows(text));
  }
  enter("Element/Byte", "0x206");
  EXPECT_TRUE(shows("a[1, 1]"));
  EXPECT_TRUE(shows("never written"));
  enter("Element/Byte", "600");
  EXPECT_TRUE(shows("Byte 88 of row 1"));
}

TEST_P(CorePanels, AFindingGoesToItsBytes) {
  run("alloc a --type float --shape 4,4 --pitch 64\nalloc b --type int --shape 1\nshow b\n"
      "memset a --value 0 --element-size 4 --width 16");
  settle();
  click("Tabs/Findings");
  click("Go to the bytes");
  EXPECT_EQ(workspace().panes[0].subject, "a");
  EXPECT_EQ(workspace().selection.offset_bytes, 16);
}

TEST_P(CorePanels, ClicksAndDragsReplayToTheSamePicture) {
  run("alloc a --type int --shape 2,3 --values 1,2,3,4,5,6");
  settle();
  const ImVec2 middle = (area_of("Objects seam").center() + area_of("Inspector seam").center()) / 2;
  scroll(middle, 2);
  drag(middle, middle + ImVec2(40, -30));
  click(middle);
  ASSERT_GE(workspace().selection.flat, 0);
  ASSERT_FALSE(workspace().panes[0].flat.fitted);
  click("Tabs/Journal");
  click("Save as script…");
  enter("Files/Name", folder.path() / "again.gs");

  run("screenshot by_hand.png --view-only\nreset\nsource again.gs\nscreenshot replayed.png "
      "--view-only");
  EXPECT_TRUE(folder.read("by_hand.png") == folder.read("replayed.png"));
}

}  // namespace
}  // namespace gridscope
