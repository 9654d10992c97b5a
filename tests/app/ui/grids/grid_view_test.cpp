#include "app/workspace/grids/grid_state.hpp"
#include "gpu/grid/block_key.hpp"
#include "tests/support/ui/ui_test.hpp"

namespace gridscope {
namespace {

using Kind = WorldPick::Kind;

class GridViewTest : public UiTest {
 protected:
  // 8 cells a side about the origin, just over a floor.
  void cube() {
    run("sim new --dim 3 --cell 0.125 --gravity=0,0,0 --dt 0.001\n"
        "sim material m --model corotated --density 1000 --young 1000 --poisson 0.3\n"
        "sim box --material m --min=-0.5,-0.5,-0.5 --max=0.5,0.5,0.5\n"
        "sim step --substeps 1\nshow grid");
    settle();
  }
  // With node (0, -4) in the middle of the view, and 50 pixels a cell.
  void square(const std::string& view = "grid") {
    run("sim new --dim 2 --cell 0.125 --gravity=0,0 --dt 0.001\n"
        "sim material m --model corotated --density 1000 --young 1000 --poisson 0.3\n"
        "sim box --material m --min=-0.5,-0.5 --max=0.5,0.5\n"
        "sim plane --point=0,-0.7 --normal=0,1 --boundary slip\nsim step --substeps 2\n"
        "show grid --view " +
        view + "\ncamera --center=0,-0.5 --zoom 400");
    settle();
  }
  ImVec2 middle() { return area_of("grid view").center(); }
  WorldPick selected() { return workspace().get<GridState>().selection.what; }
  WorldDisplay shown() { return workspace().get<GridState>().display_of("grid"); }
};

TEST_P(GridViewTest, AClickFollowsAParticleDownToItsBytes) {
  cube();
  EXPECT_TRUE(shows("4,096 particles"));
  click(middle());
  ASSERT_EQ(selected().kind, Kind::particle);
  EXPECT_TRUE(shows("Stencil weights"));

  click("stencil 13");
  const Json node = run("grid select");
  ASSERT_EQ(node["selected"], "node");
  EXPECT_TRUE(shows(fmt::format("{:#018x}", node["virtual"].get<uint64_t>())));
  EXPECT_TRUE(shows(
      fmt::format("= {} × 64 + {}", node["header"].get<int>(), node["physical"].get<int>() % 64)));
  EXPECT_TRUE(shows("+ " + format_count(node["addresses"][0]["offset"]) + " B"));

  click("Block/nodes");
  EXPECT_EQ(workspace().panes.at(1).subject, "grid.next.nodes");
  EXPECT_EQ(workspace().selection.offset_bytes, node["addresses"][0]["offset"]);
}

TEST_P(GridViewTest, ADragOrbitsAndSelectsNothing) {
  cube();
  const ImVec2 corner = middle() + ImVec2(90, 60);
  const Rgba before = pixel_at(corner);
  drag(middle(), middle() + ImVec2(-120, 0));
  EXPECT_GT(workspace().panes[0].orbit.yaw_degrees, 55);
  EXPECT_EQ(selected().kind, Kind::nothing);
  EXPECT_NE(pixel_at(corner), before);
}

TEST_P(GridViewTest, TurningTheCameraReadsNothingBackAndAStepIsStillSeen) {
  cube();
  run("grid select --particle 0");
  settle();
  const int64_t before = device().downloaded_bytes();
  run("camera --target 0,0,0 --distance 4 --yaw 0 --pitch 0");
  settle();
  EXPECT_EQ(device().downloaded_bytes(), before);

  const auto is_coral = [&](ImVec2 at) {
    return channel_of(pixel_at(at), 0) > channel_of(pixel_at(at), 2) + 30;
  };
  const ImVec2 below = middle() + ImVec2(8, 0.35F * area_of("grid view").height());
  EXPECT_FALSE(is_coral(below));
  run("sim set --gravity=0,-2000,0\nsim step --substeps 22");
  settle();
  EXPECT_TRUE(is_coral(below));
}

TEST_P(GridViewTest, FlatNodesShowTheirValuesAndCanBePicked) {
  square();
  click("Pane 1/Particles");
  click("Pane 1/Nodes");
  EXPECT_EQ(shown().nodes, "mass");
  EXPECT_TRUE(shows("15.6\n")) << "1000 kg/m² on a cell of 0.125 m";
  click(middle() + ImVec2(-50, -100));
  EXPECT_EQ(selected(), (WorldPick{Kind::node, {-1, -2, 0}}));
  click("Block/(-1, -1)");
  EXPECT_EQ(selected(), (WorldPick{Kind::block, {-1, -1, 0}}));
  const Area tiles = area_of("next nodes");
  click(ImVec2(tiles.min.x + 4, tiles.max.y - 4));
  EXPECT_EQ(selected(), (WorldPick{Kind::node, {-4, -4, 0}}));
  press(ImGuiKey_Escape);
  EXPECT_EQ(selected().kind, Kind::nothing);
}

TEST_P(GridViewTest, ComparingShowsResetAndThenTheCopy) {
  square("grid-compare");
  click("Compared field");
  click("Compared field=projection_status");
  const Area view = area_of("grid view");
  const ImVec2 beside_the_dot(-14, 14);
  const ImVec2 previous = middle() - ImVec2(view.width() / 4.0F, 0) + beside_the_dot;
  const ImVec2 next = middle() + ImVec2(view.width() / 4.0F, 0) + beside_the_dot;
  const Rgba outside = pixel_at(previous);
  EXPECT_EQ(pixel_at(next), outside);

  run("sim step --kernels 2");
  settle();
  EXPECT_TRUE(shows("reset_grid has cleared"));
  EXPECT_EQ(pixel_at(previous), outside);
  EXPECT_NE(pixel_at(next), outside);

  run("sim step --kernels 1");
  settle();
  EXPECT_TRUE(shows("copy_grid_projection_data has carried"));
  EXPECT_EQ(pixel_at(next), outside);
}

TEST_P(GridViewTest, TheHashTableAndThePoolLeadToTheSameBlock) {
  square("grid-memory");
  const Json block = run("grid select --block=0,-1");
  settle();
  EXPECT_TRUE(shows(fmt::format("slot {} → header {}", format_count(block["hash_slot"]),
                                block["header"].get<int>())));
  for (const Area tile : {area_of("selected hash slot"), area_of("selected pool slot")}) {
    run("grid select --none");
    click(tile.center());
    EXPECT_EQ(selected(), (WorldPick{Kind::block, {0, -1, 0}}));
  }
}

TEST_P(GridViewTest, TheNodeTableListsABlock) {
  square();
  run("grid select --block=0,-1\npanel 'Node table'");
  settle();
  EXPECT_TRUE(shows("projection_scaled_dir, m"));
  click("Node table/(1, -4)");
  EXPECT_EQ(selected(), (WorldPick{Kind::node, {1, -4, 0}}));
}

TEST_P(GridViewTest, TwoArraysBecomeAGridAndLeadBackToIt) {
  run("alloc 'pool' --type float --shape 2,2,2 --values 1,2,3,4,5,6,7,8\n"
      "alloc keys --type int --shape 2,2 --values=0,0,-3,1\nshow keys");
  settle();
  click("Inspector/Read as a sparse grid");
  click("Make the grid");
  EXPECT_EQ(workspace().panes[0].subject, "blocks");
  EXPECT_TRUE(shows("2 × 2"));
  EXPECT_TRUE(shows("Total value"));

  run("show pool\nselect pool --at 1,0,1");
  settle();
  click("In the grid/(-3, 1)");
  EXPECT_EQ(selected(), (WorldPick{Kind::block, {-3, 1, 0}}));
  EXPECT_EQ(workspace().panes.at(1).subject, "blocks");
}

TEST_P(GridViewTest, ASelectionThatIsGoneIsSaidToBe) {
  square();
  run("grid select --block 40,40");
  settle();
  EXPECT_TRUE(shows("not active"));
  run("grid select --particle 200\nsim new --dim 3 --cell 0.1");
  settle();
  EXPECT_TRUE(shows("does not exist"));
  EXPECT_TRUE(shows("No particles yet"));
}

RUN_ON_EACH_DEVICE(GridViewTest);

}  // namespace
}  // namespace gridscope
