// What the captures of the examples hold.
#include "tests/app/record/recorded.hpp"

namespace gridscope {
namespace {

class Example : public Recorded {
 protected:
  // The twin has no finding at all, and the mistake has these. It is left open.
  void expect_mistake(const std::string& name, const Words& kinds, std::string_view message) {
    open(name + "-fixed", "-- example_mistakes " + name + " fixed");
    EXPECT_EQ(finding_kinds(), Words());
    EXPECT_EQ(shell("gridscope check --device cpu " + name + "-fixed.gscap").status, 0);
    open(name, "-- example_mistakes " + name);
    EXPECT_EQ(finding_kinds(), kinds);
    EXPECT_TRUE(says(message));
    EXPECT_EQ(shell("gridscope check --device cpu " + name + ".gscap").status, 1);
  }

  void expect_tour_values() {
    if (is_fresh()) {
      EXPECT_EQ(output,
                "surface 103\nmapped 64\ntotal 4032\nhalves 65\ngraph 9\nnested 131\nsymbol 1\n");
    }
    EXPECT_EQ(kinds_of("error"), Words());
    for (const auto& [name, index, expected] :
         std::vector<std::tuple<const char*, const char*, int>>{{"image", "2,4", 14},
                                                                {"image", "3,0", 0},
                                                                {"volume", "2,4,4", 59},
                                                                {"samples", "1", 15},
                                                                {"managed", "63", 63},
                                                                {"mapped", "63", 64},
                                                                {"total", "0", 4032},
                                                                {"reversed", "0", 63},
                                                                {"halves", "0", 2},
                                                                {"halves", "127", 65},
                                                                {"copied", "63", 9},
                                                                {"right", "63", 131},
                                                                {"lengths", "7", 21},
                                                                {"symbol1", "0", 1}}) {
      EXPECT_EQ(value(name, index), expected) << name;
    }
    EXPECT_EQ(value("volume", "0,5,0"), "unwritten");
    EXPECT_EQ(run("sample texture1 --at=1.5,1.5")["value"][0], 101);
    EXPECT_EQ(run("sample texture2 --at=0.5,0.5 --lod=1")["value"][0], 55);
  }
};

TEST_P(Example, AKernelOverruns) {
  expect_mistake("overrun", {"overrun"}, "writes 4 bytes past the end of values");
}

TEST_P(Example, ACopyIsRefused) {
  expect_mistake("refused-copy", {"overrun"}, "would write 4,000 bytes past the end of values");
}

TEST_P(Example, AMemsetClearsTooLittle) {
  expect_mistake("uninitialised", {"partial-fill", "uninitialised-read"},
                 "3000 of them were never written, from byte 1000");
}

TEST_P(Example, AKernelReadsFreedMemory) {
  expect_mistake("freed", {"use-after-free"}, "reads 4,000 bytes of values");
}

TEST_P(Example, TwoStreamsRace) {
  expect_mistake("race", {"race"}, "the same 4000 bytes of values");
}

TEST_P(Example, TwoNodesRace) {
  expect_mistake("graph-race", {"race"}, "the same 2000 bytes of values");
}

// That twin relies on the legacy default stream, which this build does not use.
TEST_P(Example, APerThreadStreamHoldsNoOtherUp) {
  open("per-thread", "-- example_per_thread race fixed");
  EXPECT_EQ(finding_kinds(), Words{"race"});
}

TEST_P(Example, TheFirstNanLeadsToItsKernelArgumentsAndThread) {
  open("nan-fixed", "-- example_mistakes nan fixed");
  EXPECT_EQ(run("first values --where nan")["event"], nullptr);
  open("nan", "--watch values -- example_mistakes nan");
  EXPECT_EQ(finding_kinds(), is_fresh() ? Words{"first-nan"} : Words());
  EXPECT_EQ(run("diff values values --b-in nan-fixed.gscap")["mismatches"], 1);
  const Json first = run("first values --where nan");
  EXPECT_EQ(first["name"], "normalise");
  EXPECT_EQ(first["index"], Json({7, 20}));
  const Json call = run("call");
  EXPECT_EQ(call["function"], "normalise(float*, float const*, float)");
  EXPECT_EQ(call["caller"], "first_nan(bool)");
  EXPECT_EQ(call["footprint"], "exact");
  EXPECT_EQ(call["arguments"][1]["pointers"][0]["array"], "lengths");
  EXPECT_EQ(call["arguments"][2]["value"], 0);
  EXPECT_EQ(run("writer values --at 7,20")["block"], Json({1, 0, 0}));
  EXPECT_EQ(run("writer values --at 7,20")["thread"], Json({44, 0, 0}));
  EXPECT_EQ(run("seek 3\nget values --at 24,39")["value"][0], 999);
}

TEST_P(Example, EachKindOfTextureGivesWhatTheKernelFetched) {
  open("textures", "-- example_textures");
  EXPECT_EQ(finding_kinds(), Words());
  const Words fetches{"texture1 --at 0.3,0.6 --layer 2",
                      "texture2 --at=1,0.9,-0.2 --layer 1",
                      "texture3 --at 0.3,0.6",
                      "texture3 --at 0.3,0.6 --gather 1",
                      "texture4 --at 0.3,0.6 --ddx 0.3,0.1 --ddy 0,0.2",
                      "texture5 --at 0.3,0.6",
                      "texture6 --at 0.3,0.6 --lod 0.5",
                      "surface1 --at 8,3 --layer 1",
                      "surface1 --at 400,3 --layer 1"};
  run(fmt::format("seek {}\nsampler surface1 --boundary clamp", workspace().present()));
  for (std::size_t i = 0; i < fetches.size(); ++i) {
    EXPECT_EQ(run("sample " + fetches[i])["value"][0], value("results", std::to_string(i)))
        << fetches[i];
  }
  const Json call = calls_of("fetch_each").at(0);
  EXPECT_EQ(call["textures"].size(), 6);
  EXPECT_EQ(call["arguments"][1]["objects"][1]["kind"], "layered cube map");
  EXPECT_EQ(call["surfaces"][0]["name"], "surface1");
  EXPECT_FALSE(calls_of("paint").at(0).contains("textures"));
}

TEST_P(Example, TheTourHasEveryKindOfMemoryAndNoMistake) {
  open("tour", "-- example_tour");
  expect_tour_values();
  EXPECT_EQ(kinds_of("warning"), Words());
  EXPECT_EQ(run("info image")["strides"], Json({512, 4}));
  EXPECT_EQ(calls_of("sample").at(0)["footprint"], "inferred");
  EXPECT_EQ(calls_of("paint").at(0)["footprint"], "inferred");
  const Event staged = *workspace().event(calls_of("reverse_through_shared").at(0)["event"]);
  EXPECT_EQ(staged.accesses.at(0).mode, AccessMode::read);
  EXPECT_EQ(staged.accesses.at(0).footprint.size_bytes(), 256);
  const Event widened = *workspace().event(calls_of("sum_xyz").at(0)["event"]);
  EXPECT_EQ(widened.accesses.at(0).footprint, (Footprint{0, 12, 8, 16}));
  EXPECT_EQ(calls_of("fill").back()["arguments"].size(), 3);
  EXPECT_EQ(run("writer right --at 63")["name"], "node 2");

  // One launch, and then three kernels in each of the graph's three.
  const std::vector<Json> adds = calls_of("add");
  ASSERT_EQ(adds.size(), 10);
  EXPECT_EQ(adds[4]["arguments"][1]["value"], 5);
  EXPECT_EQ(adds[7]["arguments"][1]["value"], 7);
  EXPECT_EQ(adds[9]["graph"], Json({{"instance", 1}, {"updates", 1}, {"node", 3}, {"after", {2}}}));
  for (const Json& add : adds) EXPECT_EQ(add["footprint"], "exact");
  run(fmt::format("seek {}", adds[5]["event"].get<int>()));
  EXPECT_EQ(value("grown", "0"), "unknown");
  run(fmt::format("seek {}", adds[6]["event"].get<int>()));
  EXPECT_EQ(value("grown", "0"), 7);
}

TEST_P(Example, WithoutPatchesTheValuesAreTheSame) {
  open("tour-no-patch", "--no-patch -- example_tour");
  expect_tour_values();
  EXPECT_TRUE(says("--no-patch"));
  EXPECT_EQ(calls_of("add").at(0)["footprint"], "inferred");
}

TEST_P(Example, BulkCopiesAreExact) {
  if (is_fresh() && shell("example_bulk").status == 4)
    GTEST_SKIP() << "the card has no bulk copies";
  open("bulk", "-- example_bulk");
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_EQ(calls_of("twice").at(0)["footprint"], "exact");
  EXPECT_EQ(value("out", "1,255"), 510);
  EXPECT_EQ(run("coverage out")["written"], 1024);
  if (!is_fresh()) return;  // the fixture is of the first version, which states no limits
  EXPECT_TRUE(has_limit("bulk copies"));
}

TEST_P(Example, KernelsThatWaitForEachOtherFinish) {
  open("handshake", "--wait 0.5 -- example_hazards handshake");
  EXPECT_EQ(kinds_of("error"), Words());
  EXPECT_TRUE(says("did not finish within --wait"));
  for (const Json& call : {calls_of("meet").at(0), calls_of("meet").at(1)}) {
    EXPECT_EQ(call["footprint"], "unknown");
    EXPECT_EQ(call["contents"], "unknown");
  }
  EXPECT_EQ(run("bytes alloc1")["hex"], "0100000001000000");
  EXPECT_EQ(value("data", "63"), 7);
}

TEST_P(Example, AFaultLeavesWhatCameBefore) {
  if (is_fresh() && std::getenv("GRIDSCOPE_TEST_FAULTS") == nullptr) {
    GTEST_SKIP() << "a fault can break the card's OpenGL; set GRIDSCOPE_TEST_FAULTS to run this";
  }
  open("fault", "-- example_hazards fault", 3);
  EXPECT_EQ(kinds_of("error"), Words{"device-fault"});
  EXPECT_EQ(value("data", "63"), 7);
}

TEST_P(Example, AKillLeavesWhatCameBefore) {
  open("kill", "-- example_hazards kill", 128 + 9);
  EXPECT_TRUE(says("signal 9"));
  EXPECT_EQ(value("data", "63"), 7);
}

TEST_P(Example, RecordingGoesOnAfterAReset) {
  open("reset", "-- example_hazards reset");
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_EQ(calls_of("fill").at(1)["footprint"], "exact");
  EXPECT_EQ(value("data@2", "63"), 7);
}

TEST_P(Example, AKernelWritesAnotherContextsMemory) {
  if (is_fresh() && shell("example_contexts").status == 4) GTEST_SKIP() << "no peer access";
  open("contexts", "-- example_contexts");
  EXPECT_EQ(finding_kinds(), Words());
  for (const Json& call : calls_of("twice")) EXPECT_EQ(call["footprint"], "exact");
  EXPECT_EQ(value("first", "63"), 4 * 163);
  EXPECT_EQ(value("last", "63"), 8 * 163);
  EXPECT_EQ(run("writer first --at 63")["event"], calls_of("twice").at(1)["event"]);
}

TEST_P(Example, CuPyEndsInNan) {
  if (is_fresh() && !has_module("cupy")) GTEST_SKIP() << "python3 has no CuPy";
  open("heat", "-- python3 heat.py");
  EXPECT_EQ(finding_kinds(), is_fresh() ? Words{"first-nan"} : Words());
  EXPECT_EQ(run("info inside")["strides"], Json({512, 4}));
  const int nans = run("stats plate")["nan"];
  EXPECT_GT(nans, 0);
  if (is_fresh()) {
    EXPECT_EQ(output, fmt::format("{} NaN\n", nans));
  }
  EXPECT_EQ(run("first plate --where inf")["index"], Json({38, 55}));
  EXPECT_EQ(run("call")["arguments"][0]["pointers"][0]["array"], "inside");
}

TEST_P(Example, PyTorchTrainsInAGraphAndMultipliesHalves) {
  if (is_fresh() && !has_module("torch")) GTEST_SKIP() << "python3 has no PyTorch";
  open("train", "-- python3 train.py");
  EXPECT_EQ(kinds_of("error"), Words());
  EXPECT_EQ(kinds_of("warning"), Words());
  EXPECT_EQ(run("info 'every other column'")["strides"], Json({256, 8}));
  EXPECT_EQ(run("info model.0.output")["shape"], Json({32, 128}));
  EXPECT_EQ(value("product", "255,255"), 64);
  EXPECT_EQ(value("rounded", "0,0"), 64);
  EXPECT_EQ(calls_of("multi_tensor_apply_kernel").size(), 4);
  const double loss = run("get loss")["value"][0];
  const double weight = value("model.0.weight", "3,5");
  const std::string printed = fmt::format("loss {:.6f}\nweight {:.9g}\n", loss, weight);
  EXPECT_TRUE((is_fresh() ? output : "loss 0.858142\nweight 0.044978112\n").find(printed) !=
              std::string::npos)
      << printed << output;
  // The last layer's output will take this memory over.
  const Json relu = calls_of("vectorized_elementwise_kernel").at(0);
  EXPECT_EQ(relu["arguments"][2]["pointers"][1]["array"], "model.0.output");
  run("first model.0.weight --where changed --after 5");
  EXPECT_EQ(run("call")["name"], "multi_tensor_apply_kernel");
}

TEST_P(Example, GridscopeRecordsItsOwnSimulation) {
  folder.write("fall.gs",
               "sim new --dim 2 --cell 0.05\n"
               "sim material jelly --model corotated --density 1000 --young 2e4 --poisson 0.3\n"
               "sim box --material jelly --min=0,0 --max=0.4,0.4\n"
               "sim step --substeps 3\n"
               "expect particles == 256\n");
  open("simulation", "-- gridscope run --device cuda fall.gs");
  EXPECT_EQ(kinds_of("error"), Words());
  EXPECT_EQ(kinds_of("warning"), Words());
  EXPECT_EQ(calls_of("reset_grid").at(0)["footprint"], "exact");
}

TEST_P(Example, AFilterLeavesTheOtherKernelsUnknown) {
  open("kernels", "--kernels subtract,normal -- example_mistakes nan");
  EXPECT_TRUE(says("--kernels"));
  EXPECT_EQ(kinds_of("error"), Words());
  EXPECT_EQ(run("first values --where nan")["name"], "normalise");
  EXPECT_EQ(run("call")["footprint"], "exact");
  EXPECT_EQ(value("lengths", "0,2"), 1);
  run("seek 3");
  EXPECT_EQ(value("values", "0,2"), "unknown");
  run("seek end");
  EXPECT_EQ(value("values", "0,2"), "unknown");
}

TEST_P(Example, ARangeLeavesTheOtherEventsUnknown) {
  open("events", "--events 3:4 -- example_mistakes nan");
  EXPECT_TRUE(says("--events"));
  EXPECT_EQ(value("values", "0,2"), "unknown");
  run("seek 4");
  EXPECT_EQ(value("values", "0,2"), 2);
}

RUN_ON_EACH_DEVICE(Example);

}  // namespace
}  // namespace gridscope
