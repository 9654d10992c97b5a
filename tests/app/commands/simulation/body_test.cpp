// Bodies and colliders from shapes and files, particles to files, and the built-in scenes.
#include <numbers>

#include "app/commands/core/scenes.hpp"
#include "app/files/assets.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

// A unit cube of quads, as a Windows program saves it. Its top is the last line.
constexpr std::string_view cube_obj =
    "# cube\r\n\r\nmtllib absent.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nv 1 1 0\r\n"
    "v 0 0 1\r\nv 1 0 1\r\nv 0 1 1\r\nv 1 1 1\r\n"
    "f 1 3 4 2\r\nf 5 6 8 7\r\nf 1 2 6 5\r\nf 1 5 7 3\r\nf 2 4 8 6\r\nf -6 -2 -1 -5\r\n";

// A tetrahedron of volume 1/6.
constexpr std::string_view corner_ply =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
    "property float z\nelement face 4\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n";

std::string corner_stl() {
  constexpr std::array corners{"0 0 0", "1 0 0", "0 1 0", "0 0 1"};
  std::string text = "solid corner\n";
  for (const auto& [a, b, c] : {std::array{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}) {
    text += fmt::format(
        "facet normal 0 0 0\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet\n",
        corners.at(a), corners.at(b), corners.at(c));
  }
  return text + "endsolid corner\n";
}

class Bodies : public CommandTest {
 protected:
  void start(int dim) {
    run(fmt::format("sim new --dim {} --cell 0.1\nsim material m --model corotated", dim));
  }
};

TEST_P(Bodies, SpheresAndDiscsHaveTheirVolumes) {
  constexpr double pi = std::numbers::pi;
  start(3);
  EXPECT_NEAR(run("sim sphere --material m --center=-3,0,1 --radius 0.5")["volume"], pi / 6, 0.01);
  run("sim stats\nexpect center_of_mass == -3,0,1 --within 1e-5");
  start(2);
  const double area = run("sim sphere --material m --center=0,0 --radius 1 --spin 2")["volume"];
  EXPECT_NEAR(area, pi, 0.03);
  // That of a disc of this area, and h² / 2 for each particle's own spin.
  const double inertia = 1000 * area * (area / pi + 0.1 * 0.1) / 2;
  EXPECT_NEAR(run("sim stats")["angular_momentum"], 2 * inertia, 1e-3 * inertia);
}

TEST_P(Bodies, ClosedMeshesAreFilledToTheirVolume) {
  start(3);
  folder.write("my cubé.OBJ", cube_obj);
  run("sim body 'my cubé.OBJ' --material m --fit 0.5 --center=2,0,-1\n"
      "expect particles == 1000\nexpect closed == true\n"
      "sim stats\nexpect center_of_mass == 2,0,-1 --within 1e-5");
  folder.write("corner.ply", corner_ply);
  folder.write("corner.stl", corner_stl());
  for (const std::string name : {"corner.ply", "corner.stl"}) {
    EXPECT_NEAR(run("sim body " + name + " --material m")["volume"], 1.0 / 6, 0.01 / 6) << name;
  }
  const Json knot = run("sim body " + quote(asset_path("scenes/data/knot.obj").string()) +
                        " --material m --fit 2");
  EXPECT_NEAR(knot["volume"].get<double>() / knot["mesh_volume"].get<double>(), 1, 0.02);
  EXPECT_EQ(finding_kinds(), Words{});
}

TEST_P(Bodies, AnOpenMeshIsSaidToBeOpen) {
  start(3);
  folder.write("cup.obj", cube_obj.substr(0, cube_obj.rfind("f ")));
  const Json cup = run("sim body cup.obj --material m --fit 0.5");
  EXPECT_EQ(cup["particles"], 1000);
  EXPECT_NE(cup["warning"].get<std::string>().find("is open: 4 edges"), std::string::npos);
  EXPECT_EQ(finding_kinds(), Words{"open-mesh"});
  folder.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n");
  EXPECT_TRUE(refused("sim body sheet.obj --material m", {"is open", "no particle"}));
  folder.write("dot.obj", "v 0 0 0\nv 0 0 0\nv 0 0 0\nf 1 2 3\n");
  EXPECT_TRUE(refused("sim body dot.obj --material m", {"degenerate"}));
  start(3);
  EXPECT_EQ(finding_kinds(), Words{});
}

TEST_P(Bodies, ExportedParticlesComeBackInTheOrderOfTheirIds) {
  start(3);
  run("sim box --material m --min=-0.4,0,0 --max=0.4,0.1,0.1 --spin=0,0,3\nsim export start.npy");
  const Json stepped = run("sim step --substeps 40");
  run("sim export a.npy --velocities\nsim export a.PLY\nopen start.npy --as start\n"
      "expect shape == 64,3\nget start --at 1,0\nexpect value.0 == -0.325 --within 1e-7");
  start(3);
  run("sim body a.npy --material m\nsim export b.npy --velocities");
  EXPECT_EQ(folder.read("a.npy"), folder.read("b.npy"));
  EXPECT_NEAR(run("sim stats")["kinetic_energy"], stepped["kinetic_energy"], 1e-9);
  start(3);
  EXPECT_EQ(run("sim body a.PLY --material m\nsim stats")["max"], stepped["max"]);
  EXPECT_TRUE(refused("sim export a.txt", {".npy or .ply"}));
}

TEST_P(Bodies, BadFilesAreRefusedWithTheCause) {
  start(3);
  folder.write("cut.ply", corner_ply.substr(0, corner_ply.size() - 20));
  folder.write("far.ply", std::string(corner_ply.substr(0, corner_ply.size() - 2)) + "9\n");
  folder.write("empty.stl", "");
  folder.write("nan.obj", "v 0 0 0\nv nan 0 0\nv 0 1 1\nf 1 2 3\n");
  folder.write("cube.obj", cube_obj);
  run("alloc a --type float --shape 2,3 --values 0,0,0,1,nan,1\nexport a nan.npy\n"
      "alloc b --type float --shape 2 --values 0,0\nexport b flat.npy");
  EXPECT_TRUE(refused("sim body cut.ply --material m", {"cut.ply", "cut short"}));
  EXPECT_TRUE(refused("sim body far.ply --material m", {"far.ply"}));
  EXPECT_TRUE(refused("sim body empty.stl --material m", {"empty"}));
  EXPECT_TRUE(refused("sim body nan.obj --material m", {"nan"}));
  EXPECT_TRUE(refused("sim body absent.obj --material m", {"absent.obj"}));
  EXPECT_TRUE(refused("sim body nan.npy --material m", {"row 1", "not finite"}));
  EXPECT_TRUE(refused("sim body flat.npy --material m", {"[N, 3]"}));
  EXPECT_TRUE(refused("sim body cube.obj --material m --fit 1e4", {"particles", "limit"}));
}

TEST_P(Bodies, LandOnFlatCollidersFromFilesAsOnAPlane) {
  folder.write("cube.obj", cube_obj);
  folder.write("ground.pgm", "P2 4 2 9\n0 9 9 0\n0 9 9 0\n");
  const auto height_on = [&](const std::string& collider) -> double {
    start(3);
    return run("sim " + collider +
               " --friction 1\nsim material m --model snow\n"
               "sim box --material m --min=0,0.2,0 --max=0.2,0.4,0.2\n"
               "sim step --seconds 0.6")["center_of_mass"][1];
  };
  const double on_plane = height_on("plane --point=0,0,0 --normal=0,1,0");
  EXPECT_GT(on_plane, 0);
  EXPECT_NEAR(height_on("collider mesh cube.obj --fit 2 --center=0,-1,0"), on_plane, 1e-4);
  EXPECT_NEAR(height_on("collider heights ground.pgm --min=-3,-1,-1 --max=3,0,1"), on_plane, 1e-4);
}

TEST_P(Bodies, EverySimulationSceneRunsWithoutFindings) {
  int count = 0;
  for (const SceneFile& scene : list_scenes()) {
    if (scene.group != "Simulation") continue;
    const Json stats = run("scene " + scene.name + "\nsim step --frames 1");
    EXPECT_GT(stats["particles"], 3000) << scene.name;
    EXPECT_EQ(finding_kinds(), Words{}) << scene.name;
    ++count;
  }
  EXPECT_GE(count, 9);
}

RUN_ON_EACH_DEVICE(Bodies);

}  // namespace
}  // namespace gridscope
