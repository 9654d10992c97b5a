// Making arrays, and reading their elements and bytes.
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class Allocations : public CommandTest {};
RUN_ON_EACH_DEVICE(Allocations);

TEST_P(Allocations, PitchedRowsLeaveTheirPaddingUnwritten) {
  const Json info = run("alloc a --type ushort --shape 3,2 --pitch 6 --values 1,2,3");
  EXPECT_EQ(info["strides"], (Json{6, 2}));
  EXPECT_EQ(run("bytes a")["hex"],
            "01000200cdcd"
            "0300cdcdcdcd"
            "cdcdcdcdcdcd");
  const Json third = run("get a --at 1,0");
  EXPECT_EQ(third["value"], Json{3});
  EXPECT_EQ(third["offset"], 6);
  EXPECT_EQ(third["written"], true);
  EXPECT_EQ(third["writer"], 2);
  EXPECT_EQ(run("get a --at 1,1")["written"], false);
  EXPECT_EQ(run("select a --offset 4")["index"], nullptr);
}

TEST_P(Allocations, AnAutomaticPitchIsTheDrivers) {
  EXPECT_EQ(run("alloc a --type float --shape 2,3,129 --pitch auto")["strides"],
            (Json{3072, 1024, 4}));
}

TEST_P(Allocations, AViewReadsTheSameBytesBackwards) {
  run("alloc a --type uchar --shape 4 --values 1,2,3,4");
  run("view b --of a --type uchar --shape 4 --strides=-1 --offset 3");
  run("view c --of b --type uchar --shape '' --offset=-1");
  EXPECT_EQ(run("get b --at 0")["value"], Json{4});
  EXPECT_EQ(run("get c")["value"], Json{3});
  run("set b --at 3 --value 9");
  EXPECT_EQ(run("bytes a --count 2")["hex"], "0902");
}

TEST_P(Allocations, BadInputIsRefusedWithItsNumbers) {
  run("alloc a --type float --shape 4,4");
  EXPECT_TRUE(refused("alloc a --type int --shape 1", {"'a' is taken"}));
  EXPECT_TRUE(refused("alloc b --type float --shape 4,4 --pitch 12", {"12", "16"}));
  EXPECT_TRUE(refused("alloc b --type uchar --shape 2 --values 1,256", {"256"}));
  EXPECT_TRUE(refused("alloc b --type uchar --shape 2 --values 1,2,3", {"3 scalars", "holds 2"}));
  EXPECT_TRUE(refused("alloc b --type double --shape 1000000,1000000", {"does not fit"}));
  EXPECT_TRUE(refused("view b --of a --type float --shape 17", {"68", "64"}));
  EXPECT_TRUE(refused("get a --at 4,0", {"4"}));
  EXPECT_TRUE(refused("get b --at 0", {"no array named 'b'"}));
  EXPECT_TRUE(refused("bytes a --offset 60 --count 5", {"64 bytes has 4"}));
}

}  // namespace
}  // namespace gridscope
