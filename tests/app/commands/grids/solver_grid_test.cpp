#include "gpu/grid/block_key.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class SolverGridTest : public CommandTest {
 protected:
  // 8 cells a side about the origin: 1000 kg, with 1000 / 512 kg on each inner node.
  void cube(const std::string& velocity = "0,0,0") {
    run("sim new --dim 3 --cell 0.125 --gravity=0,0,0 --dt 0.001\n"
        "sim material m --model corotated --density 1000 --young 1000 --poisson 0.3\n"
        "sim box --material m --min=-0.5,-0.5,-0.5 --max=0.5,0.5,0.5 --velocity=" +
        velocity);
  }
  void square() {
    run("sim new --dim 2 --cell 0.125 --gravity=0,0 --dt 0.001\n"
        "sim material m --model corotated --density 1000 --young 1000 --poisson 0.3\n"
        "sim box --material m --min=-0.5,-0.5 --max=0.5,0.5 --velocity=20,0\n"
        "sim plane --point=0,-0.7 --normal=0,1 --boundary slip");
  }
};

TEST_P(SolverGridTest, StatsCountTheBlocksAndTheirMass) {
  cube();
  EXPECT_EQ(run("grid stats")["mass"], 0);
  run("sim step --substeps 1");
  const Json stats = run("grid stats");
  EXPECT_NEAR(stats["mass"].get<double>(), 1000, 1e-2);
  EXPECT_EQ(stats["nodes_with_mass"], 11 * 11 * 11);
  EXPECT_EQ(stats["blocks_with_mass"], 4 * 4 * 4);
  EXPECT_GE(stats["active_blocks"], 64);
  EXPECT_GE(stats["hash_capacity"], 2 * stats["active_blocks"].get<int>());
}

TEST_P(SolverGridTest, IdsLeadToTheBytesOfTheOrdinaryArrays) {
  cube("1,-2,0.5");
  run("sim step --substeps 1");
  const Json node = run("grid node --at=-1,2,-2");
  EXPECT_EQ(node["block"], Json({-1, 0, -1}));
  EXPECT_EQ(node["virtual"], key_of({-1, 0, -1}));
  EXPECT_EQ(node["physical"], node["header"].get<int>() * 64 + 3 + 2 * 4 + 2 * 16);
  EXPECT_NEAR(node["mass"].get<double>(), 1000.0 / 512, 1e-5);
  EXPECT_NEAR(node["velocity"][1].get<double>(), -2, 1e-5);
  EXPECT_NEAR(node["momentum"][0].get<double>(), 1000.0 / 512, 1e-5);
  const Json address = node["addresses"][0];
  const std::string pool = address["array"];
  const Json stored =
      run(fmt::format("view word --of {} --type float --shape 1 --offset {}\nget word --at 0", pool,
                      address["offset"].get<int>() + 12));
  EXPECT_EQ(stored["value"][0], node["mass"]);
  const Json slot = run(fmt::format("get {}hash --at {}", pool.substr(0, pool.rfind("nodes")),
                                    node["hash_slot"].dump()));
  EXPECT_EQ(slot["value"][0], node["virtual"]);
  EXPECT_EQ(slot["value"][1], node["header"]);
  EXPECT_EQ(node["probes"].back(), node["hash_slot"]);

  const Json block = run("grid block --at=-1,0,-1");
  ASSERT_EQ(block["nodes"].size(), 64U);
  EXPECT_EQ(block["nodes"][43]["mass"], node["mass"]);
  EXPECT_EQ(block["physical"], node["header"].get<int>() * 64);
  EXPECT_EQ(run("grid block --at=9,9,9")["active"], false);
  EXPECT_EQ(run("grid block --at=99999999,0,0")["active"], false);
}

TEST_P(SolverGridTest, ShowsResetAndThenTheCopy) {
  square();
  run("sim step --substeps 2");
  const Json before = run("grid node --at=0,-4");
  EXPECT_EQ(before["projection_status"], "outside");
  run("sim step --kernels 2");
  const Json cleared = run("grid node --at=0,-4");
  EXPECT_EQ(cleared["projection_status"], "not-computed");
  EXPECT_EQ(cleared["mass"], 0);
  EXPECT_EQ(run("grid node --at=0,-4 --previous")["mass"], before["mass"]);
  run("sim step --kernels 1");
  const Json copied = run("grid node --at=0,-4");
  EXPECT_EQ(copied["prev_mass"], before["mass"]);
  EXPECT_EQ(copied["collision_normal"], Json({0, 1}));
  EXPECT_EQ(copied["projection_scaled_dir"], before["projection_scaled_dir"]);
}

TEST_P(SolverGridTest, AStencilReproducesItsParticle) {
  cube("3,1,-2");
  run("sim step --substeps 3");
  const Json particle = run("grid particle 77");
  ASSERT_EQ(particle["stencil"].size(), 27U);
  double total = 0;
  double x = 0;
  for (const Json& tap : particle["stencil"]) {
    total += tap["weight"].get<double>();
    x += tap["weight"].get<double>() * tap["node"][0].get<int>() * 0.125;
  }
  EXPECT_NEAR(total, 1, 1e-6);
  EXPECT_NEAR(x, particle["position"][0].get<double>(), 1e-6);
  EXPECT_TRUE(refused("grid particle 4096", {"0 to 4095"}));
}

TEST_P(SolverGridTest, TheSelectionFollowsItsSubject) {
  square();
  run("sim step --substeps 1");
  const Json start = run("grid select --particle 100");
  run("sim step --substeps 100");
  const Json later = run("grid select");
  EXPECT_EQ(later["id"], 100);
  EXPECT_NEAR(later["position"][0].get<double>(), start["position"][0].get<double>() + 2, 1e-3);
  EXPECT_NE(later["home"], start["home"]);

  EXPECT_EQ(run("grid select --block 7,0")["active"], false);
  run("sim step --substeps 80");
  const Json block = run("grid select");
  EXPECT_EQ(block["active"], true);
  EXPECT_EQ(run("grid select --hash-slot " + block["hash_slot"].dump())["block"], Json({7, 0}));
}

TEST_P(SolverGridTest, ASliceGoesThroughTheSelection) {
  cube();
  run("sim step --substeps 1\ngrid select --node=1,-3,2");
  EXPECT_EQ(run("grid display --slice y --nodes velocity.y")["slice_at"], -3);
  EXPECT_EQ(run("grid display --slice-at 5")["nodes"], "velocity.y");
  EXPECT_EQ(run("grid display --reset")["slice"], "off");
  EXPECT_TRUE(refused("grid display --nodes velocity.w", {"no field", "prev_mass"}));
}

TEST_P(SolverGridTest, CountsTheBlocksThatCameAndWent) {
  square();
  int64_t active = 0;
  int64_t freed = 0;
  for (int substep = 0; substep < 40; ++substep) {
    const Json stats = run("sim step --substeps 1\ngrid stats");
    active += stats["new_blocks"].get<int>() - stats["freed_blocks"].get<int>();
    freed += stats["freed_blocks"].get<int>();
    ASSERT_EQ(stats["active_blocks"], active);
  }
  EXPECT_GT(freed, 0);
}

TEST_P(SolverGridTest, FocusPutsTheSelectionUnderTheMiddlePixel) {
  cube();
  run("sim step --substeps 1\nshow grid");
  EXPECT_TRUE(refused("grid focus", {"grid select"}));
  run("grid select --node=2,-3,1\ngrid display --slice z --nodes mass\ngrid focus");
  EXPECT_EQ(run("grid pick --at 150,100 --size 300x200")["node"], Json({2, -3, 1}));
  const Json block = run("grid pick --at 150,100 --size 300x200 --block");
  EXPECT_EQ(block["selected"], "block");
  EXPECT_EQ(block["block"], Json({0, -1, 0}));
}

RUN_ON_EACH_DEVICE(SolverGridTest);

}  // namespace
}  // namespace gridscope
