// Volumes, trees, lists of voxels and series in the window.
#include "app/workspace/grids/grid_state.hpp"
#include "tests/support/ui/ui_test.hpp"

namespace gridscope {
namespace {

using VolumeWindow = UiTest;
RUN_ON_EACH_DEVICE(VolumeWindow);

TEST_P(VolumeWindow, AVoxelLeadsFromTheRootToItsByte) {
  run("scene vdb-tree");
  settle();
  const Json voxel = run("grid select");
  EXPECT_TRUE(shows(fmt::format("bit {} is 1", voxel["mask"]["bit"].get<int>())));
  click("byte " + format_count(voxel["value_offset"].get<int64_t>()));
  EXPECT_EQ(last_error(), "");
  EXPECT_EQ(workspace().selection.offset_bytes, voxel["value_offset"]);
}

TEST_P(VolumeWindow, TheCurveAndTheLevelAreDraggedOverTheHistogram) {
  run("scene volume\ndisplay heat --opacity 0,0,1,1");
  settle();
  const auto shown = [&] { return workspace().get<GridState>().display_of_array("heat").volume; };
  const Area area = area_of("volume histogram");
  drag(area.center(), area.center() - ImVec2(0, 20));
  ASSERT_EQ(shown().opacity.size(), 3);
  EXPECT_NEAR(shown().opacity[1][0], 0.5, 0.01);
  EXPECT_GT(shown().opacity[1][1], 0.65);
  click(area.center() - ImVec2(0, 20), ImGuiMouseButton_Right);
  EXPECT_EQ(shown().opacity.size(), 2);
  click("Volume style=surface");
  drag(area_of("volume histogram").center(),
       area_of("volume histogram").center() - ImVec2(area.width() / 4.0F, 0));
  EXPECT_NEAR(shown().iso.value_or(0), 0.25, 0.02);
  click("Volume/Clip");
  EXPECT_EQ(shown().clip, (std::array<double, 6>{0, 0, 0, 63, 79, 63}));
}

TEST_P(VolumeWindow, AsksWhatFourColumnsAre) {
  run("alloc features --type float --shape 2,64\nalloc at --type int --shape 2,4 "
      "--values=0,1,2,3,0,4,5,6\nshow at\npanel 'Read as a sparse grid'");
  settle();
  EXPECT_TRUE(shows("fit several readings"));
  click("Each row is");
  click("Each row is=voxels: b,x,y,z");
  click("Make the grid");
  EXPECT_EQ(run("grid node --at=4,5,6")["active"], true);
}

TEST_P(VolumeWindow, PlayRunsASeries) {
  run("alloc a --type float --shape 2 --values=1,2\nexport a s1.npy\nexport a s2.npy\nreset\nopen "
      "'s*.npy' --series --show");
  settle();
  const EventId end = workspace().cursor;
  click("Play");
  EXPECT_TRUE(last_line().starts_with("seek")) << last_line();
  EXPECT_GE(workspace().cursor, end - 1);
}

}  // namespace
}  // namespace gridscope
