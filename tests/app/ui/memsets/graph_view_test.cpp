// Graphs built, mended and stepped with the mouse.
#include "tests/support/ui/ui_test.hpp"

namespace gridscope {
namespace {

class GraphViewTest : public UiTest {
 protected:
  void show_race() {
    run(R"(alloc a --type int --shape 3,4 --pitch 32
           graph new g
           graph memset g clear --of a --value 5
           graph kernel g bump --op add --out a --value 1
           show g)");
    settle();
  }
  Json races() { return run("graph info g")["races"]; }
  Json last_value() { return run("get a --at 2,3")["value"][0]; }
};
RUN_ON_EACH_DEVICE(GraphViewTest);

TEST_P(GraphViewTest, EdgesAreDraggedRemovedAndAddedFromARace) {
  show_race();
  drag(area_of("dot bump").center(), area_of("node clear").center());
  EXPECT_EQ(last_line(), "graph edge g bump clear");
  EXPECT_FALSE(has("race"));
  click(area_of("edge bump clear").center(), ImGuiMouseButton_Right);
  EXPECT_EQ(races(), 1);
  click("race");
  EXPECT_EQ(races(), 0);
}

TEST_P(GraphViewTest, NodesAreSteppedUpdatedAndDisabled) {
  show_race();
  click("race");
  click("Step");
  EXPECT_EQ(last_value(), 5);
  click("Launch");
  EXPECT_EQ(last_value(), 6);

  click("node clear");
  enter("Graph node/Width", "3");
  EXPECT_NE(last_error().find("cannot change the width"), std::string::npos);
  enter("Graph node/Value", "20");
  EXPECT_TRUE(shows("clear updated"));
  click("node bump");
  click("Enabled");
  click("Launch");
  EXPECT_EQ(last_value(), 20);
}

TEST_P(GraphViewTest, AGraphIsBuiltFromTheEditor) {
  run("alloc a --type int --shape 3,4\npreview a --value 7");
  settle();
  click("Add to graph");
  click("node memset1");
  click("Add kernel");
  click("Operation=scale");
  enter("Graph node/Value", "3");
  click("Launch");
  EXPECT_EQ(last_value(), 21);
  EXPECT_EQ(finding_kinds(), Words{});
}

}  // namespace
}  // namespace gridscope
