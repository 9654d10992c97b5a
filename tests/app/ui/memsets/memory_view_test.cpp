// The memory map, its editor and a byte's history, through real clicks and drags.
#include "app/workspace/memsets/map_settings.hpp"
#include "tests/support/ui/ui_test.hpp"

namespace gridscope {
namespace {

class MemoryViewTest : public UiTest {
 protected:
  // Four rows of five floats, 32 bytes apart.
  void show_rows() {
    run("alloc a --type float --shape 4,5 --pitch 32 --values 1.25,2,3,4,5,6,7\nshow a");
    settle();
  }
  // Near the cell's top, clear of its text.
  ImVec2 place_of(int byte) {
    const Area map = area_of("memory map");
    const int row = byte / 32;
    return map.min + map.size() * ImVec2((byte % 32 + 0.5F) / 32, (row + 0.1F) / 4);
  }
  const Memset& draft() { return workspace().get<MemoryMaps>().draft.value().action.memset; }
};
RUN_ON_EACH_DEVICE(MemoryViewTest);

TEST_P(MemoryViewTest, ShowsValuesAndPitchAndSelectsAByte) {
  show_rows();
  EXPECT_TRUE(shows("1.25"));
  EXPECT_TRUE(shows("pitch 32 bytes"));
  click(place_of(38));
  EXPECT_EQ(workspace().selection, (Selection{"a", 6, 38}));
  EXPECT_TRUE(shows("2 · copy values of a"));
  EXPECT_EQ(ui().hover().bytes, (ByteRange{36, 40}));
  click(place_of(25));
  EXPECT_EQ(workspace().selection, (Selection{"a", -1, 25}));
}

TEST_P(MemoryViewTest, DoesNotCallAnotherArraysBytesPadding) {
  show_rows();
  EXPECT_FALSE(shows("padding or other data"));
  run("view column --of a --type float --shape 4 --strides 32\nshow column --view memory");
  settle();
  EXPECT_TRUE(shows("padding or other data, written"));
  EXPECT_FALSE(shows("padding, written"));
}

TEST_P(MemoryViewTest, ADragPreviewsAndRunWritesThatRectangle) {
  show_rows();
  click("Memset");
  drag(place_of(69), place_of(110));
  EXPECT_EQ(draft().footprint(), (Footprint{68, 12, 2, 32}));
  enter("Memset/Value", "-1.5f");
  EXPECT_TRUE(shows("0xBFC00000 → 00 00 c0 bf → -1.5 as float"));
  EXPECT_EQ(run("get a --at 3,3")["written"], false);
  click("Copy as CUDA");
  EXPECT_NE(std::string(ImGui::GetClipboardText()).find("params.width = 3;"), std::string::npos);

  click("Run");
  EXPECT_EQ(run("get a --at 3,3")["value"][0], -1.5);
  EXPECT_EQ(run("coverage a")["written"], 28 + 24);
  EXPECT_EQ(pixel_at(place_of(105)), color_of(ByteState::memset, workspace().palette()));
}

TEST_P(MemoryViewTest, ARefusalOffersTheNearestValue) {
  show_rows();
  click("Memset");
  enter("Memset/Height", "9");
  EXPECT_TRUE(shows("CUDA refuses this: overrun: 9 rows"));
  const EventId before = workspace().present();
  click("Run");
  EXPECT_EQ(workspace().present(), before);
  click("Set height to 4");
  enter("Memset/Width", "6");
  EXPECT_TRUE(shows("16 of the 96 bytes written are padding"));
  enter("Memset/Width", "9223372036854775807");
  EXPECT_TRUE(has("Set width to 32"));
}

TEST_P(MemoryViewTest, AFindingHasABadgeAtItsFirstByteFromItsEventOn) {
  show_rows();
  run("memset a --value 0 --width 8 --offset 32");
  settle();
  EXPECT_NEAR(area_of("badge writes-padding").center().x, place_of(52).x,
              area_of("memory map").width() / 32.0);
  run("seek 2");
  settle();
  EXPECT_FALSE(has("badge writes-padding"));
}

TEST_P(MemoryViewTest, TheEditorOpensFromTheInspectorAndControlDragsARun) {
  show_rows();
  click("Memset editor");
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, true);
  drag(place_of(40), place_of(66));
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, false);
  EXPECT_EQ(draft().footprint(), (Footprint{40, 28}));
  click("Pane 1/Memset");
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, true);
  drag(place_of(0), place_of(36));
  EXPECT_EQ(draft().footprint(), (Footprint{0, 8, 2, 32}));
}

TEST_P(MemoryViewTest, HoverInTheArrayViewMarksTheBytes) {
  show_rows();
  run("show a --view array --pane 2");
  settle();
  EXPECT_FALSE(has("hovered bytes"));
  move_to(area_of("array view").center() + ImVec2(0, 8));
  ASSERT_EQ(ui().hover().bytes, (ByteRange{72, 76}));
  EXPECT_NEAR(area_of("hovered bytes").center().x, (place_of(73).x + place_of(74).x) / 2, 1.5);
}

TEST_P(MemoryViewTest, AnotherCallKeepsTheFootprintInItsOwnUnits) {
  show_rows();
  click("Memset");
  click("Memset/Call");
  click("Call=cudaMemset2D");
  EXPECT_EQ(draft().width, 20);
  EXPECT_FALSE(has("Memset/Element size"));
}

TEST_P(MemoryViewTest, OneMissedByteOfMillionsIsMarkedAndFound) {
  run(R"(alloc a --type uchar --shape 2048,2048
         memset a --value 0 --width 3000000
         memset a --value 0 --width 1194303 --offset 3000001
         show a --view memory)");
  settle();
  EXPECT_TRUE(has("gap"));
  click("The first gap is at byte 3,000,000");
  EXPECT_EQ(workspace().selection.offset_bytes, 3'000'000);
  EXPECT_FALSE(has("gap")) << "it is now large enough to see";
}

TEST_P(MemoryViewTest, TheTimelineAndAHistorySeek) {
  run(R"(alloc a --type uchar --shape 4,32
         memset a --value 1
         memset a --value 2 --width 8
         memset a --value 3 --width 4
         show a --view memory
         select a --offset 5
         panel Timeline)");
  settle();
  EXPECT_TRUE(shows("sets 0x02"));
  click("Byte history/2 · memset a");
  EXPECT_EQ(workspace().cursor, 2);
  const Area strip = area_of("timeline strip");
  drag(strip.min + strip.size() * ImVec2(0.1F, 0.5F),
       strip.min + strip.size() * ImVec2(0.6F, 0.5F));
  EXPECT_EQ(run("bytes a --count 1")["hex"], "02");
  click("event 1");
  EXPECT_EQ(run("bytes a --count 1")["hex"], "cd");
  click("Timeline/Present");
  click("Timeline/Undo");
  EXPECT_EQ(workspace().present(), 3);
}

}  // namespace
}  // namespace gridscope
