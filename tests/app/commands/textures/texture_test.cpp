#include "app/workspace/textures/textures.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class TextureCommands : public CommandTest {
 protected:
  double value(const std::string& line) { return run(line)["value"][0]; }

  void make_levels() {
    for (int level = 0; level < 4; ++level) {
      const std::vector values(8 >> level, level);
      run(fmt::format("alloc l{} --type float --shape {} --values {}", level, values.size(),
                      fmt::join(values, ",")));
    }
  }
};
RUN_ON_EACH_DEVICE(TextureCommands);

TEST_P(TextureCommands, ASampleComesWithItsTapsAndItsIdeal) {
  run("alloc a --type float --shape 2,2 --values 0,1000,0,0");
  run("texture t --of a --resource array --filter linear");
  const Json reply = run("sample t --at=0.8,0.5");
  EXPECT_EQ(reply["value"], Json({300.78125}));
  EXPECT_EQ(reply["model"], reply["value"]);
  EXPECT_NEAR(reply["ideal"][0], 300, 1e-9);
  EXPECT_EQ(reply["source"], device().is_cuda() ? "hardware" : "model");
  ASSERT_EQ(reply["taps"].size(), 4);
  EXPECT_EQ(reply["taps"][1]["index"], Json({0, 1}));
  EXPECT_EQ(reply["taps"][1]["weight"], 77.0 / 256);
  EXPECT_EQ(reply["taps"][1]["value"], Json({1000.0}));
  EXPECT_TRUE(finding_kinds().empty());
}

TEST_P(TextureCommands, WrapNeedsNormalisedCoordinates) {
  run("alloc a --type float --shape 4 --values 10,20,30,40");
  EXPECT_EQ(run("texture t --of a --resource array --address wrap")["effective"]["address"],
            "clamp");
  EXPECT_EQ(value("sample t --at=4.5"), 40);
  EXPECT_EQ(finding_kinds(), Words{"ignored-setting"});
  EXPECT_EQ(run("sampler t --normalized-coords on")["effective"]["address"], "wrap");
  EXPECT_EQ(value("sample t"), 10) << "the probe stays on the same spot";
  EXPECT_TRUE(finding_kinds().empty());
  run("undo");
  EXPECT_EQ(value("sample t --at=4.5"), 40);
}

TEST_P(TextureCommands, LevelsAreGivenOrGenerated) {
  make_levels();
  run("texture given --of l0,l1,l2,l3 --resource mipmapped --normalized-coords --mip-filter "
      "linear");
  EXPECT_EQ(value("sample given --at=0.5 --lod=2.25"), 2.25);
  EXPECT_TRUE(finding_kinds().empty());
  run("sampler given --max-lod 0");
  EXPECT_EQ(value("sample given --at=0.5 --lod=2"), 0);
  EXPECT_EQ(finding_kinds(), Words{"ignored-setting"});

  run("alloc a --type float --shape 4 --values 1,3,5,7");
  EXPECT_EQ(run("texture made --of a --resource mipmapped --normalized-coords")["levels"], 3);
  EXPECT_EQ(value("sample made --at=0.1 --lod=2"), 4);
}

TEST_P(TextureCommands, OnlyLinearAndPitchedTexturesSeeLaterWrites) {
  run("alloc a --type float --shape 1,2 --pitch 32 --values 1,2\n"
      "texture flat --of a --resource linear\n"
      "texture pitched --of a --resource pitch2d\n"
      "texture copied --of a --resource array\n"
      "set a --at 0,1 --value 9");
  EXPECT_EQ(value("sample flat --at=1"), 9);
  EXPECT_EQ(value("sample pitched --at=1,0"), 9);
  EXPECT_EQ(value("sample copied --at=1,0"), 2);
  EXPECT_TRUE(refused("free a", {"flat", "bound"}));
  run("seek 2");
  EXPECT_EQ(value("sample pitched --at=1,0"), 2);
  EXPECT_TRUE(refused("sample copied --at=1,0", {"does not exist yet", "seek 4"}));
  run("free flat\nfree pitched\nfree a");
  EXPECT_EQ(value("sample copied --at=1,0"), 2);
}

TEST_P(TextureCommands, TheBorderIsGivenInTheTypeThatIsReturned) {
  run("alloc a --type char2 --shape 1,1 --values 1,2");
  run("texture t --of a --resource array --address border,clamp --border=-7,9");
  EXPECT_EQ(run("sample t --at=-1,0")["value"], Json({-7, 9}));
  EXPECT_EQ(run("sample t --at=0,-1")["value"], Json({1, 2}));
  EXPECT_TRUE(refused("sampler t --border 300", {"300"}));
  EXPECT_FLOAT_EQ(run("sampler t --read normalized --border 0.25")["effective"]["border"][0],
                  32.0F / 127);
}

TEST_P(TextureCommands, FetchWorksOutTheIndexAndKeepsAllSixtyFourBits) {
  run("alloc a --type ulonglong --shape 2,1,3 --values 0,1,2,3,4,18446744073709551557");
  run("texture t --of a --resource linear");
  const Json reply = run("fetch t --at 1,0,2");
  EXPECT_EQ(reply["value"][0].get<uint64_t>(), 18446744073709551557U);
  EXPECT_EQ(reply["words"], Json({0xFFFFFFC5, 0xFFFFFFFF}));
  EXPECT_EQ(reply["fastest_first"], "2 + 3·(0 + 1·1) = 5");
  EXPECT_EQ(run("fetch a --at 1,0,2"), reply);
  EXPECT_EQ(run("sample t --at=5")["value"], reply["value"]);
  EXPECT_EQ(value("sample t --at=6"), 0);
  EXPECT_TRUE(refused("fetch t --at 2,0,0", {"2"}));
}

TEST_P(TextureCommands, ThreeLanesAreFetchedInPartsOrRepacked) {
  run("alloc a --type float3 --shape 1,2 --values 1,2,3,5,6,7");
  EXPECT_TRUE(refused("texture t --of a --resource array", {"float3", "repack", "float4"}));
  EXPECT_TRUE(refused("texture t --of a --resource linear --filter linear", {"repack"}));
  run("texture flat --of a --resource linear");
  EXPECT_EQ(run("fetch flat --at 0,1")["value"], Json({5.0, 6.0, 7.0}));
  EXPECT_EQ(run("repack b --of a")["changed"], 0);
  run("texture t --of b --resource pitch2d --filter linear");
  EXPECT_EQ(run("sample t --at=1,0.5")["value"], Json({3.0, 4.0, 5.0, 0.0}));
  EXPECT_TRUE(finding_kinds().empty());
}

TEST_P(TextureCommands, BadInputIsRefusedWithTheFix) {
  run("alloc a --type float --shape 4,30\nalloc i --type uchar --shape 4\n"
      "alloc none --type float --shape 0\nalloc deep --type float --shape 1,1,1,1\n"
      "view off --of a --type float --shape 8 --offset 4\ntexture ok --of i --resource linear");
  EXPECT_TRUE(refused("texture t --of a --resource pitch2d", {"120", "128"}));
  EXPECT_TRUE(refused("texture t --of off --resource linear", {"byte 4", "512"}));
  EXPECT_TRUE(refused("texture t --of i --resource array --filter linear", {"--read normalized"}));
  EXPECT_TRUE(refused("texture t --of a --resource array --read normalized", {"float"}));
  EXPECT_TRUE(refused("texture t --of a,a --resource array", {"mipmapped"}));
  EXPECT_TRUE(refused("texture t --of a --resource mipmapped --levels 9", {"1 to 5 levels"}));
  EXPECT_TRUE(refused("texture t --of a --resource mipmapped --max-lod nan", {"nan"}));
  EXPECT_TRUE(refused("texture t --of none --resource linear", {"not 0"}));
  EXPECT_TRUE(refused("texture t --of deep --resource array", {"4 axes"}));
  EXPECT_TRUE(refused("texture a --of i --resource array", {"taken"}));
  EXPECT_TRUE(refused("sample ok --at=1,2", {"2 coordinates", "takes 1"}));
  EXPECT_TRUE(refused("sample a --at=1,2", {"is an array", "texture NAME"}));
}

TEST_P(TextureCommands, CoordinatesThatAreNotFiniteAreSampledToo) {
  run("alloc a --type float --shape 3 --values 1,2,3\ntexture t --of a --resource array");
  EXPECT_EQ(value("sample t --at=nan"), 1);
  EXPECT_EQ(value("sample t --at=inf"), 3);
  EXPECT_EQ(value("sample t --at=-1e300"), 1);
}

TEST_P(TextureCommands, ACaptureKeepsTheCopyTheSamplerAndTheProbe) {
  make_levels();
  run("texture t --of l0,l1 --levels 4 --resource mipmapped --normalized-coords --filter linear "
      "--mip-filter linear --address border --border nan --lod-bias 0.25");
  run("sampler t --as u --address mirror\nfree l0\nfree t");
  const Json settings = run("sampler u");
  const Json before = run("sample u --at=inf --lod=0.5");
  EXPECT_EQ(before["value"][0], 0.75);
  run("save t.gscap\nreset");
  EXPECT_EQ(run("load t.gscap")["textures"], Json({"u"}));
  EXPECT_EQ(run("sample u"), before);
  EXPECT_EQ(json_text(run("sampler u")), json_text(settings));
}

TEST_P(TextureCommands, TexturesSideBySideShareTheirProbe) {
  run("alloc a --type float --shape 4 --values 0,4,8,12\ntexture t --of a --resource array\n"
      "sampler t --as u --filter linear --normalized-coords on\nshow t\nshow u --pane 2");
  EXPECT_EQ(value("sample t --at=2"), 8);
  EXPECT_EQ(value("sample u"), 6);
}

TEST_P(TextureCommands, TheSourceRepeatsTheLastSample) {
  run("alloc a --type double --shape 2 --values 0,1\ntexture t --of a --resource linear");
  run("fetch t --at 1\ncuda-source t --to fetch.cu");
  EXPECT_NE(folder.read("fetch.cu").find("tex1Dfetch<int4>(texture, 1)"), std::string::npos);
  EXPECT_NE(folder.read("fetch.cu").find("0x3ff00000"), std::string::npos);
  const std::string driver = run("cuda-source t --form driver")["text"];
  EXPECT_NE(driver.find("sizeInBytes = 16"), std::string::npos);
  run("alloc b --type float3 --shape 2 --values 0,0,0,1,2,3\ntexture u --of b --resource linear");
  const std::string parts = run("cuda-source u --at 1")["text"];
  EXPECT_NE(parts.find("results[2] = tex1Dfetch<float4>(texture, 5)"), std::string::npos);
  EXPECT_NE(parts.find("{0x3f800000}, {0x40000000}, {0x40400000}"), std::string::npos);
}

TEST_P(TextureCommands, TexturesThatWereNotUsedLatelyAreBoundAgain) {
  for (int i = 0; i < 12; ++i) {
    run(
        fmt::format("alloc a{0} --type float --shape 1 --values {0}\n"
                    "texture t{0} --of a{0} --resource array\nfree a{0}",
                    i));
  }
  for (int i = 0; i < 12; ++i) EXPECT_EQ(value(fmt::format("sample t{}", i)), i);
}

TEST_P(TextureCommands, AnImagesChannelsAreLanesInEveryResource) {
  folder.write("rgb.ppm", "P6 2 1 255\n\x01\x02\x03\x05\x06\x07");
  run("open rgb.ppm --as image\ntexture flat --of image --resource linear");
  EXPECT_EQ(run("fetch flat --at 0,1")["value"], Json({5, 6, 7}));
  EXPECT_EQ(run("fetch flat --at 0,1,2")["value"], Json({7}));
  EXPECT_EQ(run("sample flat")["value"], Json({5, 6, 7}));
  EXPECT_EQ(run("fetch image --at 0,0")["value"], Json({1, 2, 3}));
  EXPECT_TRUE(refused("texture t --of image --resource array", {"uchar3", "repack"}));
  run("repack rgba --of image\ntexture t --of rgba --resource array");
  EXPECT_EQ(run("sample t --at=1,0")["value"], Json({5, 6, 7, 0}));
}

TEST_P(TextureCommands, ADescriptionOfTheWrongSizeOrFormatShowsWhatItCovers) {
  run("alloc a --type float4 --shape 8 --values 1,2,3,4,5,6,7,8,9,10,11,12");
  run("view few --of a --type float4 --shape 2\nview halves --of a --type half --shape 8");
  EXPECT_EQ(run("texture t --of few --resource linear")["bound"]["bytes"], 32);
  const Json beyond = run("sample t --at=2");
  EXPECT_EQ(beyond["value"][0], 0);
  EXPECT_NE(json_text(beyond["notes"]).find("sizeInBytes is 32"), std::string::npos);
  run("texture h --of halves --resource linear");
  EXPECT_EQ(value("sample h --at=1"), 1.875) << "the upper half of 1.0f";
}

TEST_P(TextureCommands, PatternsFillTheRangeOfTheirType) {
  run("pattern ramp --shape 2,3 --kind ramp --type uchar4");
  EXPECT_EQ(run("get ramp --at 1,1")["value"], Json({128, 255, 128, 255}));
  run("pattern rings --shape 64,64");
  const Json range = run("stats rings");
  EXPECT_NEAR(range["min"], 0, 0.01);
  EXPECT_NEAR(range["max"], 1, 0.01);
  EXPECT_EQ(run("coverage rings")["unwritten"], 0);
  EXPECT_TRUE(refused("pattern p --shape 4 --type double", {"double"}));
  EXPECT_TRUE(refused("pattern p --shape 4,0", {"4,0"}));
}

TEST_P(TextureCommands, TheBenchmarkAndTheDisplaySettingsAreSaved) {
  const Json speeds = run("texture-bench --side 64")["gb_per_s"];
  ASSERT_EQ(speeds.size(), 4);
  EXPECT_TRUE(refused("texture-bench --side 100", {"100", "64"}));
  EXPECT_TRUE(refused("texture-view --span 0", {"0.0625"}));
  const Json display =
      run("texture-view --picture error --pane 2 --lane 2 --axis lod --span 9 --range=-1,2");
  EXPECT_TRUE(refused("texture-view --range 2,1", {"lower end first"}));
  run("save t.gscap\nreset\nload t.gscap");
  EXPECT_EQ(run("texture-view --pane 2"), display);
  EXPECT_EQ(run("texture-view")["picture"], "value");
  EXPECT_EQ(workspace().get<Textures>().benchmark.gigabytes_per_second[3][1], speeds[3]["column"]);
}

}  // namespace
}  // namespace gridscope
