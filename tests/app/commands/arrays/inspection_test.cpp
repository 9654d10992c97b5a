#include "app/workspace/arrays/array_picture.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class InspectionTest : public CommandTest {
 protected:
  std::string first_finding() { return run("findings")["findings"].at(0)["message"]; }
  ArrayPicture& picture(const std::string& name) {
    return ArrayPicture::of(engine(), workspace().arrays.at(name));
  }
};

TEST_P(InspectionTest, DiffRepliesIndicesAndExactIntegers) {
  run("alloc a --type long --shape 2,2 --values 1,5,3,9223372036854775807");
  run("alloc b --type long --shape 2,2 --values 1,2,3,2");
  const Json reply = run("diff a b");
  EXPECT_EQ(reply["mismatches"], 2);
  EXPECT_EQ(reply["max_abs"].dump(), "9223372036854775805");
  EXPECT_EQ(reply["first"], Json({0, 1}));
  EXPECT_EQ(reply["worst"], Json({1, 1}));
  EXPECT_TRUE(run("diff a a")["first"].is_null());
  EXPECT_TRUE(refused("diff a b --atol=-1", {"negative"}));
}

TEST_P(InspectionTest, CompareShowsTheErrorsBesideTheArray) {
  run("alloc a --type float --shape 3 --values 1,1.0000002,3\nalloc b --type float --shape 3 "
      "--values 1,1,4");
  run("compare a b\ncompare a b --error ulp");
  EXPECT_EQ(run("find errors nonzero")["value"][0], 2);
  EXPECT_EQ(workspace().panes.at(1).subject, "errors");
  EXPECT_TRUE(refused("compare a errors", {"--as"}));
  run("free b\ncompare a a");
  EXPECT_EQ(run("stats errors")["max"], 0);
}

TEST_P(InspectionTest, ComparedArraysShareTheirSelectionAndSlice) {
  run("alloc a --type int --shape 3,1,2 --values 1,2,3,0,5,0");
  run("alloc b --type int --shape 3,1,2 --values 1,2,3,4,5,6");
  EXPECT_TRUE(refused("find a mismatch", {"compare a"}));
  run("compare a b\ndisplay a --rows 1 --tile none");
  EXPECT_EQ(run("display errors")["rows"], 1);
  EXPECT_EQ(run("find a mismatch")["index"], Json({1, 0, 1}));
  EXPECT_EQ(run("find b mismatch")["value"][0], 6);
  EXPECT_EQ(run("select\ndisplay errors")["at"], Json({2, 0, 1}));
}

TEST_P(InspectionTest, FindStepsThroughMatchesAndMovesTheCamera) {
  run("alloc a --type float --shape 100,100\nset a --at 7,9 --value nan\nset a --at 80,3 --value "
      "nan");
  EXPECT_EQ(run("find a nan")["index"], Json({7, 9}));
  EXPECT_EQ(run("find a nan")["index"], Json({80, 3}));
  EXPECT_EQ(workspace().panes[0].flat.center_y, 80.5);
  EXPECT_EQ(run("find a nan")["index"], Json({7, 9}));
  EXPECT_TRUE(run("find a inf")["index"].is_null());
  EXPECT_EQ(run("set a --at 1,1 --value 2.5\nfind a max")["index"], Json({1, 1}));
  EXPECT_EQ(run("find a 2.5 --backwards")["matches"], 1);
  EXPECT_EQ(run("histogram a --bins 2 --range 0,4")["counts"], Json({0, 1}));
}

TEST_P(InspectionTest, FindCanKeepToWhatIsShown) {
  run("alloc a --type float2 --shape 4 --values 1,-7,-2,5");
  EXPECT_EQ(run("find a min")["index"], Json({2}));  // 0xCD reads as -4.3e8
  EXPECT_EQ(run("find a min --shown")["index"], Json({1}));
  run("alloc image --type uchar --shape 5,5,3 --values 9,1,0,0,9,0,0,9,9\ndisplay image --lane 1");
  EXPECT_EQ(run("find image 9 --shown")["index"], Json({0, 1, 1}));
  EXPECT_EQ(run("find image 9 --shown")["index"], Json({0, 2, 1}));
  EXPECT_EQ(run("select image --at 0,1,2\nfind image 9 --shown --backwards")["index"],
            Json({0, 1, 1}));
}

TEST_P(InspectionTest, ADenseViewOfPitchedRowsReadsPaddingUntilMended) {
  run("alloc a --type float3 --shape 9,9 --pitch 512");
  run("view column --of a --type float --shape 9 --strides 512 --offset 104");
  run("view flipped --of a --type float3 --shape 9,9 --strides=12,-512 --offset 4096");
  EXPECT_EQ(finding_kinds(), Words{});
  run("view v --of a --type float3 --shape 9,9");
  EXPECT_EQ(finding_kinds(), Words{"reads-padding"});
  EXPECT_NE(first_finding().find("54 of 243 floats"), std::string::npos) << first_finding();
  run("reinterpret v --pitch 512");
  EXPECT_EQ(finding_kinds(), Words{});
  run("reinterpret a --pitch 108\nsave a.gscap\nload a.gscap");
  EXPECT_EQ(finding_kinds(), Words{"reads-padding"});
}

TEST_P(InspectionTest, AFloatAtByteSixIsMisaligned) {
  run("alloc a --type 'struct { ushort a, b, c; float f; }' --shape 4");
  run("view good --of a --type float --shape 4 --strides 12 --offset 8");
  EXPECT_EQ(finding_kinds(), Words{});
  run("view v --of a --type float --shape 4 --strides 12 --offset 6");
  EXPECT_EQ(run("findings")["findings"][0]["severity"], "error");
  EXPECT_NE(first_finding().find("offset is 8"), std::string::npos) << first_finding();
  run("reinterpret v --offset 8 --strides 10");
  EXPECT_EQ(finding_kinds(), Words{"misaligned"});
}

TEST_P(InspectionTest, SectorsCountWhatAWarpFetches) {
  run("alloc a --type float --shape 40,40 --pitch 512");
  EXPECT_EQ(run("sectors a")["sectors"], 4);
  EXPECT_EQ(run("sectors a --at 0,1")["sectors"], 5);
  EXPECT_EQ(run("sectors a --axis 0")["efficiency"], 0.125);
  EXPECT_EQ(run("sectors a --at 0,38")["threads"], 2);
  run("view same --of a --type float --shape 32 --strides 0");
  EXPECT_EQ(run("sectors same")["bytes"], 4);
  run("view points --of a --type float3 --shape 32 --strides=-12 --offset 372");
  EXPECT_EQ(run("sectors points --field y")["sectors"], 12);
}

TEST_P(InspectionTest, ANewTypeKeepsTheBytesOfARow) {
  run("alloc a --type float4 --shape 2,3 --pitch 64");
  const Json reply = run("reinterpret a --type half");
  EXPECT_EQ(reply["shape"], Json({2, 24}));
  EXPECT_EQ(reply["strides"], Json({64, 2}));
  EXPECT_TRUE(refused("reinterpret a --offset 18", {"past its allocation"}));
}

TEST_P(InspectionTest, DisplaySettingsAreCheckedSavedAndForgotten) {
  run("alloc a --type float2 --shape 2,3,4");
  EXPECT_EQ(run("display a")["tile"], Json(Index{0}));
  const Json chosen =
      run("display a --rows 2 --tile none --at 1,0,0 --lane y --range 1,8 --log on");
  EXPECT_EQ(chosen["columns"], 1);
  EXPECT_EQ(chosen["lane"], 1);
  EXPECT_EQ(run("save a.gscap\nload a.gscap\ndisplay a"), chosen);
  EXPECT_TRUE(refused("display a --rows 3", {"3 axes"}));
  EXPECT_TRUE(refused("display a --tile 1", {"on the screen"}));
  EXPECT_TRUE(refused("display a --lane z", {"no lane"}));
  EXPECT_EQ(run("free a\nalloc a --type float2 --shape 2,3,4\ndisplay a")["log"], false);
}

TEST_P(InspectionTest, TheRangeFollowsTheDataAndIgnoresWhatWasNeverWritten) {
  run("alloc a --type float2 --shape 4 --values 1,10,2,nan");
  EXPECT_EQ(std::pair(picture("a").scale().low(), picture("a").scale().high()),
            std::pair(1.0, 2.0));
  EXPECT_EQ(picture("a").statistics().unwritten, 2);
  run("set a --at 3 --value 5,20");
  EXPECT_EQ(picture("a").scale().high(), 5);
  run("display a --lane y");
  EXPECT_EQ(picture("a").scale().high(), 20);
  EXPECT_EQ(picture("a").histogram(engine()).bins.back(), 1);
}

RUN_ON_EACH_DEVICE(InspectionTest);

}  // namespace
}  // namespace gridscope
