// Lists of voxels, users' hash tables, and grids through series and reloads.
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class ListTest : public CommandTest {
 protected:
  void write(const std::string& file, const std::string& type, const std::string& shape,
             const std::string& values) {
    run(fmt::format("alloc made --type {} --shape {} --values={}\nexport made {}\nfree made", type,
                    shape, values, file));
  }
  // Step n has the voxels from x = n to 2n, which hold 10n + x.
  void write_step(int step, const std::string& ending) {
    std::vector<int> coordinates;
    std::vector<int> values;
    for (int x = step; x <= 2 * step; ++x) {
      coordinates.insert(coordinates.end(), {x, 0, 0});
      values.push_back(10 * step + x);
    }
    write("at" + ending, "int", fmt::format("{},3", values.size()),
          fmt::to_string(fmt::join(coordinates, ",")));
    write("value" + ending, "float", std::to_string(values.size()),
          fmt::to_string(fmt::join(values, ",")));
  }
  Json changes() {
    const Json stats = run("grid stats");
    return {stats["active_voxels"], stats["new_blocks"], stats["kept_blocks"],
            stats["freed_blocks"]};
  }
};

TEST_P(ListTest, VoxelsHaveColumnsBatchesAndFeatures) {
  run("alloc at --type int --shape 3,4 --values=0,5,6,7,0,-1,2,3,1,5,6,7");
  run("alloc features --type half --shape 3,2 --values=1,2,0,0,5,6");
  EXPECT_EQ(run("grid new g --voxels at --nodes features")["columns"], "b,z,y,x");
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_EQ(run("grid node --at=7,6,5")["value"], Json({1, 2}));
  EXPECT_EQ(run("grid node --at=3,2,-1")["active"], true);
  EXPECT_EQ(run("grid node --at=0,0,0")["active"], false);
  const Json stats = run("grid stats");
  EXPECT_EQ(Json({stats["active_voxels"], stats["min"], stats["max"]}),
            Json({2, {3, 2, -1}, {7, 6, 5}}));
  run("grid set --batch 1 --columns 'B, x, y, z'\ngrid display --nodes value.1\nsave a.gscap\nload "
      "a.gscap");
  EXPECT_EQ(run("grid node --at=5,6,7")["value"], Json({5, 6}));
  EXPECT_TRUE(refused("grid set --batch 2", {"none of the 3 rows"}));
  EXPECT_TRUE(refused("grid set --columns x,y,z", {"4 columns"}));
  EXPECT_TRUE(refused("grid set --columns x,x,y,z", {"--columns"}));
  run("grid new all --voxels at --nodes features --columns _,z,y,x");
  EXPECT_EQ(finding_kinds(), Words{"duplicate-voxel"});
  run("alloc last --type longlong --shape 2,4 --values=9,8,7,0,3,4,5,0");
  EXPECT_EQ(run("grid new other --voxels last --nodes features")["columns"], "x,y,z,b");
}

TEST_P(ListTest, AUsersTableHasItsOwnLoadClustersAndFindings) {
  run("alloc keys --type int --shape 6,3 --values=0,0,0,-1,-1,-1,-1,2,0,-1,-1,-1,4,4,4,7,0,0");
  run("alloc slots --type int --shape 6 --values=2,-1,0,-1,1,3");
  run("alloc nodes --type float --shape 4,8\nmemset nodes --value 0\ngrid new g --hash keys "
      "--hash-slots slots --nodes nodes");
  const Json stats = run("grid stats");
  EXPECT_EQ(Json({stats["hash_table"], stats["hash_capacity"], stats["hash_keys"],
                  stats["clusters"], stats["longest_cluster"]}),
            Json({"user", 6, 4, 2, 3}));
  const Json block = run("grid block --at=-1,2,0");
  EXPECT_EQ(Json({block["hash_slot"], block["physical"]}), Json({2, 0}));
  EXPECT_EQ(run("grid select --hash-slot 4")["block"], Json({4, 4, 4}));
  EXPECT_EQ(finding_kinds(), Words());
  run("alloc blocks --type int --shape 4,3 --values=-1,2,0,4,4,4,0,0,0,9,9,9");
  run("free g\ngrid new g --blocks blocks --hash keys --hash-slots slots --nodes nodes");
  EXPECT_EQ(finding_kinds(), (Words{"missing-key", "stale-key"}));
  run("set keys --at 5,0 --value 0\nset slots --at 4 --value 2");
  EXPECT_EQ(finding_kinds(), (Words{"duplicate-key", "wrong-slot", "missing-key"}));
}

TEST_P(ListTest, PackedKeysAreReadByTheirBits) {
  run("alloc nodes --type float --shape 4,8\nmemset nodes --value 0");
  run(fmt::format("alloc keys --type uint --shape 4 --values=4294967295,{},4294967295,43",
                  513 << 20 | 510 << 10 | 515));
  run("grid new biased --hash keys --nodes nodes --key-bits z10,y10,x10 --key-bias 512");
  EXPECT_EQ(run("grid block --grid biased --at=1,-2,3")["hash_slot"], 1);
  run("grid new curve --hash keys --nodes nodes --key-bits morton --key-bias 0");
  EXPECT_EQ(run("grid block --grid curve --at=3,1,2")["hash_slot"], 3);  // 43 is 101 011
  EXPECT_TRUE(
      refused("grid new a --hash keys --nodes nodes --key-bits x21,y21,z21", {"63 bits", "32"}));
}

TEST_P(ListTest, AGridFollowsTwoSeriesInNaturalOrder) {
  for (const int step : {10, 2, 1}) write_step(step, fmt::format("_{}.npy", step));
  run("reset");
  const Json events = run("open 'at_*.npy' --series")["events"];
  EXPECT_EQ(run("open 'value_*.npy' --as values --series")["events"], events);
  run("grid new g --voxels at --nodes values");
  for (const bool is_loaded : {false, true}) {
    EXPECT_EQ(changes(), Json({11, 11, 0, 3}));
    run("seek -1");
    EXPECT_EQ(changes(), Json({3, 2, 1, 1}));
    EXPECT_EQ(run("info at")["shape"], Json({3, 3}));
    EXPECT_EQ(run("grid node --at=2,0,0")["value"], 22);
    EXPECT_EQ(run("grid node --at=2,0,0 --previous")["value"], 12);
    run("seek -1");
    EXPECT_EQ(changes(), Json({2, 2, 0, 0}));
    EXPECT_EQ(finding_kinds(), Words());
    run(is_loaded ? "seek end" : "save a.gscap\nload a.gscap\nseek end");
  }
}

TEST_P(ListTest, ASeriesIsReadOnDemandAndSearchedInEachShape) {
  write("a1.npy", "float", "2", "1,2");
  write("a2.npy", "float", "4", "1,2,3,nan");
  write("a3.npy", "float", "1", "5");
  run("open 'a?.npy' --series");
  EXPECT_EQ(run("first a --where nan")["index"], Json({3}));
  std::filesystem::remove(folder.path() / "a1.npy");
  run("seek -1");
  EXPECT_TRUE(refuses([&] { run("get a --at 0"); }, {"a1.npy", "has changed or gone"}));
  run("seek 3");
  write("a4.npy", "int", "1", "5");
  EXPECT_TRUE(refused("open 'a?.npy' --as b --series", {"a4.npy", "only the extents may change"}));
  EXPECT_TRUE(refused("open 'b*.npy' --series", {"no file matches"}));
}

TEST_P(ListTest, AGridFollowsAReloadThatChangesItsCount) {
  write_step(1, ".npy");
  run("open at.npy\nopen value.npy\ngrid new g --voxels at --nodes value");
  EXPECT_TRUE(refused("grid stats --previous", {"no previous grid"}));
  const EventId before = workspace().present();
  write_step(2, ".npy");
  run("reload at\nreload value");
  EXPECT_EQ(changes(), Json({3, 2, 1, 1}));
  EXPECT_EQ(run("grid node --at=2,0,0 --previous")["value"], 12);
  EXPECT_EQ(finding_kinds(), Words());
  run(fmt::format("seek {}", before));
  EXPECT_EQ(run("grid node --at=1,0,0")["value"], 11);
}

RUN_ON_EACH_DEVICE(ListTest);

}  // namespace
}  // namespace gridscope
