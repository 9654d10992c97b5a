#include "gpu/picture/color_scale.hpp"
#include "tests/app/ui/arrays/array_ui_test.hpp"

namespace gridscope {
namespace {

class ArrayViewTest : public ArrayUiTest {};

TEST_P(ArrayViewTest, CellsShowTheirValuesAndAnswerThePointerAndKeys) {
  show("alloc a --type long --shape 2,3 --values 1,-2,3,4,9007199254740993\ncamera --zoom 150");
  EXPECT_TRUE(shows("9007199254740993"));
  EXPECT_TRUE(shows("never written"));
  click(cell(1, 0, 3, 2));
  EXPECT_EQ(selected(), (Index{0, 1}));
  EXPECT_EQ(ui().hover().bytes, (ByteRange{8, 16}));
  EXPECT_TRUE(ui().status().starts_with("a[0, 1] = -2")) << ui().status();
  press(ImGuiKey_DownArrow);
  press(ImGuiKey_DownArrow);
  EXPECT_EQ(selected(), (Index{1, 1}));
  press(ImGuiMod_Shift | ImGuiKey_M);
  EXPECT_EQ(selected(), (Index{0, 1}));
}

TEST_P(ArrayViewTest, OneNanIsSeenFromFarAndJumpedTo) {
  show(
      "pattern a --shape 1500,2000 --kind ramp\nset a --at 1234,567 --value nan\n"
      "show a --view array");
  EXPECT_EQ(pixel_at(cell(567, 1234, 2000, 1500)), workspace().palette().nan);
  click("Next NaN");
  EXPECT_EQ(selected(), (Index{1234, 567}));
  EXPECT_EQ(pixel_at(area_of("array cells").center() + ImVec2(20, 20)), workspace().palette().nan);
  EXPECT_TRUE(shows("0.28314"));  // its left neighbour: 566 / 1999
}

TEST_P(ArrayViewTest, PointingAtTheMemoryMapMarksTheCell) {
  show(
      "alloc a --type int --shape 3,3 --values 0,0,0,0,0,0,0,0,0\nshow a --view memory --pane 2\n"
      "camera --pane 2 --center 6,1.5 --zoom 30");
  const auto edge_of_middle_cell = [&] {
    std::vector<Rgba> colors;
    for (const float dy : {-1.0F, 0.0F, 1.0F}) {
      colors.push_back(pixel_at(cell(1, 0.5, 3, 3) + ImVec2(0, dy)));
    }
    return colors;
  };
  const std::vector<Rgba> plain = edge_of_middle_cell();
  move_to(area_of("memory view").center());
  ASSERT_EQ(ui().hover().bytes.begin / 4, 4);
  EXPECT_NE(edge_of_middle_cell(), plain);
}

TEST_P(ArrayViewTest, AxesAreTiledOrScrubbed) {
  show("pattern a --shape 3,2,2 --kind ramp");
  EXPECT_TRUE(shows("[2, :, :]"));
  show("select a --at 0,1,1");
  press(ImGuiKey_RightArrow);
  EXPECT_EQ(selected(), (Index{1, 1, 0}));
  click("Axis 0=slice");
  click("Slice of 0 up");
  EXPECT_EQ(selected(), (Index{2, 1, 0}));
  press(ImGuiKey_PageUp);
  EXPECT_EQ(selected(), (Index{1, 1, 0}));
  click("Axis 2=rows");
  EXPECT_EQ(run("display a")["columns"], 1);
}

TEST_P(ArrayViewTest, LanesAreColoursOrShownSingly) {
  show("alloc a --type uchar3 --shape 1,2 --values 200,100,0,0,0,0");
  EXPECT_EQ(pixel_at(cell(-0.3, -0.3, 2, 1)), rgba(200, 100, 0));
  click("Lane=y");
  EXPECT_EQ(pixel_at(cell(-0.3, -0.3, 2, 1)), ColorScale().color_at(1));
  click("Lane=RGB");
  EXPECT_EQ(run("display a")["rgb"], true);
}

TEST_P(ArrayViewTest, TheHistogramSetsTheRange) {
  show("pattern a --shape 8,128 --kind ramp\nshow a --view array");
  const Area area = area_of("histogram");
  drag({area.max.x - 5, area.center().y}, area.center());
  EXPECT_NEAR(run("display a")["range"][1].get<double>(), 0.5, 0.02);
  enter("Range", "-1, 3");
  EXPECT_EQ(run("display a")["range"], Json({-1, 3}));
  enter("Range", "auto");
  EXPECT_TRUE(run("display a")["range"].is_null());
  click("Maximum");
  EXPECT_EQ(selected(), (Index{0, 127}));
}

TEST_P(ArrayViewTest, ALongVectorIsPlottedWithItsNan) {
  show("pattern a --shape 100000 --kind ramp\nset a --at 75000 --value nan");
  const ImVec2 nan = cell(75000, 0, 100000, 1, "plot view");
  EXPECT_EQ(pixel_at(nan - ImVec2(0.5F, 0)), workspace().palette().nan);
  click(cell(25000, 0, 100000, 1, "plot view"));
  EXPECT_NEAR(selected().at(0), 25000, 300);
  press(ImGuiKey_N);
  press(ImGuiKey_RightArrow);
  EXPECT_EQ(selected(), Index{75001});
  EXPECT_TRUE(shows("0.74999"));
}

TEST_P(ArrayViewTest, OddArraysDrawInEveryViewAndPanel) {
  for (const char* made : {"--type half --shape '' --values 1.5", "--type int --shape 0,3",
                           "--type complex128 --shape 2,1,2,1,2 --values nan,1,1e308,1e308",
                           "--type 'struct { char c[300]; double d; }' --shape 3,700"}) {
    const Json views = run(fmt::format("reset\nalloc '%s##a' {}\nshow '%s##a'", made))["views"];
    for (const std::string view : views) {
      show(fmt::format("show '%s##a' --view {}\npanel {}", view,
                       view == "array" ? "Hex" : "Layout"));
      press(ImGuiKey_RightArrow);
      EXPECT_EQ(last_error(), "") << made;
    }
  }
  EXPECT_EQ(workspace().selection.array, "%s##a");
}

RUN_ON_EACH_DEVICE(ArrayViewTest);

}  // namespace
}  // namespace gridscope
