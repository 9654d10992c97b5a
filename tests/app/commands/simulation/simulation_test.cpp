// The `sim` commands: setting a scene up, stepping it, and going back.
#include "app/workspace/simulation/simulation_state.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class Sim : public CommandTest {
 protected:
  void drop_square() {
    run("sim new --dim 2 --cell 0.02 --gravity=0,-10 --dt 5e-4\n"
        "sim material jelly --model corotated --density 1000 --young 2e4 --color 40C0ff\n"
        "sim plane --point=0,-0.1 --normal=0,2 --boundary slip --name floor\n"
        "sim box --material jelly --min=-0.05,-0.05 --max=0.05,0.05 --velocity=0.5,0");
  }
  ChunkHash hash_of_array(const std::string& name) {
    const Allocation& allocation = workspace().allocation_of(workspace().arrays.at(name));
    return hash_of(
        engine().read({.allocation = allocation.id, .layout = Layout::dense(1, Index{0})},
                      {0, allocation.size_bytes}));
  }
  int64_t count(const std::string& key) { return run("sim stats").at(key); }
};

TEST_P(Sim, ABoxFallsFreely) {
  drop_square();
  run("sim step --substeps 100\n"
      "expect particles == 100\n"
      "expect mass == 10 --within 1e-5\n"
      "expect time == 0.05 --within 1e-12\n"
      "expect center_of_mass == 0.025,-0.012625 --within 1e-6\n"
      "expect momentum == 5,-5 --within 1e-4");
  EXPECT_EQ(run("sim step --seconds 0.01")["substeps"], 120);
  EXPECT_EQ(run("sim set --frame 0.005\nsim step --frames 3")["substeps"], 150);
  EXPECT_EQ(run("sim series")["time"].size(), 6);
  EXPECT_EQ(finding_kinds(), Words{});
  EXPECT_EQ(workspace().panes.front().subject, "grid");
}

TEST_P(Sim, EachStepIsOneEventAndResetGridIsAMemset) {
  drop_square();
  const EventId before = workspace().present();
  run("sim step --substeps 50");
  EXPECT_EQ(workspace().present(), before + 1);
  EXPECT_EQ(run("sim step --kernels 1")["next_stage"], "reset_grid");
  const int64_t blocks = run("sim step --kernels 1")["active_blocks"];
  const Event& clear = *workspace().events.back();
  EXPECT_EQ(clear.kind, EventKind::memset);
  ASSERT_EQ(clear.accesses.size(), 2);
  EXPECT_EQ(clear.accesses[0].footprint.width_bytes, blocks * 16 * 16);
  for (const Access& access : clear.accesses) {
    const auto bytes =
        engine().read({.allocation = access.allocation, .layout = Layout::dense(1, Index{0})},
                      {0, access.footprint.width_bytes});
    EXPECT_EQ(std::ranges::count(bytes, std::byte{0}), std::ssize(bytes));
  }
  EXPECT_EQ(run("sim step --kernels 5")["substeps"], 51);
  EXPECT_GT(run("sim stages")["stages"][4]["milliseconds"], 0);
  EXPECT_EQ(finding_kinds(), Words{});
}

TEST_P(Sim, ItsTablesAreArraysThatFollowTheirGrowth) {
  drop_square();
  run("sim step --substeps 1");
  const Json small = run("info grid.next.nodes")["shape"];
  run("sim box --material jelly --min=0.2,0 --max=1.4,0.6\nsim step --substeps 1");
  EXPECT_GT(run("info grid.next.nodes")["shape"][0], small[0]);
  run("view masses --of grid.next.nodes --type float --shape 1024 --strides 16 --offset 12");
  EXPECT_GT(run("stats masses")["max"], 0);
  EXPECT_TRUE(refused("free grid.next.hash", {"belongs to 'grid'"}));
  run("undo\nundo\nundo");
  EXPECT_EQ(run("info grid.next.nodes")["shape"], small);
  EXPECT_EQ(run("free grid\nlist")["arrays"], Json::array());
  EXPECT_EQ(run("undo\nsim stats")["substeps"], 1);
}

TEST_P(Sim, UndoAndSeekBringBackEveryBit) {
  drop_square();
  const Json stats = run("sim step --substeps 300");
  const EventId event = workspace().present();
  const ChunkHash particles = hash_of_array("grid.particles");
  const ChunkHash nodes = hash_of_array("grid.next.nodes");
  const Json later = run("sim set --gravity=3,0\nsim step --substeps 40");
  run(fmt::format("seek {}", event));
  EXPECT_EQ(run("sim stats"), stats);
  EXPECT_EQ(hash_of_array("grid.next.nodes"), nodes);
  run("seek 1");
  EXPECT_TRUE(refused("sim stats", {"does not exist yet"}));
  EXPECT_EQ(run("seek end\nsim stats"), later);
  run("undo\nundo");
  EXPECT_EQ(run("sim settings")["gravity"], Json({0, -10}));
  EXPECT_EQ(hash_of_array("grid.particles"), particles);
  EXPECT_EQ(run("redo\nredo\nsim stats"), later);
}

TEST_P(Sim, SteppingBackKeepsTheSettingsAndGoesOnFromThere) {
  drop_square();
  run("sim step --substeps 10\nsim step --substeps 10\nsim step --kernels 3");
  EXPECT_EQ(run("sim back")["next_stage"], "activate_blocks");
  EXPECT_EQ(run("sim back")["substeps"], 10);
  EXPECT_EQ(run("sim step --substeps 1")["substeps"], 11);
  EXPECT_TRUE(refused("sim back --steps 3", {"holds 2 earlier states"}));
  run("sim set --gravity=0,0\nsim back --start");
  EXPECT_TRUE(refused("sim back", {"at its start"}));
  run("sim step --substeps 20\nexpect momentum.1 == 0 --within 1e-5");
  EXPECT_EQ(run("sim series")["time"].size(), 2);
}

TEST_P(Sim, HistoryStaysInItsBudgetAndKeepsTheStart) {
  drop_square();
  run("history --snapshot-budget 500000\nsim step --substeps 2");
  const EventId early = workspace().present();
  run("repeat 20 sim step --substeps 2");
  EXPECT_LE(run("history")["snapshot_bytes"], 500000);
  EXPECT_EQ(finding_kinds(), Words{});
  EXPECT_TRUE(refused(fmt::format("seek {}", early), {"no longer holds", "--snapshot-budget"}));
  EXPECT_EQ(run("sim back")["substeps"], 40);
  EXPECT_EQ(run("sim back --start")["substeps"], 0);

  run("history --snapshot-budget 0\nsim step --substeps 3\nsim set --dt 0\nundo");
  EXPECT_TRUE(refused("seek 1", {"leaving the present"}));
  EXPECT_TRUE(refused("sim box --material jelly --min=1e9,0 --max=2e9,1", {"limit"}));
  EXPECT_EQ(run("sim step --substeps 1")["substeps"], 4);
}

TEST_P(Sim, PlayingExtendsOneEventAndThinsItsPlots) {
  run("sim new --dim 2 --cell 1 --dt 0.01 --frame 0.01\nhistory --snapshot-budget 1000000\nplay");
  const EventId before = workspace().present();
  run("repeat 2100 sim step --frames 1");
  EXPECT_EQ(workspace().present(), before + 1);
  EXPECT_LT(course_of(workspace()).size(), 1200);
  EXPECT_EQ(run("sim back")["substeps"], 2099);
  EXPECT_FALSE(workspace().playing);
}

TEST_P(Sim, ACaptureHoldsTheRunAndItsPast) {
  drop_square();
  run("sim collider polyline --points=0,-0.1,0.2,-0.05 --friction 0.2\nsim step --substeps 200");
  const EventId event = workspace().present();
  const Json earlier = run("sim stats");
  const Json saved = run("sim step --kernels 40");
  const Json settings = run("sim settings");
  const ChunkHash particles = hash_of_array("grid.particles");
  const double next = run("save run.gscap\nsim step --substeps 30")["center_of_mass"][1];
  EXPECT_EQ(run("reset\nload run.gscap\nsim stats"), saved);
  EXPECT_EQ(run("sim settings"), settings);
  EXPECT_EQ(settings["materials"][0]["color"], "40c0ff");
  EXPECT_EQ(hash_of_array("grid.particles"), particles);
  EXPECT_EQ(run(fmt::format("seek {}\nsim stats", event)), earlier);
  EXPECT_NEAR(run("sim step --substeps 30")["center_of_mass"][1], next, 1e-6);
}

TEST_P(Sim, TheSwitchesSkipTheirKernels) {
  drop_square();
  EXPECT_EQ(run("sim step --substeps 3")["collider_queries"], 0);
  const Json uncached = run("sim set --copy-grid-projection-data off\nsim step --substeps 3");
  EXPECT_EQ(uncached["collider_queries"], 16 * uncached["active_blocks"].get<int>());
  run("sim set --copy-grid-projection-data on\nsim collider set floor --position=0,-0.2");
  EXPECT_GT(run("sim step --substeps 1")["collider_queries"], 0);
  run("sim set --reset-grid off");
  EXPECT_EQ(finding_kinds(), Words{"recycled-block"});
}

TEST_P(Sim, WhatGoesWrongInARunIsAFinding) {
  drop_square();
  run("sim set --dt 0.05\nsim step --substeps 200");
  EXPECT_EQ(finding_kinds(), (Words{"unstable-dt", "failed-particles"}));
  EXPECT_EQ(count("particles"), 100);
  run("save blown.gscap\nload blown.gscap");
  EXPECT_GT(count("failed"), 0);

  drop_square();
  EXPECT_EQ(finding_kinds(), Words{});
  run("sim box --material jelly --min=0.2,0 --max=1.4,0.6");
  run(fmt::format("sim set --memory-limit {}", count("device_bytes")));
  const std::string stopped = run("sim step --substeps 5")["stopped"];
  EXPECT_NE(stopped.find("memory limit"), std::string::npos);
  EXPECT_EQ(finding_kinds(), Words{"step-stopped"});
  EXPECT_EQ(run("sim set --memory-limit 0\nsim step --substeps 5")["substeps"], 5);
}

TEST_P(Sim, AMaterialNamesTheFlagsThatItsModelIgnores) {
  drop_square();
  const Json water = run("sim material water --model fluid --young 3e4 --poisson 0 --hardening 2");
  EXPECT_EQ(water["bulk"], 1e4);
  EXPECT_EQ(water["ignored"], Json::array({"--hardening"}));
}

TEST_P(Sim, BadInputIsRefusedWithTheFix) {
  EXPECT_TRUE(refused("sim step --substeps 1", {"sim new"}));
  EXPECT_TRUE(refused("sim new --dim 4 --cell 1", {"--dim"}));
  EXPECT_TRUE(refused("sim new --dim 2 --cell 0", {"cell is 0"}));
  EXPECT_TRUE(refused("sim new --dim 2 --cell 1 --dt -1", {"--dt"}));
  drop_square();
  EXPECT_TRUE(refused("sim set --gravity=0,0,-1", {"--gravity"}));
  EXPECT_TRUE(refused("sim material jelly --poisson 0.5", {"poisson is 0.5"}));
  EXPECT_TRUE(refused("sim material jelly --color red", {"six hex digits"}));
  EXPECT_TRUE(refused("sim material jely --young 1", {"new material", "--model"}));
  EXPECT_TRUE(refused("sim box --material jely --min=0,0 --max=1,1", {"jelly"}));
  EXPECT_TRUE(refused("sim box --material jelly --min=0,1 --max=1,0", {"y = 1"}));
  EXPECT_TRUE(refused("sim box --material jelly --min=0,0 --max=1e-4,1", {"no particle"}));
  EXPECT_TRUE(refused("sim box --material jelly --min=0,0 --max=1e6,1e6", {"1e+16 particles"}));
  EXPECT_TRUE(refused("sim plane --point=0,0 --normal=0,0", {"--normal is zero"}));
  EXPECT_TRUE(refused("sim collider set floor --radius 1", {"is a plane"}));
  EXPECT_TRUE(refused("sim step --substeps 1 --seconds 1", {"exactly one"}));
  EXPECT_TRUE(refused("sim step --seconds -1", {"seconds"}));
  EXPECT_EQ(run("sim step --substeps 1")["particles"], 100);
}

RUN_ON_EACH_DEVICE(Sim);

TEST_P(Sim, AStepBySecondsEndsOnTimeFromInsideASubstep) {
  run("sim new --dim 2 --cell 0.1\nsim material m --model corotated\n"
      "sim box --material m --min=0,0 --max=0.4,0.4\nsim step --kernels 2");
  EXPECT_EQ(run("sim step --seconds 1e-5")["time"], 1e-5);
}

}  // namespace
}  // namespace gridscope
