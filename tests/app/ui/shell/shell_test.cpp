// The menus, panes, seams and transport, and what the window says when things go wrong.
#include "app/commands/core/scenes.hpp"
#include "app/ui/files.hpp"
#include "tests/support/ui/ui_test.hpp"

namespace gridscope {
namespace {

using ShellWindow = UiTest;
RUN_ON_EACH_DEVICE(ShellWindow);

TEST_P(ShellWindow, AnEmptyWorkspaceInvitesAFile) {
  settle();
  EXPECT_TRUE(shows("Nothing to show yet"));
  EXPECT_EQ(ui().record->transcript.find("No interop") == std::string::npos, device().is_cuda());
  run("alloc a --type short --shape 2 --values 5,6\nexport a 'née 1.NPY'\nreset");
  click("Open a file…");
  enter("Files/Folder", folder.path());
  click("Files/née 1.NPY");
  click("Files/Open");
  ASSERT_EQ(workspace().arrays.size(), 1) << last_error();
  EXPECT_EQ(workspace().panes[0].subject, workspace().arrays.begin()->name);
}

TEST_P(ShellWindow, EscapeClosesAMenuOrADialogAndNothingElse) {
  run("scene kernel-by-kernel");
  settle();
  click("Menu/Scenes");
  ASSERT_TRUE(ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup));
  press(ImGuiKey_Escape);
  EXPECT_FALSE(ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup));
  press(ImGuiKey_F1);
  ASSERT_TRUE(shows("Mouse and keys"));
  press(ImGuiKey_Escape);
  EXPECT_FALSE(shows("Mouse and keys"));
  EXPECT_TRUE(shows("Virtual id"));
  press(ImGuiKey_Escape);
  EXPECT_FALSE(shows("Virtual id"));
}

TEST_P(ShellWindow, SavingAsksBeforeItReplaces) {
  run("save old.gscap\nalloc a --type int --shape 2");
  const std::string precious = folder.read("old.gscap");
  settle();
  press(ImGuiMod_Ctrl | ImGuiKey_S);
  enter("Files/Name", folder.path() / "old");
  EXPECT_TRUE(folder.read("old.gscap") == precious);
  click("Files/Replace");
  run("reset");
  open_file(ui(), folder.path() / "old.gscap");
  EXPECT_NE(workspace().arrays.find("a"), nullptr);
}

TEST_P(ShellWindow, NamesAreShownAsTheyAre) {
  run("alloc '100%s ##n' --type int --shape 2\nalloc b --type int --shape 2\nshow b");
  settle();
  click("Objects/100%s ##n");
  EXPECT_EQ(workspace().panes[0].subject, "100%s ##n");
  EXPECT_TRUE(shows("100%s ##n"));
  click(area_of("Objects/b").center(), ImGuiMouseButton_Right);
  click("Free");
  EXPECT_EQ(workspace().arrays.size(), 1);
  press(ImGuiMod_Ctrl | ImGuiKey_Z);
  EXPECT_EQ(workspace().arrays.size(), 2);
}

TEST_P(ShellWindow, PanesSplitResizeAndClose) {
  run("alloc a --type int --shape 4,4");
  settle();
  click("Split");
  ASSERT_EQ(workspace().panes.size(), 2);
  EXPECT_NE(workspace().panes[0].view, workspace().panes[1].view);
  for (const char* seam : {"Pane seam", "Objects seam", "Inspector seam"}) {
    const ImVec2 from = area_of(seam).center();
    drag(from, from - ImVec2(50, 0));
    EXPECT_NEAR(area_of(seam).center().x, from.x - 50, 1) << seam;
  }
  click("Pane 1/Close");
  ASSERT_EQ(workspace().panes.size(), 1);
  EXPECT_EQ(workspace().panes[0].view, "memory");
}

TEST_P(ShellWindow, TheMenuChangesTheTheme) {
  settle();
  EXPECT_LT(channel_of(pixel_at({2, 2}), 1), 40);
  click("Menu/View");
  click("Light theme");
  EXPECT_GT(channel_of(pixel_at({2, 2}), 1), 200);
}

TEST_P(ShellWindow, TheTransportStepsTheSimulation) {
  run("sim new --dim 2 --cell 0.05\nsim material m --model corotated --density 1000 --young 1e4 "
      "--poisson 0.3\nsim box --material m --min=0,0 --max=0.2,0.2");
  settle();
  click("Menu/Substep");
  press(ImGuiKey_J);
  EXPECT_EQ(run("sim stats")["substeps"], 2);
  press(ImGuiKey_Space);
  EXPECT_TRUE(workspace().playing);
  click("Menu/Back");
  EXPECT_FALSE(workspace().playing);
  EXPECT_EQ(run("sim stats")["substeps"], 1);
}

TEST_P(ShellWindow, ARefusalIsShownUntilItIsDismissed) {
  ui().post("free nobody");
  settle();
  EXPECT_TRUE(shows("nothing is named 'nobody'"));
  click("Dismiss");
  EXPECT_FALSE(shows("nothing is named 'nobody'"));
}

TEST_P(ShellWindow, ALostDeviceOffersTheJournal) {
  run("alloc a --type int --shape 2");
  ui().link().ask([](Engine&) { throw Error(ErrorKind::device_lost, "an illegal address"); });
  settle();
  EXPECT_TRUE(shows("an illegal address"));
  click("Save the journal…");
  enter("Files/Name", folder.path() / "rescued.gs");
  EXPECT_NE(folder.read("rescued.gs").find("alloc a"), std::string::npos);
}

TEST_P(ShellWindow, EverySceneShowsSomething) {
  for (const SceneFile& scene : list_scenes()) {
    SCOPED_TRACE(scene.name);
    run("scene " + scene.name);
    settle();
    EXPECT_FALSE(shows("No such view"));
    EXPECT_FALSE(workspace().panes[0].subject.empty());
    EXPECT_EQ(last_error(), "");
  }
}

}  // namespace
}  // namespace gridscope
