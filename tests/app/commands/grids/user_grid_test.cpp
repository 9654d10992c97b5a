#include <fmt/ranges.h>

#include <numeric>

#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class UserGridTest : public CommandTest {
 protected:
  // An array whose scalars count up from 0.
  void counting(const std::string& name, const std::string& type, const std::string& shape,
                int scalars) {
    std::vector<int> values(scalars);
    std::iota(values.begin(), values.end(), 0);
    run(fmt::format("alloc {} --type '{}' --shape {} --values {}", name, type, shape,
                    fmt::join(values, ",")));
  }
  void flat_grid() {
    run("alloc keys --type int --shape 3,2 --values=0,0,-1,2,5,-7");
    counting("pool", "float", "3,2,3", 18);
    run("grid new g --blocks keys --nodes pool --cell 0.5");
  }
  std::string finding() { return run("findings")["findings"].at(0)["message"]; }
};

TEST_P(UserGridTest, FindsANodeOfABlockWithUnequalSides) {
  flat_grid();
  const Json node = run("grid node --at=-1,5");
  EXPECT_EQ(node["block"], Json({-1, 2}));
  EXPECT_EQ(node["offset"], Json({2, 1}));
  EXPECT_EQ(node["header"], 1);
  EXPECT_EQ(node["physical"], 11);
  EXPECT_EQ(node["value"], 11);
  EXPECT_EQ(node["position"], Json({-0.5, 2.5}));
  EXPECT_EQ(node["addresses"][0]["offset"], run("get pool --at 1,1,2")["offset"]);
  EXPECT_EQ(run("grid node --at=3,0")["active"], false);
  const Json stats = run("grid stats");
  EXPECT_EQ(stats["active_blocks"], 3);
  EXPECT_EQ(stats["mass"], 17 * 18 / 2);
  EXPECT_EQ(stats["block_size"], Json({3, 2}));
  EXPECT_TRUE(finding_kinds().empty());
}

TEST_P(UserGridTest, ReadsEachShapeOfPool) {
  run("alloc keys --type int3 --shape 2 --values=0,0,0,-1,0,0");
  struct Case {
    std::string type, shape;
    int scalars;
    std::string flags, field;
    Json expected;  // at offset 1, 1, 0 of the second block
  };
  const std::vector<Case> cases{
      {"double", "2,2,2,2", 16, "", "value", 11},
      {"short", "2,2,2,2", 16, "--x-slowest", "value", 14},
      {"half", "2,8", 16, "", "value", 11},
      {"uchar", "16", 16, "--block 2", "value", 11},
      {"float", "2,2,2,2,3", 48, "", "value", {33, 34, 35}},
      {"float", "2,8,2", 32, "", "value", {22, 23}},
      {"float2", "2,8", 32, "", "value", {22, 23}},
      {"struct { char active; float3 v; float mass; }", "2,8", 80, "", "field_active", 55},
      {"struct { float mass[8]; int2 v[8]; int age; }", "2", 50, "", "v", {39, 40}},
  };
  for (const Case& one : cases) {
    counting("pool", one.type, one.shape, one.scalars);
    run("grid new g --blocks keys --nodes pool " + one.flags);
    EXPECT_EQ(run("grid node --at=-1,1,0")[one.field], one.expected) << one.type << one.shape;
    run("free g\nfree pool");
  }
}

TEST_P(UserGridTest, FollowsPitchSlotsAndLongIntegers) {
  run("alloc keys --type longlong --shape 2,3 --values=4,4,1,0,0,0\n"
      "alloc pool --type longlong --shape 2,2,2 --pitch 64 --values "
      "0,0,0,0,0,0,9007199254740993,0\n"
      "grid new g --blocks keys --nodes pool --dim 2");
  const Json node = run("grid node --at 8,9");
  EXPECT_EQ(node["header"], 0);
  EXPECT_EQ(node["value"].get<int64_t>(), 9007199254740993);
  EXPECT_EQ(node["addresses"][0]["offset"], 3 * 64);
  EXPECT_EQ(run("grid select --pool-slot 1")["block"], Json({4, 4}));
}

TEST_P(UserGridTest, JoinsPoolsThatEachHoldAField) {
  flat_grid();
  counting("v", "float", "3,2,3,2", 36);
  counting("mass", "short", "3,2,3", 18);
  counting("small", "short", "2,2,3", 12);
  EXPECT_EQ(run("grid new h --blocks keys --nodes v,mass")["fields"], Json({"mass", "v"}));
  const Json node = run("save h.gscap\nload h.gscap\ngrid node --at=-1,5 --grid h");
  EXPECT_EQ(node["mass"], 11);
  EXPECT_EQ(node["v"], Json({22, 23}));
  EXPECT_EQ(node["addresses"][0]["offset"], 88);
  EXPECT_EQ(node["addresses"][1]["offset"], 22);
  EXPECT_TRUE(refused("free mass", {"grid 'h'"}));
  EXPECT_TRUE(refused("grid new i --blocks keys --nodes v,small", {"3 slots", "2 slots"}));
  EXPECT_TRUE(refused("grid new i --blocks keys --nodes v,v", {"once"}));
  EXPECT_TRUE(refused("grid new i --blocks keys --nodes ''", {"needs an array"}));
}

TEST_P(UserGridTest, FindingsFollowTheArrays) {
  flat_grid();
  run("set keys --at 2,0 --value=-1\nset keys --at 2,1 --value 2");
  EXPECT_EQ(finding_kinds(), Words{"duplicate-block"});
  EXPECT_NE(finding().find("rows 1 and 2 both hold block (-1, 2)"), std::string::npos) << finding();
  run("undo");
  EXPECT_TRUE(finding_kinds().empty());
  EXPECT_EQ(run("grid block --at=-1,-7")["header"], 2);
}

TEST_P(UserGridTest, BadRowsAreFindingsAndAreNeverRead) {
  run("alloc keys --type int --shape 6,3 --values=0,0,0,1,0,2,2,0,-1,3,0,0,4,0,1");
  counting("pool", "float", "2,4,4", 32);
  run("grid new g --blocks keys --nodes pool --dim 2");
  EXPECT_EQ(finding_kinds(), (Words{"slot-out-of-range", "block-out-of-range", "shared-slot"}));
  EXPECT_NE(finding().find("row 1 needs slot 2, but the pool has 2 slots (2 of 6 rows)"),
            std::string::npos)
      << finding();
  const Json block = run("grid block --at 1,0");
  EXPECT_EQ(block["active"], true);
  EXPECT_TRUE(block["physical"].is_null());
  EXPECT_EQ(run("grid stats")["blocks_with_mass"], 3);
}

TEST_P(UserGridTest, SurvivesSavingWithItsDisplayAndSelection) {
  flat_grid();
  run("grid display --blocks header --nodes off\ngrid select --node=-1,5\nsave g.gscap\nfree "
      "g\nload g.gscap");
  EXPECT_EQ(run("list")["grids"], Json({"g"}));
  EXPECT_EQ(run("grid select")["value"], 11);
  EXPECT_EQ(run("grid display")["blocks"], "header");
}

TEST_P(UserGridTest, RefusesWhatMakesNoGrid) {
  EXPECT_TRUE(refused("grid stats", {"no grid", "sim new"}));
  flat_grid();
  EXPECT_TRUE(refused("grid new h --blocks pool --nodes pool", {"integers", "float"}));
  EXPECT_TRUE(refused("grid new h --blocks keys --nodes pool --dim 3", {"no pool of 3D blocks"}));
  EXPECT_TRUE(
      refused("grid new h --blocks keys --nodes pool --block 4", {"[3, 2, 3]", "16 nodes"}));
  EXPECT_TRUE(refused("grid new h --blocks keys --nodes pool --block 0", {"1 to 512"}));
  EXPECT_TRUE(refused("grid new h --blocks keys --nodes pool --cell 0", {"--cell is 0"}));
  EXPECT_TRUE(refused("grid new g --blocks keys --nodes pool", {"'g'"}));
  EXPECT_TRUE(refused("grid new grid --blocks keys --nodes pool", {"'grid'"}));
  EXPECT_TRUE(refused("free pool", {"grid 'g'"}));
  EXPECT_TRUE(refused("grid block --at 1,2,3", {"2D", "not 3"}));
  EXPECT_TRUE(refused("grid display --nodes valeu", {"did you mean 'value'"}));
  EXPECT_TRUE(refused("grid display --arrows value", {"scalar"}));
  EXPECT_TRUE(refused("grid stats --previous", {"only a simulation"}));
}

TEST_P(UserGridTest, PicksANodeByPixel) {
  flat_grid();
  run("show g\ncamera --center=-0.5,2.5 --zoom 100");
  const Json picked = run("grid pick --at 50,100 --size 200x200");
  EXPECT_EQ(picked["selected"], "node");
  EXPECT_EQ(picked["value"], 10);
  EXPECT_EQ(run("grid pick --at 199,0 --size 200x200")["selected"], "nothing");
}

RUN_ON_EACH_DEVICE(UserGridTest);

}  // namespace
}  // namespace gridscope
