// Grids in recordings: those that a program shows, and NanoVDB buffers that it only holds.
#include "app/files/array_file.hpp"
#include "tests/app/record/received.hpp"
#include "tests/app/record/recorded.hpp"

namespace gridscope::record {
namespace {

using RecordedGrids = Recorded;

TEST_P(RecordedGrids, AreShownByStepsOrFoundByTheirMagic) {
  run(fmt::format("open {} --as slope\nexport slope.buffer slope.raw",
                  quote(fixture_path("grids/slope.vdb").string())));
  open("grids", "-- example_grids slope.raw");
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_EQ(run("list")["grids"], Json({"front", "slope"}));
  const Json front = run("grid stats --grid front");
  EXPECT_EQ(Json({front["active_blocks"], front["new_blocks"], front["freed_blocks"]}),
            Json({8, 3, 1}));
  EXPECT_EQ(run("grid node --grid front --at=41,1,-2")["value"], 41);
  EXPECT_EQ(run("grid node --grid slope --at=9,2,-1")["value"], 8);
  EXPECT_EQ(run("grid node --grid slope --at=9,2,-1 --previous")["value"], 4);
  run(fmt::format("seek {}", calls_of("activate").at(1)["event"].get<int>()));
  EXPECT_EQ(run("grid stats --grid front")["active_blocks"], 4);
  run("seek +1");  // the list is cleared, and is no grid until it is shown again
  EXPECT_EQ(finding_kinds(), Words());
}

RUN_ON_EACH_DEVICE(RecordedGrids);

using ReceivedGrids = Received;

TEST_P(ReceivedGrids, ABufferTakesThePlaceOfOneThatIsGone) {
  const ByteSource source =
      *describe_array_file(fixture_path("grids/slope-zip.nvdb")).arrays[0].source;
  std::vector<std::byte> bytes(source.size_bytes);
  source.open()(bytes);
  const auto upload = [&] {
    const uint64_t address = program.allocate(bytes.size() + 1024);
    program.launch("build");
    program.write(address + 512, bytes);
    program.settle();
    return address;
  };
  program.free(upload());
  upload();
  upload();
  open();
  EXPECT_EQ(run("list")["grids"], Json({"slope", "slope@2"}));
  EXPECT_EQ(run("grid stats --grid slope")["kept_blocks"], 12);
  EXPECT_EQ(run("info alloc1")["offset"], 0);
  EXPECT_EQ(run("reveal")["name"], "slope");
  EXPECT_EQ(run("grid node --at=9,2,-1")["value"], 4);
}

TEST_P(ReceivedGrids, VoxelsKeepTheirColumnsAndBadOnesAreNamed) {
  const uint64_t coordinates = program.allocate(32);
  const uint64_t features = program.allocate(8);
  program.launch("make");
  program.write(coordinates,
                std::as_bytes(std::span<const int32_t>(std::array{0, 1, 2, 3, 0, 4, 5, 6})));
  program.write(features, Floats{10, 20});
  program.settle();
  program.send(Shown{"cloud.blocks", "int", coordinates, {2, 4}});
  program.send(Shown{"cloud.nodes", "float", features, {2}});
  program.send(GridShown{"cloud", "b,z,y,x", std::bit_cast<uint64_t>(1.0)});
  program.send(GridShown{"other", "", std::bit_cast<uint64_t>(1.0)});
  open();
  EXPECT_EQ(run("grid node --grid cloud --at=6,5,4")["value"], 20);
  EXPECT_EQ(finding_kinds(), Words{"not-shown"});
}

RUN_ON_EACH_DEVICE(ReceivedGrids);

}  // namespace
}  // namespace gridscope::record
